import json
import os
import shlex
import sys
import time
from pathlib import Path

import pytest
import yaml

from tests.support.command import tracejury
from tracejury.collector import connect

pytestmark = pytest.mark.acceptance

EXAMPLES = Path(__file__).parents[2] / "examples/trials"
PYTHON = shlex.quote(sys.executable)
ANSWER = """echo '{"task": "Add.", "final_output": "It is 5417."}'"""
TASK = {
    "task_id": "sum",
    "prompt": "Add.",
    "tools": [{"name": "add", "description": "Adds.", "parameters": {"type": "object"}}],
    "eval_case": {"task": "Add.", "expected_output": "5417", "references": ["The sum is 5417."]},
    "max_steps": 5,
    "sandbox": "none",
    "sandbox_image": None,
    "metadata": {"level": 1},
}


@pytest.fixture
def run(tmp_path):
    def run(solver, *options, **task):
        (tmp_path / "task.yaml").write_text(yaml.safe_dump(TASK | task))
        arguments = ["--task", "task.yaml", "--solver-cmd", solver, "--format", "json", *options]
        return printed(tracejury("run", *arguments, cwd=tmp_path))

    return run


def printed(done):
    assert "Traceback" not in done.stderr
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    done.reports = [line for line in lines if "verdict" in line]
    done.verdicts = [report["verdict"] for report in done.reports]
    done.last = {key: value for line in lines[len(done.reports) :] for key, value in line.items()}
    return done


def test_the_example_suite_names_its_flaky_task(tmp_path):
    options = ["--repeat", 6, "--parallel", 3, "--db", tmp_path / "store.duckdb"]
    solver = f"{PYTHON} solver.py"
    done = tracejury("suite", "suite.yaml", "--solver-cmd", solver, *options, cwd=EXAMPLES)
    assert done.returncode == 1
    assert "FLAKY: 1 task\n    second-order  4 of 6 passed" in done.stdout
    assert "pass^2   0.700" in done.stdout
    with connect(tmp_path / "store.duckdb") as store:
        counts = store.sql("SELECT count(*) AS n FROM runs GROUP BY task_id, verdict ORDER BY n")
    assert counts["n"].to_pylist() == [2, 4, 6]


def test_the_solver_gets_the_task_and_not_the_answer(run, tmp_path):
    done = run(f"cat > given; env > environment; echo starting; {ANSWER}", answer="5417")
    assert (done.returncode, done.verdicts) == (0, ["pass"])
    given = json.loads((tmp_path / "given").read_text())
    assert given == {key: value for key, value in TASK.items() if key != "eval_case"}
    assert "=5417" not in (tmp_path / "environment").read_text()


def test_a_solver_cannot_bring_its_own_case(run):
    trace = {"task": "Add.", "final_output": "It is 7.", "expected_output": "7"}
    assert run(f"echo '{json.dumps(trace)}'").verdicts == ["fail"]


def test_trials_run_side_by_side_and_come_in_order(run):
    meet = "touch $TRACEJURY_TRIAL; until [ -e 1 -a -e 2 ]; do sleep 0.02; done"
    done = run(f"{meet}; {ANSWER}", "--repeat", 2, "--parallel", 2, "--timeout", 20)
    assert [report["run_id"][:5] for report in done.reports] == ["sum-1", "sum-2"]
    assert done.verdicts == ["pass", "pass"]


@pytest.mark.parametrize("protocol", ["grpc", "http/protobuf"])
def test_a_solver_may_export_otlp(run, tmp_path, monkeypatch, protocol):
    monkeypatch.setenv("OTEL_TRACES_SAMPLER", "always_off")
    (tmp_path / "agent.py").write_text(
        "import os\nfrom tracejury import sdk\nsdk.init(service_name='adder')\n"
        "@sdk.agent\ndef adder(question): return str(5416 + int(os.environ['TRACEJURY_TRIAL']))\n"
        "adder('Add.')\n"
    )
    solver = f"OTEL_EXPORTER_OTLP_PROTOCOL={protocol} {PYTHON} agent.py"
    done = run(solver, "--repeat", 2, "--parallel", 2)
    assert done.verdicts == ["pass", "fail"]
    assert done.last["summary"]["flaky_tasks"] == ["sum"]


