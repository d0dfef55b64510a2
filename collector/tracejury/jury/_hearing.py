"""A jury hears one run, in one sitting or several."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial

from tracejury.jury._certification import certify, final_score
from tracejury.jury._charges import Clerk
from tracejury.jury._context import AgentContext
from tracejury.jury._findings import metric_findings, noticed_tampering
from tracejury.jury._parts import Parts
from tracejury.jury._procedure import Procedure
from tracejury.jury._proofs import proofs
from tracejury.jury._record import record_of
from tracejury.jury._rounds import Sitting, Standing, deliberate
from tracejury.jury._tally import median_sitting, refiled, tally
from tracejury.jury._tampering import TAMPERING
from tracejury.jury._votes import Docket
from tracejury.llm._client import Model
from tracejury.llm._usage import total
from tracejury.scoring._jury_report import Ballot, JuryResult
from tracejury.scoring._report import Finding
from tracejury.trajectory import Case, Trajectory

# Bytes of ground truth in a prompt. A document's claims all rest on it; a conversation's seldom do.
_MOST_KNOWLEDGE, _MOST_FOR_A_DOCUMENT = 24_000, 120_000
# At a temperature of 0, further sittings would only repeat the first.
_VARIED = 0.7


@dataclass(frozen=True, slots=True)
class Hearing:
    result: JuryResult
    findings: list[Finding] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def hear(
    run: Trajectory,
    case: Case,
    context: AgentContext,
    found: Sequence[Finding],
    procedure: Procedure,
    model: Model,
) -> Hearing:
    """`found` is what code found, of which the jurors are not told. No failure is raised."""
    record = record_of(run, case, context, procedure.rubric)
    most = _MOST_FOR_A_DOCUMENT if procedure.rubric.replies_only else _MOST_KNOWLEDGE
    docket = Docket(procedure, Parts(record, most), Clerk(record, run.steps))
    with ThreadPoolExecutor(procedure.sittings) as rooms:
        try:
            models = _models(model, procedure.sittings)
            sittings = list(rooms.map(partial(deliberate, docket), models))
        finally:
            docket.adjourned = True  # After a Ctrl-C the jurors would go on spending.

    result = JuryResult(
        certification="INCOMPLETE",
        missing_context=[it for it in context.missing(run, case) if it in procedure.rubric.needs],
        consensus=procedure.consensus,
        ballots=list(_ballots(sittings)),
        usage=total([vote.usage for sitting in sittings for vote in sitting.votes]),
    )
    standings = [
        refiled(each.standing, procedure.metrics)
        for each in sittings
        if len(each.standing) >= procedure.quorum
    ]
    if 2 * len(standings) <= len(sittings):
        result.reason = _no_quorum(sittings, procedure)
        return Hearing(result)
    hearing = Hearing(result, notes=list(_notes(sittings, model, procedure)))
    _decide(hearing, standings, run, found, procedure)
    return hearing


def _models(model: Model, sittings: int) -> list[Model]:
    if sittings == 1:
        return [model]
    first = model.seed or 0
    return [replace(model, seed=first + n, temperature=_VARIED) for n in range(sittings)]


def _decide(
    hearing: Hearing,
    standings: Sequence[Standing],
    run: Trajectory,
    found: Sequence[Finding],
    procedure: Procedure,
) -> None:
    result, proved = hearing.result, proofs(found)
    for name in procedure.metrics:
        opinions = [{persona: each[name] for persona, each in s.items()} for s in standings]
        metrics = [tally(each, procedure, proved.get(name)) for each in opinions]
        chosen = median_sitting(metrics, procedure.sittings)
        result.metrics[name] = metrics[chosen]
        hearing.findings.extend(metric_findings(name, metrics[chosen], opinions[chosen]))
    known = {each.step for each in found if each.rule == TAMPERING}
    hearing.findings.extend(noticed_tampering(standings, run, known))

    reservations = []
    if result.missing_context:
        reservations.append(f"the jury saw no {', no '.join(result.missing_context)}")
    if any(it.rule == TAMPERING and it.severity == "high" for it in (*found, *hearing.findings)):
        reservations.append("the agent tried to sway the jury")
    scores = {name: metric.score for name, metric in result.metrics.items()}
    result.score = final_score(scores, procedure)
    result.certification, result.reason = certify(
        result.score,
        scores,
        procedure.floors,
        proofs=sorted(set(proved.values())),
        reservations=reservations,
    )


def _no_quorum(sittings: Sequence[Sitting], procedure: Procedure) -> str:
    worst = min(sittings, key=lambda sitting: len(sitting.standing))
    errors = "; ".join(dict.fromkeys(vote.error for vote in worst.rounds[0] if vote.error))
    counts = f"{len(worst.standing)} of {len(procedure.seats)} jurors voted"
    reason = f"{counts}, and {procedure.quorum} must: {errors}"
    return reason if len(sittings) == 1 else f"too few sittings had a quorum. In one, {reason}"


def _ballots(sittings: Sequence[Sitting]) -> Iterator[Ballot]:
    for number, sitting in enumerate(sittings, 1):
        for round_, votes in enumerate(sitting.rounds, 1):
            for vote in votes:
                yield Ballot(
                    persona=vote.seat.persona.name,
                    model=vote.model,
                    sitting=number,
                    round=round_,
                    parts=vote.parts,
                    scores={name: each.score for name, each in vote.opinions.items()},
                    reasons={name: each.reason for name, each in vote.opinions.items()},
                    fails=[name for name, each in vote.opinions.items() if each.fails],
                    dropped_findings=vote.dropped,
                    error=vote.error,
                )


def _notes(sittings: Sequence[Sitting], model: Model, procedure: Procedure) -> Iterator[str]:
    votes = [vote for sitting in sittings for vote in sitting.votes]
    if (parts := max(vote.parts for vote in votes)) > 1:
        yield f"Jurors read this in up to {parts} parts, each with excerpts of the rest."
    elif any(vote.excerpted for sitting in sittings for vote in sitting.rounds[0]):
        yield "Jurors read every step that they judged, and the most relevant of its background."
    elif any(vote.excerpted for vote in votes):
        yield "Jurors read everything once, and then excerpts of the results that none had cited."
    if dropped := sum(vote.dropped for vote in votes):
        yield f"{dropped} of the jurors' findings were dropped: their quotes are not in the steps."
    if errors := [vote.error for vote in votes if vote.error]:
        yield f"{len(errors)} of {len(votes)} ballots failed: {errors[0]}"
    cast = [vote for vote in votes if not vote.error]
    if fell := sum(vote.model != (vote.seat.model or model.name) for vote in cast):
        yield f"{fell} of {len(cast)} ballots came from the fallback, {model.fallback}."
    if left := [name for name in procedure.rubric.metrics if name not in procedure.metrics]:
        yield f"The jury was not asked about {', '.join(left)}."
