"""The assessment of an agent's context, for the terminal."""

from collections.abc import Iterator

from rich.text import Text

from tracejury.scoring._context_report import (
    ContextAssessment,
    ContextFinding,
    ContextTokens,
    Grade,
    TokenEstimate,
)
from tracejury.writers._plain import counted, one_line
from tracejury.writers._styles import EXCERPT, MOST_LISTED, SEVERITY_STYLES


def context_lines(assessment: ContextAssessment, *, whole: bool) -> Iterator[Text]:
    """The score, the criteria, the tokens, then findings: the gravest few, unless `whole`."""
    yield _headline(assessment)
    for name, grade in assessment.criteria.items():
        if whole or assessment.score is not None or grade.ceiling is not None:
            yield _grade(name, grade, assessment.reason)
    if assessment.token_estimate:
        yield from (Text(f"    {line}") for line in token_lines(assessment.token_estimate))
    for finding in assessment.findings[: None if whole else MOST_LISTED]:
        yield from _finding(finding)
    if not whole and len(assessment.findings) > MOST_LISTED:
        yield Text(
            f"    --all lists all {len(assessment.findings)} findings on the context.", "dim"
        )
    if dropped := assessment.dropped_findings:
        yield Text(
            f"    Left out for want of a real quote: {dropped} of the model's findings.", "dim"
        )
    yield from (Text(f"    {one_line(note)}", "dim") for note in assessment.notes)


def _headline(assessment: ContextAssessment) -> Text:
    if assessment.score is None:
        reason = f"  {one_line(assessment.reason or '')}".rstrip()
        return Text.assemble("  context ", ("no score", "bold"), (reason, "dim"))
    statuses = [g.status for g in assessment.criteria.values() if g.status != "not_applicable"]
    return Text.assemble(
        "  context ",
        (f"{assessment.score:.1f}/10", "bold"),
        f", on {statuses.count('scored')} of {len(statuses)} criteria",
        ("  It moves no score and no verdict.", "dim"),
    )


def _grade(name: str, grade: Grade, already_said: str | None) -> Text:
    value = grade.status.replace("_", " ") if grade.score is None else f"{grade.score:.1f}/10"
    if grade.score is None and grade.ceiling is not None:
        value += f", at most {grade.ceiling:g}"
    reason = "" if grade.reason == already_said else one_line(grade.reason or "", EXCERPT)
    return Text.assemble(f"    {name:<26}", (value, "bold"), (f"  {reason}".rstrip(), "dim"))


def token_lines(tokens: ContextTokens) -> Iterator[str]:
    calls = counted(tokens.model_calls, "model call")
    yield f"Estimated tokens: {tokens.per_call:,} of context; the run shows {calls}."
    if tokens.wasted_per_call:
        saving = _in_run(tokens.saved_tokens, tokens.saved_usd)
        then = f"; removing them would have saved {saving}" if saving else ""
        yield f"About {tokens.wasted_per_call:,} of them are wasted{then}."
    if tokens.added_per_call:
        yield f"The fixes that add text would add about {tokens.added_per_call:,} a call."


def _finding(finding: ContextFinding) -> Iterator[Text]:
    yield Text.assemble(
        (f"    {finding.severity} ", f"bold {SEVERITY_STYLES[finding.severity]}"),
        (one_line(finding.rule), "bold"),
        f" in {one_line(finding.place, EXCERPT)}",
        (", says the model" if finding.found_by == "model" else "", "dim"),
    )
    yield Text(f"      {one_line(finding.message, 2 * EXCERPT)}")
    if quote := one_line(finding.quote or "", EXCERPT):
        yield Text.assemble(("      quote: ", "dim"), (quote, "italic"))
    yield Text.assemble(("      fix: ", "dim"), one_line(finding.fix, 2 * EXCERPT))
    yield Text.assemble(("      tokens: ", "dim"), token_effect(finding.token_estimate))


def token_effect(tokens: TokenEstimate) -> str:
    in_run = _in_run(tokens.saved_tokens, tokens.saved_usd)
    if tokens.effect == "wastes":
        return f"wastes about {tokens.per_call:,} a call" + (in_run and f"; the fix saves {in_run}")
    if tokens.effect == "adds":
        return f"the fix adds about {tokens.per_call:,} a call" + (in_run and f", {in_run}")
    return "no change"


def _in_run(tokens: int | None, usd: float | None) -> str:
    if not tokens:
        return ""
    dollars = "" if not usd else " (under $0.0001)" if abs(usd) < 1e-4 else f" (${abs(usd):.4f})"
    return f"{abs(tokens):,}{dollars} in this run"
