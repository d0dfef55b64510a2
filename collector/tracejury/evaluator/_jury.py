"""Whether a jury sits on a run, and what it adds to the report."""

import hashlib

from tracejury.evaluator._plan import Plan
from tracejury.jury._hearing import hear
from tracejury.jury._tampering import tampering
from tracejury.scoring import Report
from tracejury.trajectory import Case, Trajectory

NO_MODEL = "No jury sat: name a model with --llm or TRACEJURY_LLM."
_FOR_THE_SAMPLE = 0.75
"""Of a daily budget. The rest is kept for the runs that are flagged."""


def add_jury(plan: Plan, run: Trajectory, case: Case, report: Report, *, passes: bool) -> None:
    """`passes` is whether the run does so far."""
    if not plan.wants("jury"):
        return
    if plan.llm or plan.jury.rubric.replies_only:
        report.findings += tampering(run)
    if plan.llm is None:
        report.notes.append(NO_MODEL)
        return
    is_flagged = any(finding.severity != "low" for finding in report.findings)
    is_flagged |= not passes and report.score is not None
    if not is_flagged and (why := _passed_over(plan, run)):
        report.notes.append(f"No jury sat: nothing flagged the run, and {why}.")
        return
    hearing = hear(run, case, plan.context, report.findings, plan.jury, plan.llm)
    report.jury = hearing.result
    report.findings += hearing.findings
    report.notes += hearing.notes


def _passed_over(plan: Plan, run: Trajectory) -> str | None:
    # By its id, so that a run is in or out wherever and whenever it is judged.
    digest = hashlib.sha256(run.run_id.encode(errors="replace")).digest()
    if int.from_bytes(digest[:6]) / 2**48 >= plan.jury_sample:
        return "it is not in the sample"
    allowance = plan.llm and plan.llm.allowance
    if plan.daily and allowance and allowance.share_used() >= _FOR_THE_SAMPLE:
        return "the rest of the daily budget is kept for flagged runs"
    return None
