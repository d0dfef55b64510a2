"""From faults and a model's opinion to a grade for each criterion, and one for the whole."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean

from tracejury.jury._assessment._fault import Fault
from tracejury.jury._assessment._parts import Part
from tracejury.jury._assessment._review import CRITERIA, Review
from tracejury.jury._context import AgentContext
from tracejury.llm._client import Failure
from tracejury.scoring._context_report import Criterion, Grade
from tracejury.semconv._content import Severity

PENALTIES: dict[Severity, int] = {"critical": 8, "high": 5, "medium": 3, "low": 1}
_BEST = 10.0
_BY_CODE: dict[Criterion, str] = {
    "tool_schema_quality": "From descriptions, types, required names and twins.",
    "token_efficiency": "From the share that is repeated or padding.",
}


def ungradable(context: AgentContext, parts: Sequence[Part]) -> dict[Criterion, Grade]:
    """The criteria that neither code nor a model can grade, from the context alone."""
    grades: dict[Criterion, Grade] = {}
    if not any(part.kind == "prompt" for part in parts):
        for name in CRITERIA:
            grades[name] = Grade(status="not_assessed", reason="The system prompt is not known.")
        del grades["tool_schema_quality"]
    if context.tools == ():
        grades["tool_schema_quality"] = Grade(status="not_applicable", reason="There are no tools.")
    elif not any(part.is_defined for part in parts):
        reason = "The tools' definitions are not known."
        grades["tool_schema_quality"] = Grade(status="not_assessed", reason=reason)
    return grades


def ceilings(faults: Sequence[Fault], tools: int, wasted_share: float) -> dict[Criterion, float]:
    """What the faults that code found leave of each criterion that has any."""
    by_criterion: dict[Criterion, list[Fault]] = defaultdict(list)
    for fault in faults:
        by_criterion[fault.criterion].append(fault)
    left = {name: _BEST - _penalty(each) for name, each in by_criterion.items()}
    if "tool_schema_quality" in left:
        by_tool: dict[Part, list[Fault]] = defaultdict(list)
        for fault in by_criterion["tool_schema_quality"]:
            by_tool[fault.part].append(fault)
        left["tool_schema_quality"] = _BEST - sum(map(_penalty, by_tool.values())) / tools
    if "token_efficiency" in left:
        left["token_efficiency"] = _BEST * max(0, 1 - wasted_share)
    # A fault never rounds away.
    return {name: min(round(score, 1), _BEST - 0.1) for name, score in left.items()}


def _penalty(faults: Iterable[Fault]) -> float:
    """Each rule counts once, by its gravest finding."""
    by_rule: dict[str, int] = defaultdict(int)
    for fault in faults:
        by_rule[fault.rule] = max(by_rule[fault.rule], PENALTIES[fault.severity])
    return min(_BEST, sum(by_rule.values()))


def grade(name: Criterion, ceiling: float | None, review: Review | Failure | None) -> Grade:
    most = _BEST if ceiling is None else ceiling
    if isinstance(review, Review):
        score, reason = review.scores[name]
        if score <= most:
            return Grade(status="scored", score=score, graded_by="model", reason=reason)
        reason = f"The model gave {score:g}, more than the faults that code found allow."
        return Grade(status="scored", score=most, graded_by="code", reason=reason)
    if review:
        return Grade(status="error", reason=f"The model gave no answer: {review.reason}.")
    if name in _BY_CODE:
        return Grade(status="scored", score=most, graded_by="code", reason=_BY_CODE[name])
    return Grade(status="not_assessed", reason="Only a model can grade this.")


def overall(grades: Iterable[Grade]) -> float | None:
    """The mean of the scores, but no more than a model could reach by grading all the rest."""
    apply = [each for each in grades if each.status != "not_applicable"]
    scores = [each.score for each in apply if each.score is not None]
    if not scores:
        return None
    at_best = (
        next(value for value in (each.score, each.ceiling, _BEST) if value is not None)
        for each in apply
    )
    return round(min(fmean(scores), fmean(at_best)), 1)
