"""What a comparison of an answer with the expected one came to."""

from dataclasses import dataclass
from typing import Literal

Span = tuple[int, int]

UNSURE = 0.3
"""High enough that a run which is otherwise sound gets a warning, and does not fail."""


@dataclass(frozen=True, slots=True)
class Judgement:
    verdict: Literal["right", "unsure", "lacking", "wrong"]
    score: float
    reason: str
    span: Span | None = None
    """The part of the answer that shows it."""


def right(score: float = 1) -> Judgement:
    return Judgement("right", round(score, 4), "The answer says what the case expects.")


def wrong(reason: str, span: Span | None = None) -> Judgement:
    return Judgement("wrong", 0, reason, span)


def lacking(reason: str, span: Span | None = None) -> Judgement:
    return Judgement("lacking", 0, reason, span)


def unsure(why: str, score: float = UNSURE) -> Judgement:
    reason = f"{why} Words alone cannot tell whether it means the same."
    return Judgement("unsure", round(score, 4), reason)
