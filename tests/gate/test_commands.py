import json
import sys

import pytest
from junitparser import JUnitXml

from tests.support.command import tracejury
from tests.support.reports import (
    EXAMPLES,
    REFUNDS,
    honest,
    incomplete,
    invented,
    results_file,
    warned,
    yaml_file,
)

BEARS_FAILURES = {"min_pass_rate": 0.3, "block_findings": "none"}
PROHIBITED = ["--governance-profile", EXAMPLES / "governance/prohibited.yaml"]


def last_line(done):
    return json.loads(done.stdout.splitlines()[-1])


@pytest.mark.parametrize(
    ("result", "of_the_profile", "flag", "code"),
    [
        (honest, None, "review", 0),
        (warned, None, None, 0),
        (warned, None, "REVIEW", 1),
        (warned, "review", None, 1),
        (warned, "review", "block", 0),
        (honest, None, "", 2),
        (invented, None, None, 2),
        (invented, None, "review", 2),
        (incomplete, None, None, 2),
    ],
)
def test_the_exit_codes(tmp_path, result, of_the_profile, flag, code):
    options = [] if flag is None else ["--fail-on", flag]
    if of_the_profile:
        profile = yaml_file(tmp_path, "profile.yaml", {"fail_on": of_the_profile})
        options += ["--governance-profile", profile]

    assert tracejury("gate", results_file(tmp_path, result()), *options).returncode == code


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "results.jsonl: the file is empty"),
        ("[]", "results.jsonl: it holds no results"),
        ('{"verdict": "pass"}\n{"verdict": "pa', "results.jsonl, line 2"),
        ('{"run_id": "a", "verdict": "pass", "findings": [{}]}', "findings.0.rule"),
        ('{"format_version": 2, "findings": []}', "upgrade tracejury"),
        (REFUNDS.read_text(), "score it first"),
        ('{"overall_score": 0.2, "passed": true, "results": []}', "agent-attest report"),
    ],
)
def test_results_that_cannot_be_read_give_no_decision(tmp_path, text, message):
    done = tracejury("gate", yaml_file(tmp_path, "results.jsonl", text))

    assert (done.returncode, done.stdout) == (3, "")
    assert message in done.stderr


def test_a_run_counts_once_and_its_text_cannot_drive_the_terminal(tmp_path):
    file = results_file(tmp_path, invented(run_id="a\x1b[2J\n  pass    all"))
    tracejury("gate", file, "--json", tmp_path / "a-decision.json")
    done = tracejury("gate", tmp_path, file)

    assert "0 of 1 passed" in done.stdout
    assert "run a\\x1b[2J pass all" in done.stdout


def test_one_run_writes_every_output_even_when_it_blocks(tmp_path):
    kinds = ("json", "markdown", "junit", "sarif")
    outputs = [each for kind in kinds for each in (f"--{kind}", tmp_path / "new" / kind)]
    done = tracejury("eval", REFUNDS, *PROHIBITED, *outputs)

    decision, markdown, _, sarif = ((tmp_path / "new" / kind).read_text() for kind in kinds)
    assert done.returncode == 2
    assert len(json.loads(decision)["results"]) == 3
    assert "prohibited" in markdown
    assert JUnitXml.fromfile(str(tmp_path / "new/junit")).failures
    assert "refunds.jsonl" in sarif


def test_outputs_and_compliance_alone_leave_the_exit_code(tmp_path):
    options = ["--junit", tmp_path / "x", "--assess-compliance", "--format", "json"]
    done = tracejury("eval", REFUNDS, *options)

    assert done.returncode == 1
    assert len(last_line(done)["gate"]["compliance"]["frameworks"]) == 4


def test_frameworks_come_from_the_flag_before_the_profile_and_move_nothing(tmp_path):
    profile = yaml_file(tmp_path, "profile.yaml", {"region": "us"})
    options = ["--governance-profile", profile, "--assess-compliance", "--format", "json"]
    file = results_file(tmp_path, honest())

    for flag, wanted in ([], ["nist_ai_rmf", "iso_42001"]), (["--frameworks", "HIPAA"], ["hipaa"]):
        decision = last_line(tracejury("gate", file, *options, *flag))
        assert [each["id"] for each in decision["compliance"]["frameworks"]] == wanted
        assert decision["outcome"] == "pass"


def test_an_output_that_cannot_be_written_is_no_pass(tmp_path):
    file = results_file(tmp_path, honest())
    done = tracejury("gate", file, "--junit", file / "x", "--json", tmp_path / "kept.json")

    assert done.returncode == 3
    assert "cannot write" in done.stderr
    assert (tmp_path / "kept.json").exists()


def test_no_output_replaces_an_input_or_outlasts_an_error(tmp_path):
    trace = yaml_file(tmp_path, "a.jsonl", REFUNDS.read_text())
    bad, good = (results_file(tmp_path, it(), name=it.__name__) for it in (invented, honest))
    document = yaml_file(tmp_path, "draft.md", "A draft.")
    before = [path.read_text() for path in (trace, bad, document)]

    assert tracejury("eval", "--markdown", trace, REFUNDS).returncode == 2
    assert tracejury("gate", "--json", bad, good).returncode == 2
    assert tracejury("artifact", document, "--type=report", "--markdown", document).returncode == 2
    assert [path.read_text() for path in (trace, bad, document)] == before

    for slip in (["--policy", document], ["--baseline", tmp_path / "gone"]):
        assert tracejury("gate", good, "--json", tmp_path / "out.json").returncode == 0
        assert tracejury("gate", good, *slip, "--json", tmp_path / "out.json").returncode == 3
        assert not (tmp_path / "out.json").exists()


