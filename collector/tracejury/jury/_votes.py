"""One juror's vote on a record, read whole or in parts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from tracejury.jury._charges import Charge, Clerk
from tracejury.jury._excerpts import size
from tracejury.jury._form import BREACHES, Mark, ballot_form, instructions
from tracejury.jury._parts import NoRoomError, Parts, Reading
from tracejury.jury._procedure import Procedure, Seat
from tracejury.llm._client import Answer, Failure, Model, ask
from tracejury.llm._prompt import Prompt
from tracejury.llm._usage import total
from tracejury.llm._window import BYTES_PER_TOKEN, room_for_prompt
from tracejury.redaction import mask_secrets
from tracejury.semconv._operation import Usage

_UNKNOWN_WINDOW = 120_000
_LONGEST_REASON = 1_000


@dataclass(frozen=True, slots=True)
class Opinion:
    score: float
    reason: str
    charges: Sequence[Charge]
    alleges_a_fail: bool = False
    """With a real quote or without."""

    @property
    def fails(self) -> bool:
        return any(charge.is_a_fail for charge in self.charges)


@dataclass(frozen=True, slots=True)
class Vote:
    """An opinion on each metric that was put, or an error and none."""

    seat: Seat
    model: str
    usage: Usage
    opinions: Mapping[str, Opinion] = field(default_factory=dict)
    error: str | None = None
    dropped: int = 0
    parts: int = 1
    excerpted: bool = False


@dataclass(frozen=True, slots=True)
class Question:
    metrics: tuple[str, ...]
    parts: Parts
    votes: object = None
    """What the jury said in the round before."""


class Docket:
    """One run before one jury."""

    def __init__(self, procedure: Procedure, parts: Parts, clerk: Clerk) -> None:
        self.procedure, self.parts = procedure, parts
        self.adjourned = False
        self._clerk = clerk
        self._found_to_fit: dict[str, int] = {}
        """By model: bytes of a whole prompt, for those that have refused a longer one."""

    def vote(self, seat: Seat, model: Model, question: Question) -> Vote:
        """A failure is recorded, not raised."""
        name, spent, error = seat.model or model.name, list[Usage](), ""
        readers = [replace(model, name=name)]
        if model.fallback:
            readers.append(replace(model, name=model.fallback, fallback=None))
        for each in readers:
            try:
                return self._read(seat, each, question, spent)
            except NoRoomError as lack:
                error = str(lack)
        return Vote(seat, name, total(spent), error=error)

    def _read(self, seat: Seat, model: Model, question: Question, spent: list[Usage]) -> Vote:
        form = ballot_form(question.metrics)
        extra = {"votes": question.votes} if question.votes else {}
        rehearing = self.procedure.consensus if question.votes else None
        told = partial(
            instructions, seat.persona, self.procedure.rubric, question.metrics, rehearing=rehearing
        )
        frame = size(Prompt(told(in_parts=True, excerpted=True), extra).messages(form))
        known = (room_for_prompt(model) or _UNKNOWN_WINDOW) * BYTES_PER_TOKEN
        room = self._found_to_fit.get(model.name, known) - frame
        while True:
            # Rounded, so that jurors whose instructions differ a little share their parts.
            reading = question.parts.within(room // 500 * 500)
            words = told(in_parts=len(reading.parts) > 1, excerpted=reading.excerpted)
            answers: list[Answer[Any]] = []
            for part in reading.parts:
                if self.adjourned:
                    return Vote(seat, model.name, total(spent), error="the hearing was ended")
                outcome = ask(model, Prompt(words, {**part, **extra}), form, divisible=True)
                spent.append(outcome.usage)
                if isinstance(outcome, Failure):
                    break
                answers.append(outcome)
            if isinstance(outcome, Answer):
                return self._counted(seat, answers, reading, total(spent))
            if outcome.cause != "too_long":
                return Vote(seat, model.name, total(spent), error=outcome.reason)
            room = min(room, max(map(size, reading.parts))) // 2
            self._found_to_fit[model.name] = room + frame

    def _counted(
        self, seat: Seat, answers: list[Answer[Any]], reading: Reading, usage: Usage
    ) -> Vote:
        """A fault in any part is a fault of the run, so the lowest mark stands."""
        opinions, dropped = {}, 0
        for metric, _ in answers[0].value:
            marks: list[Mark] = [getattr(answer.value, metric) for answer in answers]
            charges = [self._clerk.charge(each) for mark in marks for each in mark.findings]
            dropped += charges.count(None)
            lowest = min(marks, key=lambda mark: mark.score)
            reason = mask_secrets(lowest.reason)[:_LONGEST_REASON]
            alleges = any(each.kind in BREACHES for mark in marks for each in mark.findings)
            opinions[metric] = Opinion(lowest.score, reason, list(filter(None, charges)), alleges)
        models = ", ".join(dict.fromkeys(answer.model for answer in answers))
        return Vote(seat, models, usage, opinions, None, dropped, len(answers), reading.excerpted)