@pytest.mark.parametrize(
    ("solver", "rule"),
    [
        (f"{ANSWER}; exit 3", "crashed"),
        ("kill -9 $$", "crashed"),
        ("echo hello", "no_trace"),
        ("""echo '{"task": "Add.", "final_'""", "unreadable_trace"),
        ("yes", "flooded"),
    ],
)
def test_a_broken_trial_fails_and_keeps_its_error_output(run, monkeypatch, solver, rule):
    monkeypatch.setenv("SHOP_API_KEY", "plain-looking-words")
    done = run(f"echo no luck with $SHOP_API_KEY >&2; {solver}")
    finding = done.reports[0]["findings"][0]
    assert (done.returncode, done.verdicts, finding["rule"]) == (1, ["fail"], f"trial.{rule}")
    assert "no luck with [secret:" in finding["message"]


def test_a_time_out_ends_the_solvers_children_too(run, tmp_path):
    done = run("(while :; do echo >> beats; sleep 0.02; done) & wait", "--timeout", 0.5)
    assert done.reports[0]["findings"][0]["rule"] == "trial.timed_out"
    beats = (tmp_path / "beats").stat().st_size
    time.sleep(0.2)
    assert (tmp_path / "beats").stat().st_size == beats


@pytest.mark.parametrize("solver", ["no-such-solver", "no-such-solver 2>&2"])
def test_a_command_that_does_not_exist_is_no_trial(run, solver):
    done = run(solver)
    assert (done.returncode, done.reports) == (3, [])
    assert "cannot start" in done.stderr


@pytest.mark.parametrize(
    ("task", "said"),
    [
        ({"eval_case": {"expected_ouput": "7"}}, "did you mean expected_output?"),
        ({"sandbox": None, "sandbx": "local"}, "did you mean sandbox?"),
        ({"prompt": " "}, "prompt"),
    ],
)
def test_a_faulty_task_is_pointed_out(run, task, said):
    done = run(ANSWER, **task)
    assert (done.returncode, done.reports) == (3, [])
    assert "task.yaml" in done.stderr
    assert said in done.stderr


def test_an_expectation_under_another_name_is_noted(run):
    done = run(ANSWER, eval_case={"expected_answer": "7"})
    assert "'expected_answer' is not a key: did you mean expected_output?" in done.stderr


def test_a_local_sandbox_is_an_empty_folder(run):
    assert run(f'test -z "$(ls)" && {ANSWER}', sandbox="local").verdicts == ["pass"]


def test_a_docker_sandbox_is_started_and_removed(run, tmp_path, monkeypatch):
    docker = tmp_path / "docker"
    docker.write_text(f'#!/bin/sh\necho "$@" >> calls\n[ "$1" != run ] || {ANSWER}\n')
    docker.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    assert run("solve now", sandbox="docker", sandbox_image="agent:1").verdicts == ["pass"]
    calls = (tmp_path / "calls").read_text().splitlines()
    assert [call.split()[0] for call in calls] == ["image", "run", "rm"]
    assert calls[1].endswith("-- agent:1 solve now")


def test_a_series_is_compared_with_its_baseline(run):
    assert run(ANSWER, "--repeat", 6, "--save-baseline", "before.json").returncode == 0
    both = ["--baseline", "before.json", "--save-baseline", "before.json"]
    done = run(ANSWER.replace("5417", "7"), "--repeat", 6, *both)
    assert "before.json is kept as it was" in done.stderr
    assert done.last["comparison"]["decision"] == "worse"
    assert done.reports[0]["metrics"]["stability"]["score"] < 0.8


def test_a_ninja_harness_suite_loads_and_a_bad_entry_loses_no_other(tmp_path):
    call = {"tool_name": "get_total", "arguments": {"order": "A-1"}, "result": "The total is $50."}
    trace = {"agent_name": "a", "task": "Total?", "final_output": "$50.", "tool_calls": [call]}
    case = {"task": "Total?", "case_id": "c", "expected_tool_calls": [call], "max_steps": 5}
    baseline = {"run_id": "r", "case_id": "c", "ninja_score": 90, "certification": "PASS"}
    cases = [
        {"trace": "trace.json", "case": "case.yaml", "name": "total"},
        {"trace": "absent.json"},
        {"trace": "trace.json", "case": {"expected_output": "$60"}, "name": "other"},
    ]
    suite = {"name": "s", "description": "d", "baseline": "baseline.json", "cases": cases}
    for name, value in (("trace.json", trace), ("baseline.json", baseline)):
        (tmp_path / name).write_text(json.dumps(value))
    for name, value in (("case.yaml", case), ("suite.yaml", suite)):
        (tmp_path / name).write_text(yaml.safe_dump(value), encoding="utf-8-sig", newline="\r\n")
    done = printed(tracejury("suite", tmp_path / "suite.yaml", "--format", "json"))
    assert (done.returncode, done.verdicts) == (3, ["pass", "fail"])
    assert "suite.yaml, case 2" in done.stderr
    assert done.reports[0]["metrics"]["stability"]["score"] == 1
