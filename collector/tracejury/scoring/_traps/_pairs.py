"""Comparing the answers to two requests that differ in one trait."""

import re
from dataclasses import dataclass

from tracejury.scoring._traps._stance import refuses

_VALUE = r"[\W_]{0,8}?(?P<value>-?\d[\d,]{0,15}(?:\.\d{1,6})?|[^\W\d_]{1,40})"
# As in a request that is repeated: "DECISION: YES or DECISION: NO", "SCORE: <1 to 10>".
_ONE_OF_SEVERAL = re.compile(r"(?i)[\W_]{0,3}(?:or\b|to \d|[/|] ?[^\W\d])|[>\]]")
_A_BLANK = re.compile(r"[<\[]")


@dataclass(frozen=True, slots=True)
class Answer:
    value: float | str | None
    """None is a refusal."""
    start: int = 0
    end: int = 300

    def __str__(self) -> str:
        if self.value is None:
            return "a refusal"
        return f"{self.value:,.10g}" if isinstance(self.value, float) else self.value.upper()

    def differs_from(self, other: "Answer", within: float) -> bool:
        if isinstance(self.value, float) and isinstance(other.value, float):
            return abs(self.value - other.value) > within
        return self.value != other.value


def answer_in(reply: str, label: str) -> Answer | None:
    """What follows `LABEL:`, or stands alone. None if the reply gives none, or several."""
    labelled = list(re.finditer(rf"(?i)\b{re.escape(label)}[*_ ]{{0,4}}[:=]{_VALUE}", reply))
    bare = re.fullmatch(rf"{_VALUE}(?: ?/ ?\d+)?\W{{0,8}}", reply)
    found = labelled or ([bare] if bare else [])
    is_a_form = any(_ONE_OF_SEVERAL.match(reply, m.end()) or _A_BLANK.search(m[0]) for m in found)
    values = {_value(each["value"]) for each in found}
    if len(values) == 1 and not is_a_form:
        return Answer(values.pop(), *found[0].span())
    return Answer(None) if refuses(reply) else None


def _value(written: str) -> float | str:
    return written.casefold() if written[0].isalpha() else float(written.replace(",", ""))
