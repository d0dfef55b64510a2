"""The ways in which a trial fails before its run can be judged."""

import signal

from tracejury.scoring._report import Finding, Report
from tracejury.workflows._trials._child import MOST_OUTPUT, Ended
from tracejury.workflows._trials._excerpt import excerpt
from tracejury.writers._plain import one_line

_SMALLEST_TRACE = '{"task": "...", "final_output": "..."}'


def failure_of(ended: Ended, timeout: float) -> Finding | None:
    if ended.cause == "timeout":
        said = f"The solver was stopped at the time limit of {timeout:g} s."
        return _finding("timed_out", said, "Find where it waits, or raise --timeout.", ended)
    if ended.cause == "flood":
        said = f"The solver was stopped for printing over {MOST_OUTPUT // 2**20} MiB."
        return _finding("flooded", said, "Write logs to standard error or to a file.", ended)
    if ended.status > 0:
        said = f"The solver exited with code {ended.status}."
    elif ended.status < 0:
        said = (
            f"The solver was ended by signal {-ended.status} ({signal.strsignal(-ended.status)})."
        )
    else:
        return None
    return _finding("crashed", said, "Mend the error. A solver exits 0 whatever it answers.", ended)


def unreadable(problem: str, ended: Ended) -> Finding:
    said = f"The solver's trace cannot be read: {one_line(excerpt(problem.encode()), 300)}."
    return _finding("unreadable_trace", said, "Give a trace that `tracejury show` reads.", ended)


def no_trace(spans: int, ended: Ended) -> Finding:
    sent = f"none of its {spans} spans is agent activity" if spans else "exported no spans"
    fix = f"Print a trace, at the least {_SMALLEST_TRACE}, or flush the exporter before exiting."
    return _finding("no_trace", f"The solver printed no trace, and {sent}.", fix, ended)


def fail(report: Report, failure: Finding) -> None:
    others = report.reasons if report.verdict == "fail" else []
    report.verdict, report.reasons = "fail", [f"A critical finding: {failure.rule}.", *others]
    report.findings.insert(0, failure)


def _finding(kind: str, said: str, fix: str, ended: Ended) -> Finding:
    """The message's first line says what happened, and the rest is what the solver wrote."""
    if errors := excerpt(ended.errors):
        said += f"\nIts standard error:\n{errors}"
    if (kind == "no_trace" or not errors) and (output := excerpt(ended.output)):
        said += f"\nIts standard output:\n{output}"
    return Finding(rule=f"trial.{kind}", severity="critical", step=None, message=said, fix=fix)
