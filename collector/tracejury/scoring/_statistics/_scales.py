"""What a judge or a person says of a run, and the scale on which it is said."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from math import isnan
from numbers import Real
from unicodedata import normalize

from tracejury.trajectory import TracejuryError
from tracejury.trajectory._keys import letters

Mark = float | str | None
"""A score, one of our words, or None where nothing was said."""

NOT_APPLICABLE = "not_applicable"
PASS_OR_FAIL = ("fail", "pass")
VERDICTS = ("fail", "warn", "pass")
CERTIFICATIONS = ("NOT_READY", "NEEDS_ENHANCEMENT", "SILVER", "GOLD")
AS_VERDICT = {"NOT_READY": "fail", "NEEDS_ENHANCEMENT": "warn", "SILVER": "pass", "GOLD": "pass"}

_SPELLINGS: dict[str | None, str] = {
    "pass": "pass passed true t yes y good ok correct right success successful accept accepted "
    "approved positive safe faithful thumbsup ✓ ✔ ✅ 👍",
    "fail": "fail failed false f no n bad incorrect wrong failure reject rejected "
    "negative unsafe unfaithful thumbsdown ✗ ✘ ❌ 👎",
    "warn": "warn warning partial borderline",
    NOT_APPLICABLE: "notapplicable na skip skipped unsure ? - –",
    None: "incomplete error errored timeout null none nan unknown",
} | {level: letters(level) for level in CERTIFICATIONS}
_WORDS = {word: mark for mark, words in _SPELLINGS.items() for word in words.split()} | {"": None}
_NUMBER = r"[+-]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE][+-]?[0-9]+)?"
_SCORE = re.compile(rf"({_NUMBER})\s?%?")
_RANGE = re.compile(rf"({_NUMBER}) ?(?:-|–|\.\.|to) ?({_NUMBER})")
_LONGEST = 40
_LARGEST = 1e9


def mark_of(given: object) -> Mark:
    if given is None:
        return None
    if type(given).__name__ in ("bool", "bool_"):
        return "pass" if given else "fail"  # By name, so as to take numpy's too.
    if isinstance(given, str) and len(text := given.strip()) <= _LONGEST:
        if score := _SCORE.fullmatch(normalize("NFKC", text).replace("−", "-")):
            return mark_of(float(score[1].replace(",", ".")))
        # A word with a question mark or a negating sign beside it is not that word.
        word = re.sub(r"(?<=\w)[\s_/.-]+|\ufe0f|^#", "", text.lower())
        if word in _WORDS:
            return _WORDS[word]
    elif isinstance(given, float | int | Real | Decimal):
        with suppress(OverflowError):
            if isnan(number := float(given)):
                return None
            if abs(number) <= _LARGEST:
                return number
    raise TracejuryError(
        f"{given!r:.{_LONGEST}} is not a score, a verdict, a certification, or a word for "
        "pass or fail such as yes, no, good or bad"
    )


@dataclass(frozen=True, slots=True)
class Range:
    """A scale of scores, on which higher is better."""

    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.low:g}-{self.high:g}"

    def share(self, score: float) -> float:
        return (score - self.low) / (self.high - self.low)

    @property
    def usual_pass(self) -> float:
        """4 of 5, 8 of 10, 80 of 100."""
        start = 0 if self.low == 1 and self.high >= 2 else self.low
        return round(start + 0.8 * (self.high - start), 9)


Scale = Range | tuple[str, ...]
"""Words are in order, from the worst."""

UNIT, OUT_OF_TEN, PERCENT = Range(0, 1), Range(0, 10), Range(0, 100)
_NAMES = {PASS_OR_FAIL: "pass/fail", VERDICTS: "verdict", CERTIFICATIONS: "certification"}
_USUAL = (UNIT, Range(1, 5), OUT_OF_TEN, PERCENT)


def scale_name(scale: Scale) -> str:
    return str(scale) if isinstance(scale, Range) else _NAMES[scale]


def scale_named(name: str) -> Scale:
    for scale, known in _NAMES.items():
        if letters(name) == letters(known):
            return scale
    if len(name) <= _LONGEST and (found := _RANGE.fullmatch(name.strip())):
        low, high = (float(end.replace(",", ".")) for end in found.groups())
        if max(-low, high) <= _LARGEST and high - low > 1 / _LARGEST:
            return Range(low, high)
    raise TracejuryError(
        f"{name!r:.{_LONGEST}} is not a scale such as 1-5, 0-100, {', '.join(_NAMES.values())}"
    )


def is_score(mark: Mark) -> bool:
    """0 and 1 alone are taken for fail and pass."""
    return isinstance(mark, float) and mark not in (0, 1)


def word_scale(words: set[str]) -> tuple[str, ...]:
    """Certifications among other words count as their verdicts."""
    if words <= set(PASS_OR_FAIL):
        return PASS_OR_FAIL
    return CERTIFICATIONS if words <= set(CERTIFICATIONS) else VERDICTS


def narrowest_range(scores: Sequence[float]) -> Range | None:
    least, most = min(scores), max(scores)
    return next((each for each in _USUAL if each.low <= least and most <= each.high), None)


def evident_range(scores: Sequence[float]) -> Range | None:
    """The usual scale that the scores fill. Marks out of 7 fill none, nor does 55 typed for 5."""
    scale = narrowest_range(scores)
    if scale is None or scale == UNIT:
        return scale
    upper_half = sum(scale.share(score) > 0.5 for score in scores)
    return scale if scale.share(max(scores)) >= 0.75 and upper_half > len(scores) / 10 else None
