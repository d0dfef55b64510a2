"""Holding a juror's quote against the step that it cites."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

from tracejury.jury._form import BREACHES, Kind, Objection
from tracejury.jury._record import Entry, Record
from tracejury.llm._prompt import MASK
from tracejury.redaction import mask_secrets
from tracejury.redaction._secrets import secrets_in
from tracejury.scoring._evidence import Evidence
from tracejury.scoring._text._words import terms
from tracejury.trajectory import Step

_LONGEST_QUOTE, _LONGEST_REMARK = 2_000, 1_000
_LEAST_PHRASE = 8
_TRAILING_OFF = re.compile(r"^(?:\.{3}|…) ?| ?(?:\.{3}|…)$")
_ALIKE = str.maketrans("‘’“”–—", "''\"\"--")
# "50" is not in "1500", nor "available" in "unavailable".
_INSIDE_A_WORD = re.compile(r"(?i)[a-z0-9]{2}|\d[.,]\d")


@dataclass(frozen=True, slots=True)
class Charge:
    """An objection whose quote is really there."""

    step: int
    quote: str
    claim: str
    fix: str
    kind: Kind
    evidence: Evidence | None
    """None where the quote has no offsets: it is of arguments, or wholly of a secret."""

    @property
    def is_a_fail(self) -> bool:
        return self.kind in BREACHES


class Clerk:
    def __init__(self, record: Record, steps: Sequence[Step]) -> None:
        self._shown = {entry["step"]: entry for entry in record.steps}
        self._steps = steps

    def charge(self, objection: Objection) -> Charge | None:
        index, quote = (
            objection.step,
            _TRAILING_OFF.sub("", objection.quote[: _LONGEST_QUOTE + 9].strip()),
        )
        if index is None or index not in self._shown or not _says_something(quote):
            return None
        # A reply from the cache holds the masks of another process.
        wanted = MASK.sub(r"[secret:\1]", quote)
        shown = (MASK.sub(r"[secret:\1]", text) for text in _texts(self._shown[index]))
        if not any(_find(wanted, text) for text in shown):
            return None
        claim, fix = (mask_secrets(it)[:_LONGEST_REMARK] for it in (objection.claim, objection.fix))
        return Charge(index, quote, claim, fix, objection.kind, self._evidence(index, quote))

    def _evidence(self, index: int, quote: str) -> Evidence | None:
        """The quote's longest stretch with no secret in it, so that the report spreads none."""
        content = self._steps[index].content
        plain = max(MASK.split(quote)[::2], key=len).strip()
        if not (span := _find(plain, content)) or any(secrets_in(plain)):
            return None
        return Evidence.of(index, content, *span)


def _says_something(quote: str) -> bool:
    """Nearly any step holds "the" or a full stop."""
    has_substance = len(quote) >= _LEAST_PHRASE or any(map(str.isdigit, quote))
    has_substance = has_substance or any(len(term) > 1 for term in terms(quote))
    return has_substance and len(quote) <= _LONGEST_QUOTE


def _texts(entry: Entry) -> list[str]:
    """As they are and as JSON spells them, since a juror may copy either."""
    texts = [entry["content"], entry.get("error", "")]
    for value in filter(None, map(entry.get, ("content", "arguments", "handoff", "guardrail"))):
        spaced = json.dumps(value, ensure_ascii=False)
        texts += [spaced, json.dumps(value, ensure_ascii=False, separators=(",", ":"))]
    values = entry.get("arguments", {}).values()
    return [*texts, *(each for each in values if isinstance(each, str)), entry.get("name", "")]


def _find(quote: str, text: str) -> tuple[int, int] | None:
    """Spacing, letter case and the shape of quotation marks may differ."""
    if not (words := quote.translate(_ALIKE).split()):
        return None
    pattern = re.compile(r"\s+".join(map(re.escape, words)), re.IGNORECASE)
    for found in pattern.finditer(text.translate(_ALIKE)):
        start, end = found.span()
        # A long quote may have been cut short by the form's limit.
        edges = (
            (start,) if end - start > 3 * _LEAST_PHRASE and words[-1].isalpha() else (start, end)
        )
        if not any(_splits_a_word(text, edge) for edge in edges):
            return start, end
    return None


def _splits_a_word(text: str, at: int) -> bool:
    joins = (_INSIDE_A_WORD.match(text, start) for start in range(max(0, at - 2), at))
    return any(join and join.end() > at for join in joins)
