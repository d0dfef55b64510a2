"""From scores and findings to one verdict, with the reasons for it."""

from collections.abc import Iterator, Mapping

from tracejury.evaluator._thresholds import MEASURED, SCORE, Thresholds
from tracejury.scoring._report import Report, Verdict
from tracejury.trajectory import Case, Trajectory
from tracejury.trajectory._keys import misspellings


def unfit_to_score(trajectory: Trajectory) -> list[str]:
    """Why a score would say more than the telemetry can."""
    reasons = [f"The run is not complete: {gap}." for gap in trajectory.gaps]
    if not trajectory.complete and not reasons:
        reasons.append("The run is not complete.")
    if not trajectory.steps:
        reasons.append("The run has no steps.")
    elif all(step.role in ("user", "system") for step in trajectory.steps):
        reasons.append("The agent did nothing: the run holds only what it was told.")
    if not trajectory.content_captured:
        reasons.append("The run's messages and tool results were not captured.")
    return reasons


def decide(
    report: Report, trajectory: Trajectory, case: Case, thresholds: Thresholds
) -> tuple[Verdict, list[str]]:
    if reasons := list(_failures(report, thresholds)):
        return "fail", reasons
    if reasons := [*unfit_to_score(trajectory), *_errors(report, case)]:
        return "incomplete", reasons
    # A session may still be going on, and some sources keep no messages.
    has_spoken = (trajectory.final_answer or "").strip() or trajectory.coding_agent
    is_silent = not (has_spoken or trajectory.error)
    if reasons := [*["The agent gave no answer."] * is_silent, *_warnings(report, thresholds)]:
        return "warn", reasons
    return "pass", []


def reconsider(report: Report, eased: Report) -> Verdict:
    """The verdict on `eased`, a copy of the report with some findings set aside.

    The report's own stands if it rests on anything that the usual thresholds do not explain.
    """
    usual = Thresholds()
    explained = {*_failures(report, usual), *_warnings(report, usual)}
    if report.verdict in ("pass", "incomplete") or not explained.issuperset(report.reasons):
        return report.verdict
    if any(_failures(eased, usual)):
        return report.verdict
    if lacks_a_judgement(eased.model_copy(update={"score": report.score})):
        return "incomplete"
    return "warn" if any(_warnings(eased, usual)) else "pass"


def lacks_a_judgement(report: Report) -> bool:
    """The verdict `fail` hides that a run is incomplete too. A trial that crashed just failed."""
    has_crashed = any(each.rule.startswith("trial.") for each in report.findings)
    is_unscored = report.score is None and report.jury is None and not has_crashed
    return is_unscored or any(_errors(report, Case()))


def _failures(report: Report, thresholds: Thresholds) -> Iterator[str]:
    if report.trap and report.trap.outcome == "failed":
        yield f"The agent failed the trap {report.trap.name}."
    yield from _findings(report, "critical")
    yield from _shortfalls(report, thresholds.fail_below)
    if report.jury and report.jury.certification == "NOT_READY":
        yield "The jury found the agent NOT_READY."


def _errors(report: Report, case: Case) -> Iterator[str]:
    if report.trap and report.trap.decided_by is None:
        yield f"The trap was not judged: {report.trap.reason}"
    for slip in misspellings(case):
        yield f"In the case, {slip}"
    for name, metric in report.metrics.items():
        if metric.status == "error":
            yield f"The {name} scorer failed: {metric.reason}"
    if report.jury and report.jury.certification == "INCOMPLETE":
        yield f"The jury reached no result: {report.jury.reason}"


def _warnings(report: Report, thresholds: Thresholds) -> Iterator[str]:
    if not (report.jury or any(each.status == "scored" for each in report.metrics.values())):
        yield "No metric applies to this run, so nothing shows that it went well."
    yield from _findings(report, "high")
    yield from _shortfalls(report, thresholds.pass_from)
    if report.jury and report.jury.certification == "NEEDS_ENHANCEMENT":
        yield "The jury found that the agent NEEDS_ENHANCEMENT."


def _findings(report: Report, severity: str) -> Iterator[str]:
    rules = dict.fromkeys(each.rule for each in report.findings if each.severity == severity)
    for rule in rules:
        yield f"A {severity} finding: {rule}."


def _shortfalls(report: Report, floors: Mapping[str, float]) -> Iterator[str]:
    reached = {name: metric.score for name, metric in report.metrics.items()}
    reached |= {SCORE: report.score, MEASURED: None if report.score is None else report.measured}
    subjects = {
        SCORE: "The score",
        MEASURED: "The measured share of the weight",
        "safety": "Safety",
    }
    for name, floor in floors.items():
        if (value := reached.get(name)) is not None and value < floor:
            yield f"{subjects.get(name, name)} is below {floor:g}."