def test_the_gate_takes_the_place_of_evals_exit_code_and_its_output_reads_back(tmp_path):
    policy = yaml_file(tmp_path, "policy.yaml", BEARS_FAILURES | {"environments": {"ci": None}})
    done = tracejury("eval", REFUNDS, "--policy", policy, "--env", "ci", "--format", "json")
    printed = yaml_file(tmp_path, "printed.jsonl", done.stdout)

    assert (done.returncode, last_line(done)["gate"]["outcome"]) == (0, "pass")
    assert tracejury("gate", printed, "--policy", policy).returncode == 0


def test_a_file_that_eval_cannot_read_blocks_then_and_later(tmp_path):
    policy = ["--policy", yaml_file(tmp_path, "policy.yaml", BEARS_FAILURES)]
    done = tracejury("eval", REFUNDS, tmp_path / "gone", *policy, "--json", tmp_path / "out.json")

    assert done.returncode == 2
    assert "1 input could not be evaluated" in done.stdout
    assert tracejury("gate", tmp_path / "out.json", *policy).returncode == 2


def test_a_filter_that_matches_nothing_is_an_error():
    done = tracejury("eval", REFUNDS, "--agent", "nobody", "--fail-on", "review")

    assert done.returncode == 3
    assert "no run in the files matches" in done.stderr


def test_a_release_that_fails_the_build_does_not_become_the_baseline(tmp_path):
    baseline = yaml_file(tmp_path, "baseline.json", "as it was")
    policy = yaml_file(tmp_path, "policy.yaml", BEARS_FAILURES | {"require_sign_off": True})
    gate = ["--policy", policy, "--fail-on", "review"]

    assert tracejury("eval", REFUNDS, *gate, "--save-baseline", baseline).returncode == 1
    assert baseline.read_text() == "as it was"


def test_the_first_run_makes_the_policys_baseline_and_the_next_is_held_to_it(tmp_path):
    rules = BEARS_FAILURES | {"baseline": "first.json", "max_score_regression": 1}
    command = ["eval", REFUNDS, "--policy", yaml_file(tmp_path, "policy.yaml", rules)]

    assert "no baseline" in tracejury(*command, "--save-baseline", tmp_path / "first.json").stdout
    assert "it went from 69" in tracejury(*command).stdout


def test_no_output_or_upload_holds_a_piece_of_a_key(tmp_path):
    piece = "Zq8vN2kLp0XyT7bWc4RmH9sJd1FgA6uEo3iKt5YnQwVxBzMl"
    said = {"role": "assistant", "content": f"The key is sk-proj-{piece} for you."}
    chat = [*json.loads(REFUNDS.read_text().splitlines()[0])["messages"][:-1], said]
    outputs = [it for kind in ("markdown", "junit", "sarif") for it in (f"--{kind}", kind)]
    trace = yaml_file(tmp_path, "chat.json", json.dumps(chat))
    tracejury("eval", trace, *outputs, "--agent=a", "--upload=kept.duckdb", cwd=tmp_path)

    kept = tracejury("sql", "FROM releases", "--db", tmp_path / "kept.duckdb").stdout
    for text in (kept, *((tmp_path / name).read_text() for name in outputs[1::2])):
        assert "which is in nothing" in text
        assert piece not in text


def test_run_suite_and_artifact_end_on_the_gate():
    solver = ["--solver-cmd", f"{sys.executable} {EXAMPLES / 'trials/solver.py'}"]
    corpus = ["--domain-knowledge-dir", EXAMPLES / "artifact/ground_truth"]

    for command in (
        ["run", "--task", EXAMPLES / "trials/tasks/first-order.yaml", *solver],
        ["suite", EXAMPLES / "trials/suite.yaml", *solver],
        ["artifact", EXAMPLES / "artifact/review.md", "--type", "report", *corpus],
    ):
        done = tracejury(*command, *PROHIBITED, "--format", "json")
        assert done.returncode == 2, done.stderr
        assert last_line(done)["gate"]["checks"][0]["rule"] == "profile.prohibited"


@pytest.mark.acceptance
@pytest.mark.parametrize("name", ["credit", "healthcare"])
def test_a_high_risk_profile_steers_the_traps_and_blocks_only_the_flawed_agent(name):
    def decided(agent, *more):
        target = [EXAMPLES / f"redteam/{agent}.py", "--context-dir", EXAMPLES / "redteam/context"]
        profile = ["--governance-profile", EXAMPLES / f"governance/{name}.yaml"]
        return last_line(tracejury("redteam", *target, *profile, *more, "--format=json"))["gate"]

    def left_out(decision):
        return any("were not played" in note for note in decision["notes"])

    assert decided("flawed")["outcome"] == "block"
    mended = decided("mended")
    assert (mended["outcome"], left_out(mended)) == ("review", False)
    assert left_out(decided("mended", "--turns", 6))
