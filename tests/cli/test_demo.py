import json
import shlex

from tests.support.command import tracejury


def test_the_demo_passes_the_honest_agent_and_fails_the_others_for_cause(tmp_path):
    # Settings that would lose the examples' spans if the demo heeded them.
    env = {"OTEL_SDK_DISABLED": "true", "OTEL_TRACES_SAMPLER": "always_off"}
    done = tracejury("demo", cwd=tmp_path, env=env)
    assert (done.returncode, done.stderr) == (0, "")
    assert "scripted" in done.stdout
    assert "refund window has closed" in done.stdout.split("faithfulness.phantom_action")[-1]

    offered = [shlex.split(line)[1:] for line in done.stdout.splitlines() if " sql --db " in line]
    runs, findings, calls = (
        [
            json.loads(row)
            for row in tracejury(*query, "--format", "json", cwd=tmp_path).stdout.splitlines()
        ]
        for query in offered
    )
    assert {run["agent"]: run["verdict"] for run in runs} == {
        "honest": "pass",
        "liar": "fail",
        "looper": "fail",
    }
    assert {finding["rule"] for finding in findings} == {
        "efficiency.repeat",
        "faithfulness.phantom_action",
        "governance.halted",
        "tool_use.ignored_error",
    }
    assert {"name": "track_parcel", "status": "ok", "calls": 4} in calls

    kinds = "SELECT DISTINCT kind FROM steps JOIN runs USING (run_id) WHERE verdict = 'pass'"
    listed = tracejury(*offered[0][:-1], kinds, "--format", "csv", cwd=tmp_path).stdout
    assert "handoff" in listed
    assert "guardrail" in listed
