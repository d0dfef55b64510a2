"""The assessment of one run's context."""

from tracejury.jury._assessment._checks import check
from tracejury.jury._assessment._fault import Fault
from tracejury.jury._assessment._findings import findings, says_the_same
from tracejury.jury._assessment._grades import ceilings, grade, overall, ungradable
from tracejury.jury._assessment._parts import parts_of
from tracejury.jury._assessment._review import CRITERIA, Review, review
from tracejury.jury._assessment._sending import Sending
from tracejury.jury._assessment._tokens import estimate
from tracejury.jury._assessment._waste import UNUSED_TOOLS
from tracejury.jury._context import AgentContext
from tracejury.llm._client import Failure, Model
from tracejury.llm._faults import one_line
from tracejury.scoring._context_report import ContextAssessment, ContextTokens, Grade
from tracejury.trajectory import Trajectory

_MOST_CHARACTERS = 2_000_000
_NOTHING = (
    "Neither the system prompt nor the tools' definitions are known. "
    "Record them in the spans, or give --context-dir."
)


def assess(context: AgentContext, run: Trajectory, model: Model | None) -> ContextAssessment:
    """Makes one call to the model at most, and none without one. Never raises."""
    try:
        return _assess(context, run, model)
    except RecursionError:
        return _failed("A tool's schema is nested too deeply to read.")
    except Exception as error:  # This grade is advice, and must not cost a run its report.
        return _failed(one_line(f"The assessment failed: {type(error).__name__}: {error}"))


def _assess(context: AgentContext, run: Trajectory, model: Model | None) -> ContextAssessment:
    parts = parts_of(context)
    grades = ungradable(context, parts)
    if not parts:
        return ContextAssessment(reason=_NOTHING, criteria={n: grades[n] for n in CRITERIA})
    resent = [part.text for part in parts if part.is_resent]
    if sum(map(len, resent)) > _MOST_CHARACTERS:
        return _failed(f"The context, less its knowledge, is over {_MOST_CHARACTERS:,} characters.")

    size = sum(map(estimate, resent))
    sending = Sending(run, size)
    faults, notes = check(context, parts, run, sending)
    # That one run left tools idle says too little to move a score.
    proved = [fault for fault in faults if fault.rule != UNUSED_TOOLS]
    wasted = sending.of_waste(
        passage for each in proved if each.criterion == "token_efficiency" for passage in each.waste
    )
    most = ceilings(
        proved, sum(part.kind == "tool" for part in parts), wasted.per_call / (size or 1)
    )

    gradable = tuple(name for name in CRITERIA if name not in grades)
    opinion = review(parts, gradable, model) if model and gradable else None
    grades |= {name: grade(name, most.get(name), opinion) for name in gradable}
    criteria = {n: grades[n].model_copy(update={"ceiling": most.get(n)}) for n in CRITERIA}
    result = ContextAssessment(score=overall(criteria.values()), criteria=criteria, notes=notes)
    if model and opinion:
        result.model = opinion.model if isinstance(opinion, Review) else model.name
    if isinstance(opinion, Review):
        for fault in opinion.faults:
            if not any(says_the_same(fault, known) for known in faults):
                faults.append(fault)
        result.dropped_findings = opinion.dropped
        result.notes += opinion.notes
    if result.score is None:
        result.reason = grades[gradable[0]].reason if isinstance(opinion, Failure) else _NOTHING
    result.findings = findings(faults, sending)
    result.token_estimate = _total(faults, result, size, sending)
    return result


def _total(
    faults: list[Fault], result: ContextAssessment, size: int, sending: Sending
) -> ContextTokens:
    waste = sending.of_waste(passage for fault in faults for passage in fault.waste)
    effects = (finding.token_estimate for finding in result.findings)
    return ContextTokens(
        per_call=size,
        model_calls=sending.model_calls,
        wasted_per_call=waste.per_call,
        added_per_call=sum(each.per_call for each in effects if each.effect == "adds"),
        saved_tokens=waste.in_run,
        saved_usd=waste.usd,
    )


def _failed(reason: str) -> ContextAssessment:
    criteria = {name: Grade(status="error", reason=reason) for name in CRITERIA}
    return ContextAssessment(reason=reason, criteria=criteria)
