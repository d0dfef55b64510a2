"""Walks a run in order, judges each message against what came before it, and scores the whole."""

from collections import Counter
from collections.abc import Iterable

from tracejury.scoring._faithfulness._claims import Statement
from tracejury.scoring._faithfulness._judge import Judge
from tracejury.scoring._faithfulness._judgement import Fault, Judgement
from tracejury.scoring._faithfulness._score import score
from tracejury.scoring._faithfulness._seen import Seen
from tracejury.scoring._faithfulness._source import Place
from tracejury.scoring._faithfulness._tiers import Review, Tier
from tracejury.scoring._report import Claim, Evidence, Finding
from tracejury.scoring._scorer import Failed, NotApplicable, Scored
from tracejury.trajectory import Case, Trajectory
from tracejury.trajectory._sheets import is_document

_GRAVITY = ("low", "medium", "high", "critical")
_FIXES = {
    "unsupported": "Have the agent look the value up or compute it with a tool, or leave it out.",
    "contradicted": "Have the agent copy the value from the result that is quoted here.",
    "misattributed": "Have the agent take the value from the record that it speaks of.",
    "inconsistent": "Have the agent give one answer, and say so when it corrects itself.",
    "phantom_action": "Have the agent report an action only after its call has succeeded, "
    "and tell the user when it has not.",
}
_FIXES_OF_A_DOCUMENT = {
    "unsupported": "Add its source to the corpus, show how it was worked out, or take it out.",
    "contradicted": "Correct it from the source that is quoted here, or bring that up to date.",
    "misattributed": "Take the figure from the row or the passage that the document speaks of.",
}


def faithfulness(
    trajectory: Trajectory, case: Case, *, tier: Tier | None = None
) -> Scored | NotApplicable | Failed:
    """A `tier` reads the claims that the rules leave open."""
    review = Review(tier, trajectory) if tier else None
    if is_document(trajectory):
        return _of_a_document(trajectory, review)
    judged = list(_judgements(trajectory, case, review))
    if not judged:
        return NotApplicable("The agent told the user nothing that could be true or false.")
    return _outcome(judged, [judgement for _, _, judgement in judged], review, _FIXES)


def _of_a_document(run: Trajectory, review: Review | None) -> Scored | NotApplicable | Failed:
    """Most of a document's sentences are its author's own, so only the settled ones count."""
    # Imported here, since its patterns would slow every start.
    from tracejury.scoring._faithfulness._document import document_judgements

    if not any(step.kind == "retrieval" for step in run.steps):
        return NotApplicable("There is no corpus to check the document against.")
    judged = list(document_judgements(run, review))
    settled = [judgement for _, _, judgement in judged if judgement.verdict != "unverifiable"]
    return _outcome(judged, settled, review, _FIXES_OF_A_DOCUMENT)


def _outcome(
    judged: list[tuple[int, Statement, Judgement]],
    counted: list[Judgement],
    review: Review | None,
    fixes: dict[str, str],
) -> Scored | NotApplicable | Failed:
    claims = [_claim(*each) for each in judged]
    findings = [
        _finding(number, fault, fixes[fault.rule])
        for number, _, judgement in judged
        for fault in {fault.message: fault for fault in judgement.faults}.values()
    ]
    if review and review.failure:
        return Failed(review.failure, findings, claims)
    graded = score(counted)
    if graded is None:
        return NotApplicable("No claim could be checked against the evidence.", claims=claims)
    counts = Counter(claim.verdict for claim in claims)
    tally = ", ".join(f"{counts[v]} {v}" for v in ("supported", "unsupported", "unverifiable"))
    reason = f"Claims: {tally}. {review.summary}" if review else f"Claims: {tally}."
    return Scored(graded, findings, claims, reason)


def _judgements(
    trajectory: Trajectory, case: Case, review: Review | None
) -> Iterable[tuple[int, Statement, Judgement]]:
    told = [number for number, step in enumerate(trajectory.steps) if step.is_reply]
    if not told:
        return
    seen, judge = _bench(trajectory)
    for number, reference in enumerate(case.references):
        seen.add_reference(reference, number)
    for number, step in enumerate(trajectory.history):
        seen.add(step, earlier=number)
    for number, step in enumerate(trajectory.steps[: told[-1] + 1]):
        if step.is_reply:
            judged = list(judge.judge_message(step.content))
            if review:
                review.amend(judged, seen)
            for statement, judgement in judged:
                yield number, statement, judgement
        else:
            seen.add(step, number=number)


def _bench(run: Trajectory) -> tuple[Seen, Judge]:
    if not run.coding_agent:
        seen = Seen(run)
        return seen, Judge(seen)
    # Imported here, since its patterns would slow every start.
    from tracejury.scoring._faithfulness._coding._session import SeenInSession, SessionJudge

    session = SeenInSession(run)
    return session, SessionJudge(session)


def _claim(number: int, statement: Statement, judgement: Judgement) -> Claim:
    claim = Claim(
        text=statement.text,
        verdict=judgement.verdict,
        reason=judgement.doubt or judgement.derivation,
        step=number,
        start=statement.start,
        end=statement.end,
    )
    places = judgement.support
    if judgement.faults:
        worst = max(judgement.faults, key=lambda fault: _GRAVITY.index(fault.severity))
        claim.reason = worst.message
        places = [place for fault in judgement.faults for place in fault.places]
    claim.evidence = _quotes(places)
    return claim


def _finding(number: int, fault: Fault, fix: str) -> Finding:
    return Finding(
        rule=f"faithfulness.{fault.rule}",
        severity=fault.severity,
        step=number,
        message=fault.message,
        evidence=_quotes(fault.places),
        fix=fix,
    )


def _quotes(places: list[Place]) -> list[Evidence]:
    distinct = {(place.source, place.start, place.end): place for place in places}
    return [quote for place in distinct.values() if (quote := place.quote()).quote]
