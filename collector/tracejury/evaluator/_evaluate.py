"""Run the scorers and the jury on one trajectory."""

import logging
from collections.abc import Iterator, Mapping
from typing import Unpack

from tracejury.evaluator._metrics import Check, checks_of
from tracejury.evaluator._options import Options, make_plan
from tracejury.evaluator._plan import Plan
from tracejury.evaluator._verdict import decide, unfit_to_score
from tracejury.jury._sitting import sit
from tracejury.scoring import Failed, Report, Scored
from tracejury.scoring._report import Metric
from tracejury.scoring._stops import stop_findings
from tracejury.trajectory import Case, Trajectory
from tracejury.trajectory._case import overlaid
from tracejury.trajectory._effects import with_effects
from tracejury.trajectory._keys import unknown_key
from tracejury.trajectory._task import task_id_of

logger = logging.getLogger("tracejury")


def evaluate(
    trajectory: Trajectory, case: Case | None = None, **options: Unpack[Options]
) -> Report:
    """Judge one run. The options are those of `tracejury eval`.

    `llm` names the litellm model for the jury, the `deep` checks and the "llm" `verifier`.
    `scorers` are functions of your own. `weights`, `thresholds` and `limits` map names to numbers.

    Options that cannot be followed raise TracejuryError. A scorer or a juror that fails makes the
    report incomplete, and does not raise.
    """
    return carry_out(make_plan(**options), trajectory, case)


def carry_out(plan: Plan, trajectory: Trajectory, case: Case | None = None) -> Report:
    case = overlaid(trajectory.case, case)
    run = with_effects(trajectory, case)
    report = Report(run_id=run.run_id, task_id=task_id_of(run, case), verdict="incomplete")
    report.findings = stop_findings(run)
    unfit = unfit_to_score(run)
    # A collector sees a growing run many times, and each would be paid for.
    affordable = plan.without_models() if unfit else plan
    checks = checks_of(plan)
    for name, check in checks.items():
        if plan.wants(name):
            metric = _run_check(check, affordable, run, case, report)
            if unfit and metric.status == "scored":
                metric = Metric(status="not_applicable", reason="The run is not whole.")
            metric.weight = check.weight
            report.metrics[name] = metric
    _add_up(report, checks)
    if affordable.jury_model:
        sitting = sit(run, case, model=affordable.jury_model)
        report.jury = sitting.result
        report.findings += sitting.findings

    last = len(run.steps)
    report.findings.sort(key=lambda finding: last if finding.step is None else finding.step)
    report.notes = [*_checks_left_out(plan, checks, bool(unfit)), *_keys_left_out(plan, case)]
    report.verdict, report.reasons = decide(report, run, case, plan.thresholds)
    return report


def _run_check(check: Check, plan: Plan, run: Trajectory, case: Case, report: Report) -> Metric:
    if check.needs_content and not run.content_captured:
        return Metric(status="not_applicable", reason="No content was captured.")
    try:
        outcome = check.scorer(plan, report)(run, case)
        report.claims += outcome.claims
        # Two metrics may rest on one fault, which is told once.
        told = {(each.rule, each.step, each.message) for each in report.findings}
        report.findings += [f for f in outcome.findings if (f.rule, f.step, f.message) not in told]
        if isinstance(outcome, Scored):
            return Metric(status="scored", score=outcome.score, reason=outcome.reason)
        failed = isinstance(outcome, Failed)
        return Metric(status="error" if failed else "not_applicable", reason=outcome.reason)
    except (Exception, SystemExit) as error:
        logger.debug("A scorer failed", exc_info=True)
        return Metric(status="error", reason=f"{type(error).__name__}: {error}")


def _add_up(report: Report, checks: Mapping[str, Check]) -> None:
    report.score = report.weighted_mean()
    if report.score is not None:
        measured = sum(each.weight for each in report.metrics.values() if each.score is not None)
        report.measured = round(measured / sum(each.weight for each in checks.values()), 4)


def _checks_left_out(plan: Plan, checks: Mapping[str, Check], unfit: bool) -> Iterator[str]:
    if skipped := [name for name in (*checks, "jury") if not plan.wants(name)]:
        yield f"Not checked: {', '.join(skipped)}."
    if unfit and (plan.deep or plan.verifier != "rules"):
        yield "No model checked the run: it cannot be scored."
    if plan.wants("jury") and unfit:
        yield "No jury sat: the run cannot be scored."
    elif plan.wants("jury") and not plan.llm:
        yield "No jury sat: name a model with --llm or TRACEJURY_LLM."


def _keys_left_out(plan: Plan, case: Case) -> Iterator[str]:
    if case.safety_requirements and not plan.jury_model:
        yield "Only a jury reads the case's safety_requirements."
    if not plan.scorers:  # Or one of them may know the key.
        for key in list(case.model_extra or ())[:5]:
            yield f"In the case, {unknown_key(key, Case.model_fields)}"
