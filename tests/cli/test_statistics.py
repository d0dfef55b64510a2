import json

import pytest

from tests.scoring.tool_use.runs import run_of
from tests.support.command import tracejury
from tracejury.collector import connect
from tracejury.evaluator import evaluate
from tracejury.trajectory import Case


def test_two_counts_give_an_interval():
    assert tracejury("stats", 41, 50).stdout == (
        "41 of 50: 82.0% (95% Wilson interval 69.2% to 90.2%)\n"
    )


@pytest.mark.parametrize("counts", [(51, 50), (0, 0), (4.5, 7), (41,)])
def test_impossible_counts_are_wrong_usage(counts):
    assert tracejury("stats", *counts).returncode == 2


@pytest.mark.parametrize(
    ("after", "code", "decision"),
    [("25/50", 1, "worse"), ("38/50", 0, "too few runs to tell"), ("50/50", 0, "better")],
)
def test_diff_fails_only_what_is_worse(after, code, decision):
    done = tracejury("diff", "41/50", after)
    assert (done.returncode, done.stdout[: len(decision)]) == (code, decision)


def test_stored_versions_and_their_baselines_compare_alike(tmp_path):
    db = tmp_path / "store.duckdb"
    with connect(db, create=True) as store:
        for version, answer in (("1.0", "7"), ("1.1", "8")):
            for number in range(8):
                run = run_of(answer=answer, id=f"{version}-{number}")
                run.agent_version = version
                case = Case(case_id=f"\x1b[2J{number}", expected_output="7")
                store.save(run, evaluate(run, case))
    baseline = tmp_path / "before.json"
    tracejury("stats", "--db", db, "--agent-version", "1.0", "--save-baseline", baseline)

    by_version = tracejury("diff", "1.0", "1.1", "--db", db)
    assert by_version.returncode == 1
    assert "Paired on 8 tasks" in by_version.stdout
    assert "\x1b" not in by_version.stdout
    by_file = json.loads(tracejury("diff", baseline, "1.1", "--db", db, "--format", "json").stdout)
    assert (by_file["decision"], len(by_file["broken_tasks"])) == ("worse", 8)
    absent = tracejury("diff", "1.0", "2.0", "--db", db)
    assert (absent.returncode, "version 2.0" in absent.stderr) == (3, True)
