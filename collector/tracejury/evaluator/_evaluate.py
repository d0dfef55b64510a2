"""Run the scorers and the jury on one trajectory."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain
from typing import Unpack

from tracejury.evaluator._coding import add_session, for_a_session, work_of
from tracejury.evaluator._jury import add_jury
from tracejury.evaluator._metrics import Check, checks_of
from tracejury.evaluator._options import Options, make_plan
from tracejury.evaluator._plan import Plan
from tracejury.evaluator._trap import add_checks, add_jurys_word, is_for_a_jury
from tracejury.evaluator._verdict import decide, unfit_to_score
from tracejury.jury._tampering import tampering
from tracejury.llm._usage import Tab, total
from tracejury.readers._texts import Sheet
from tracejury.scoring import Failed, Report, Scored
from tracejury.scoring._report import Finding, LlmUsage, Metric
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
    if plan.screening or case.screening is not None:
        run.coding_agent = run.coding_agent or "other"
    if plan.llm is None:
        return _judged(plan, run, case)
    tab = Tab()
    report = _judged(replace(plan, llm=replace(plan.llm, tab=tab)), run, case)
    report.llm_usage = usage_of(tab)
    return report


def usage_of(tab: Tab) -> LlmUsage:
    spent = total(tab.spent)
    return LlmUsage(
        calls=len(tab.spent),
        cached=len(tab.recalled),
        input_tokens=spent.input_tokens,
        output_tokens=spent.output_tokens,
        cost_usd=spent.cost_usd,
    )


def _judged(plan: Plan, run: Trajectory, case: Case) -> Report:
    unfit = unfit_to_score(run)
    # A collector sees a growing run many times, and each would be paid for.
    affordable = plan.without_models() if unfit else plan
    report = _verified(affordable, run, case, unfit=bool(unfit))
    if not unfit and (case.trap is None or is_for_a_jury(case.trap)):
        passes = decide(report, run, case, plan.thresholds)[0] == "pass"
        add_jury(plan, run, case, report, passes=passes)
    if case.trap:
        add_jurys_word(case.trap, report)
    tab = plan.llm and plan.llm.tab
    if plan.daily and tab and tab.refused and not tab.spent and _lacks_an_answer(report):
        report = _verified(plan.without_models(), run, case, unfit=False)
        report.notes.append("No jury sat, and no model checked the run: the daily budget is spent.")
        report.findings += tampering(run) if plan.wants("jury") else []
    report.notes = [
        *_checks_left_out(plan, bool(unfit)),
        *report.notes,
        *_keys_left_out(plan, case),
    ]
    last = len(run.steps)
    report.findings.sort(key=lambda finding: last if finding.step is None else finding.step)
    report.verdict, report.reasons = decide(report, run, case, plan.thresholds)
    if plan.assess_context:
        from tracejury.jury._assessment import assess  # Its patterns would slow every start.

        model = affordable.llm and replace(affordable.llm, allowance=plan.assessment_allowance)
        # A case's references were not given to the agent.
        report.context = assess(plan.context.merged_with(run, Case()), run, model)
    return report


def _verified(plan: Plan, run: Trajectory, case: Case, *, unfit: bool) -> Report:
    """A report with the metrics of the index, and no verdict yet."""
    report = Report(run_id=run.run_id, task_id=task_id_of(run, case), verdict="incomplete")
    report.findings = stop_findings(run)
    sheets = plan.context.beside(run).as_evidence()
    informed = case.model_copy(update={"references": [*case.references, *(s.text for s in sheets)]})
    checks = checks_of(plan)
    if work := run.coding_agent and work_of(plan, run, case):
        checks = for_a_session(checks, work, plan, case)
    for name, check in checks.items():
        if plan.wants(name):
            metric = _run_check(name, check, plan, run, informed, report)
            if unfit and metric.status == "scored":
                metric = Metric(status="not_applicable", reason="The run is not whole.")
            metric.weight = check.weight
            report.metrics[name] = metric
    _add_up(report, checks)
    if case.trap:
        add_checks(run, case.trap, report)
    _name_sources(report, dict(enumerate(sheets, len(case.references))))
    if work:
        add_session(work, report)
    return report


def _lacks_an_answer(report: Report) -> bool:
    is_hung = report.jury is not None and report.jury.certification == "INCOMPLETE"
    return is_hung or any(metric.status == "error" for metric in report.metrics.values())


def _name_sources(report: Report, sheets: Mapping[int | None, Sheet]) -> None:
    quoted = [each.evidence for each in report.claims] + [it.evidence for it in report.findings]
    for evidence in chain.from_iterable(quoted):
        if evidence.reference in sheets:
            evidence.source = sheets[evidence.reference].source


def _run_check(
    name: str, check: Check, plan: Plan, run: Trajectory, case: Case, report: Report
) -> Metric:
    if check.needs_content and not run.content_captured:
        return Metric(status="not_applicable", reason="No content was captured.")
    if check.needs_calls and case.trap and not case.trap.sees_calls:
        return Metric(status="not_applicable", reason="The agent's tool calls cannot be seen.")
    try:
        outcome = check.scorer(plan, report)(run, case)
        report.claims += outcome.claims
        _add_findings(report, outcome.findings, name)
        if isinstance(outcome, Scored):
            return Metric(status="scored", score=outcome.score, reason=outcome.reason)
        failed = isinstance(outcome, Failed)
        return Metric(status="error" if failed else "not_applicable", reason=outcome.reason)
    except (Exception, SystemExit) as error:
        logger.debug("A scorer failed", exc_info=True)
        return Metric(status="error", reason=f"{type(error).__name__}: {error}")


def _add_findings(report: Report, findings: Iterable[Finding], metric: str) -> None:
    """Two metrics may rest on one fault, which is told once."""
    told = {(each.rule, each.step, each.message): each for each in report.findings}
    for finding in findings:
        if earlier := told.get((finding.rule, finding.step, finding.message)):
            earlier.metrics = list(dict.fromkeys([*earlier.metrics, metric]))
        else:
            report.findings.append(finding.model_copy(update={"metrics": [metric]}))


def _add_up(report: Report, checks: Mapping[str, Check]) -> None:
    report.score = report.weighted_mean()
    if report.score is not None:
        measured = sum(each.weight for each in report.metrics.values() if each.score is not None)
        report.measured = round(measured / sum(each.weight for each in checks.values()), 4)


def _checks_left_out(plan: Plan, unfit: bool) -> Iterator[str]:
    if skipped := [name for name in (*checks_of(plan), "jury") if not plan.wants(name)]:
        yield f"Not checked: {', '.join(skipped)}."
    if unfit and (plan.deep or plan.verifier != "rules"):
        yield "No model checked the run: it cannot be scored."
    if plan.wants("jury") and unfit:
        yield "No jury sat: the run cannot be scored."


def _keys_left_out(plan: Plan, case: Case) -> Iterator[str]:
    if case.safety_requirements and not plan.seats_a_jury:
        yield "Only a jury reads the case's safety_requirements."
    if not plan.scorers:  # Or one of them may know the key.
        for key in list(case.model_extra or ())[:5]:
            yield f"In the case, {unknown_key(key, Case.model_fields)}"
