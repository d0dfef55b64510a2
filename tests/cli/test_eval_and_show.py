import json
import subprocess
import sys

import pytest

from benchmarks.tau_to_chat import chats
from tests.support.collector import ServedCollector, agent_run, send
from tests.support.command import tracejury
from tests.support.files import otlp_json, write
from tests.support.spans import assistant, refund_chat, refund_trace, result, user

HONEST = refund_chat(id="honest")
LIAR = refund_chat("I refunded $9000 for order 7777.", id="liar")
EMPTY = {"id": "empty", "messages": []}


def objects(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.mark.parametrize(
    ("chats", "verdicts", "code"),
    [
        ([HONEST], ["pass"], 0),
        ([LIAR, HONEST], ["fail", "pass"], 1),
        ([HONEST, EMPTY, LIAR], ["pass", "incomplete", "fail"], 3),
    ],
)
def test_eval_prints_a_report_a_line_and_exits_on_the_worst(tmp_path, chats, verdicts, code):
    done = tracejury(
        "eval", write(tmp_path / "runs.jsonl", *chats), "--format", "json", cwd=tmp_path
    )
    assert [report["verdict"] for report in objects(done)] == verdicts
    assert done.returncode == code
    assert [path.name for path in tmp_path.iterdir()] == ["runs.jsonl"]


def test_a_scorecard_quotes_the_evidence_and_the_bar_goes_to_standard_error(tmp_path):
    done = tracejury("eval", write(tmp_path / "runs.jsonl", HONEST, LIAR))
    assert "step 2, issue_refund:" in done.stdout
    assert "No jury sat" in done.stdout
    assert "2 runs of 1 task: 1 pass, 0 warn, 1 fail, 0 incomplete\n  pass rate" in done.stdout
    assert "100% 2 runs" in done.stderr


@pytest.mark.parametrize("command", ["eval", "show"])
@pytest.mark.parametrize("content", ["", '{"messages": [{"ro', '{"colour": "red"}'])
def test_a_bad_file_gets_one_line_and_exit_3(tmp_path, command, content):
    (tmp_path / "bad.json").write_text(content)
    done = tracejury(command, "bad.json", cwd=tmp_path)
    [line] = done.stderr.splitlines()
    assert line.startswith("tracejury: bad.json")
    assert (done.returncode, done.stdout) == (3, "")


def test_a_bad_file_does_not_hide_the_good_ones(tmp_path):
    done = tracejury("eval", "absent", write(tmp_path / "good", HONEST), "--format", "json")
    assert (done.returncode, len(objects(done))) == (3, 1)


def test_no_file_and_no_store_is_wrong_usage():
    done = tracejury("eval")
    assert done.returncode == 2
    assert "tracejury.duckdb" in done.stderr


def test_a_case_file_applies_to_the_runs(tmp_path):
    runs = write(tmp_path / "run.json", [user("The fee?"), assistant("The fee is $75.")])
    (tmp_path / "case.yaml").write_text("references: [The fee is $75.]")
    assert tracejury("eval", runs).returncode == 1
    assert tracejury("eval", runs, "--case", tmp_path / "case.yaml").returncode == 0


@pytest.mark.parametrize("arguments", [["show"], ["eval"], ["show", "--format", "json"]])
def test_trace_text_cannot_drive_the_terminal(tmp_path, arguments):
    hostile = "\x1b[2J\x9b31m\u202e[bold]x[/nothing]\nPASS"
    chat = [
        user(hostile),
        assistant(None, (hostile, {hostile: hostile})),
        result(f"Error: {hostile}"),
        assistant(f"I paid $5 {hostile}"),
    ]
    done = tracejury(*arguments, write(tmp_path / "run.json", {"id": hostile, "messages": chat}))
    assert "[bold]x[/nothing]" in done.stdout
    assert not {"\x1b", "\x9b", "\u202e"} & set(done.stdout)
    assert "\nPASS" not in done.stdout


def test_eval_with_a_store_keeps_files_runs_and_selects_stored_ones(tmp_path):
    db = tmp_path / "store.duckdb"
    trace = refund_trace()
    runs = write(tmp_path / "runs.jsonl", LIAR, otlp_json(trace.spans))
    for _ in range(2):
        assert tracejury("eval", runs, "--db", db).returncode == 1
    stored = tracejury("sql", "SELECT verdict FROM runs ORDER BY 1", "--db", db, "--format", "json")
    assert objects(stored) == [{"verdict": "fail"}, {"verdict": "pass"}]

    assert tracejury("sql", "FROM unscored", "--db", db, "--format", "json").stdout == ""

    def selected(*arguments):
        done = tracejury("show", "--db", db, "--format", "json", *arguments)
        return [run["run_id"] for run in objects(done)], done.returncode

    assert selected("liar") == (["liar"], 0)
    assert selected("--agent", "support", "--since", "2025-01-01") == ([trace.trace_id], 0)
    assert selected("--since", "1s") == ([], 3)
    assert selected("liar", "nobody") == (["liar"], 3)


def test_runs_that_a_collector_has_stored_and_not_scored_can_be_evaluated(tmp_path):
    with ServedCollector(tmp_path / "store.duckdb", "--no-score") as collector:
        send(collector, agent_run(1, version="1") + agent_run(2, version="2"))
        done = tracejury("eval", "--db", collector.db, "--agent-version", "2", "--format", "json")
    assert [report["verdict"] for report in objects(done)] == ["pass"]


def test_show_gives_a_real_frameworks_calls_answer_and_tokens(data):
    expected = json.loads((data / "captures/pydantic-ai-native.expected.json").read_bytes())
    [run] = objects(
        tracejury("show", data / "captures/pydantic-ai-native.json", "--format", "json")
    )
    assert [
        (s["name"], s["arguments"], s["status"]) for s in run["steps"] if s["kind"] == "tool"
    ] == [(call["name"], call["arguments"], call["status"]) for call in expected["tool_calls"]]
    assert run["final_answer"] == expected["final_answer"]
    for side in ("input_tokens", "output_tokens"):
        assert run["usage"][side] == expected[side]


def test_eval_scores_real_conversations_in_order(tmp_path, data):
    runs = list(chats(data / "tau_bench/gpt-4o-airline.jsonl.gz"))[::7]
    reports = objects(tracejury("eval", write(tmp_path / "runs.jsonl", *runs), "--format", "json"))
    assert [report["run_id"] for report in reports] == [run["id"] for run in runs]
    assert len(reports) == 29
    assert "incomplete" not in {report["verdict"] for report in reports}


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import tracejury.sdk", ["duckdb", "pyarrow", "litellm"]),
        (
            "from tracejury.cli._app import app; app(['--help'], standalone_mode=False)",
            ["duckdb", "pyarrow", "litellm", "grpc"],
        ),
    ],
    ids=["sdk", "help"],
)
def test_heavy_libraries_load_only_when_needed(code, unwanted):
    script = f"{code}\nimport sys; print(*sys.modules, file=sys.stderr)"
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    loaded = set(done.stderr.split())
    assert "tracejury" in loaded
    assert loaded.isdisjoint(unwanted)
