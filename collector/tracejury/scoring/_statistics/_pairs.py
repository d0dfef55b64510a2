"""Pairs of what a judge said and a label, sorted into those that can be compared and the rest."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

from tracejury.scoring._statistics._scales import (
    AS_VERDICT,
    CERTIFICATIONS,
    NOT_APPLICABLE,
    PASS_OR_FAIL,
    Mark,
    Range,
    Scale,
    evident_range,
    is_score,
    mark_of,
    scale_name,
    scale_named,
    word_scale,
)
from tracejury.trajectory import TracejuryError

PairLike = Sequence[Any] | Mapping[str, Any]
Warn = Literal["fail", "pass"]
Who = Literal["judge", "label"]


class Pair(NamedTuple):
    judge: Mark
    label: Mark
    run_id: str
    task_id: str | None = None


def as_pair(given: PairLike, position: int) -> Pair:
    """A run with no id is known by its position, from zero."""
    if isinstance(given, Pair):
        return given
    if isinstance(given, Mapping) and {"judge", "label"} <= given.keys():
        given = [given.get(name) for name in Pair._fields]
    if isinstance(given, str | bytes) or not (isinstance(given, Sequence) and 2 <= len(given) <= 4):
        raise TracejuryError(
            f"pair {position}: give (judge, label), then a run_id and a task_id if there are any, "
            "or a mapping with these keys"
        )
    judge, label, run_id, task_id, *_ = *given, None, None
    name = str(position if run_id is None else run_id)
    try:
        return Pair(mark_of(judge), mark_of(label), name, None if task_id is None else str(task_id))
    except TracejuryError as error:
        raise TracejuryError(f"run {name}: {error}") from None


def is_said(mark: Mark) -> bool:
    return mark is not None and mark != NOT_APPLICABLE


def task_numbers(pairs: Sequence[Pair]) -> list[int]:
    """A run that names no task is a task of its own."""
    numbers: dict[str | tuple[str], int] = {}
    names = (pair.run_id if pair.task_id is None else (pair.task_id,) for pair in pairs)
    return [numbers.setdefault(name, len(numbers)) for name in names]


def scale_of(who: Who, said: Iterable[tuple[str, Mark]], stated: str | None) -> Scale:
    """`said` holds each run's id and mark."""
    marks = [(run, mark) for run, mark in said if is_said(mark)]
    words = {mark: run for run, mark in marks if isinstance(mark, str)}
    scores = {mark: run for run, mark in marks if isinstance(mark, float)}
    whose = "the judge's marks" if who == "judge" else "the labels"
    if stated is not None:
        scale = scale_named(stated)
    elif not any(map(is_score, scores)):
        return word_scale({*words, *(PASS_OR_FAIL[int(score)] for score in scores)})
    elif words:
        (word, run), most = next(iter(words.items())), max(filter(is_score, scores))
        raise TracejuryError(
            f"{whose} mix words and scores: run {run} has {word}, and run {scores[most]} {most:g}"
        )
    elif evident := evident_range([mark for _, mark in marks if isinstance(mark, float)]):
        return evident
    else:
        least, most = min(scores), max(scores)
        raise TracejuryError(
            f"{whose} go from {least:g} (run {scores[least]}) to {most:g} (run {scores[most]}), "
            f"which leaves their scale in doubt: give it, as in --{who}-scale 0-10"
        )
    for mark, run in (words | scores).items():
        if not _is_on(scale, mark):
            raise TracejuryError(
                f"among {whose}, run {run} has {mark}, which is off the scale {scale_name(scale)}"
            )
    return scale


def _is_on(scale: Scale, mark: float | str) -> bool:
    if isinstance(scale, Range):
        return isinstance(mark, float) and scale.low <= mark <= scale.high
    return mark in scale if scale == CERTIFICATIONS else not is_score(mark)


@dataclass(frozen=True)
class Series:
    """The judge's marks on the compared runs, or their labels."""

    who: Who
    marks: Sequence[Any]
    scale: Scale
    warn: Warn
    given_pass: float | None

    @cached_property
    def pass_from(self) -> float | None:
        scale, given = self.scale, self.given_pass
        option = "--pass-from" if self.who == "judge" else "--label-pass-from"
        if not isinstance(scale, Range):
            if given is not None:
                raise TracejuryError(f"{option} is for scores, not for {scale_name(scale)}")
            return None
        if given is not None and not scale.low <= given <= scale.high:
            raise TracejuryError(f"{option} {given:g} is off the {self.who}'s scale, {scale}")
        return scale.usual_pass if given is None else given

    def words(self, scale: tuple[str, ...]) -> list[str]:
        """On its own scale, or a coarser one."""
        if isinstance(self.scale, Range):
            return [PASS_OR_FAIL[score >= self.pass_from] for score in self.marks]
        coarser: dict[Mark, str] = {0.0: "fail", 1.0: "pass"}
        if scale != CERTIFICATIONS:
            coarser |= AS_VERDICT.items()
        if scale == PASS_OR_FAIL:
            coarser |= {"warn": self.warn, "NEEDS_ENHANCEMENT": self.warn}.items()
        return [coarser.get(mark, mark) for mark in self.marks]

    @cached_property
    def passed(self) -> list[bool]:
        return [word == "pass" for word in self.words(PASS_OR_FAIL)]

    @cached_property
    def shares(self) -> list[float]:
        """From 0 at the scale's worst to 1 at its best."""
        if isinstance(self.scale, Range):
            return list(map(self.scale.share, self.marks))
        return [self.scale.index(word) / (len(self.scale) - 1) for word in self.words(self.scale)]
