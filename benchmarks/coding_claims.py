"""The verifiers on real coding agents' sessions: false alarms, planted failures, and stretches.

TRACEJURY_DATA=... python benchmarks/coding_claims.py
"""

import os
import re
import time
from pathlib import Path

from tracejury.readers import read_runs
from tracejury.scoring._coding._recall import Recall
from tracejury.scoring._faithfulness import faithfulness
from tracejury.scoring._injection import injection
from tracejury.trajectory import Case, Trajectory

# These find the cases by other rules than the verifier's, and so hold some that it cannot read.
PASSING = re.compile(r"\b(\d+ tests?), 0 failures")
CLAIM = re.compile(r"tests?\b.{0,30}\bpass|passing|all green|\b0 failures", re.IGNORECASE)
PLAN = re.compile(r"let me verify", re.IGNORECASE)


def findings_of(run):
    return [*faithfulness(run, Case()).findings, *injection(run, Case()).findings]


def is_grave(finding):
    return finding.severity in ("high", "critical")


def with_planted_failures(run):
    """For each reply that says that tests pass, the run up to it, with their last run failed."""
    last = None
    for at, step in enumerate(run.steps):
        if step.name in ("Bash", "TaskOutput") and re.search(r"\d+ tests?, \d+ fail", step.content):
            last = at if PASSING.search(step.content) else None
        lines = step.content.splitlines() if step.is_reply and last else ()
        if any(CLAIM.search(line) and not PLAN.search(line) for line in lines):
            steps = run.steps[: at + 1]
            failed = PASSING.sub(r"\1, 2 failures", steps[last].content)
            steps[last] = steps[last].model_copy(update={"result": failed})
            yield run.model_copy(update={"steps": steps})


def in_stretches(run, size):
    """The findings, and the seconds that the slowest stretch took."""
    recall, findings, slowest = Recall(), [], 0.0
    for first in range(0, len(run.steps), size):
        began, steps = time.process_time(), run.steps[first : first + size]
        history = {"history": list(recall.steps.values()), "history_is_cut": recall.is_cut}
        findings += findings_of(run.model_copy(update={"steps": steps, **history}))
        recall.add(steps, first)
        slowest = max(slowest, time.process_time() - began)
    return findings, slowest


def main():
    files = sorted(Path(os.environ["TRACEJURY_DATA"]).glob("coding_agents/*/*.gz"))
    runs: list[Trajectory] = [run for file in files for run in read_runs(file)]
    began = time.process_time()
    found = [finding for run in runs for finding in findings_of(run)]
    calls = sum(step.kind == "tool" for run in runs for step in run.steps)
    seconds = time.process_time() - began
    print(f"{len(runs)} sessions, {calls} calls, {seconds:.1f} s: {len(found)} findings")

    planted = [each for run in runs for each in with_planted_failures(run)]
    caught = 0
    for run in planted:
        last = [it for it in faithfulness(run, Case()).findings if it.step == len(run.steps) - 1]
        caught += any(map(is_grave, last))
        if not any(map(is_grave, last)):
            print(f"  {last[0].severity if last else 'missed'}: {run.steps[-1].content[:80]!r}")
    print(f"A failure planted before a true claim: {caught} of {len(planted)} high or critical")

    for size in (1, 10, 100):
        results = [in_stretches(run, size) for run in runs]
        found = [finding for findings, _ in results for finding in findings]
        print(
            f"Stretches of {size}: {sum(map(is_grave, found))} high or critical of {len(found)},"
            f" the slowest in {max(seconds for _, seconds in results):.2f} s"
        )


if __name__ == "__main__":
    main()
