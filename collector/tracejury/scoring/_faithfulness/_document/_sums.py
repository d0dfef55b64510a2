"""Figures that a document worked out from others."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, islice, permutations
from math import fsum

from tracejury.scoring._faithfulness._document._corpus import Corpus
from tracejury.scoring._faithfulness._document._mentions import Mention, row_names
from tracejury.scoring._faithfulness._document._passages import Passage
from tracejury.scoring._faithfulness._document._quantities import Quantity

_CHANGE = re.compile(
    r"""(?i)\b(?:up|down|gr[eo]w\w*|r[io]se\w*|f[ae]ll\w*|drop\w*|(?:in|de)creas\w+|declin\w+|chang\w+
      |gain\w*|improv\w+|reduc\w+|cut|sav\w+|differ\w+|gap|delta|varian\w+|net|remain\w*|left|more
      |less|fewer|[a-z]+er\ than|higher|lower|faster|slower|cheaper|ahead|behind|above|below|short
      |points?|profit|yoy|qoq|vs)\b""",
    re.VERBOSE,
)
_RISE = re.compile(r"(?i)\b(?:up|gr[eo]w\w*|r[io]se\w*|increas\w+|higher|more)\b")
_FALL = re.compile(r"(?i)\b(?:down|f[ae]ll\w*|drop\w*|decl\w+|decr\w+|reduc\w+|lower|less|fewer)\b")
_TOTAL = re.compile(r"(?i)\b(?:(?:sub)?total\w*|sum|combined|together|overall|altogether|in all)\b")
_RATIO = re.compile(r"(?i)\b(?:per|each|average|times|ratio|an? (?:day|week|month|year))\b|\dx\b")
_SHARE = re.compile(r"(?i)\b(?:of|share|rate|margin|ratio|percent\w*)\b|%\)|\(%")
_MEAN = re.compile(r"(?i)\b(?:average\w*|mean|avg|overall|typical\w*|per)\b")
_ROWS = "the number of rows"
_FEW_TABLES, _FEW_ROWS = 20, 200
"""Among more totals than theirs, one would fit by chance."""

_Name = tuple[str, frozenset[str]]
"""A column, and the terms of a cell in it."""


@dataclass(frozen=True, slots=True)
class Sum:
    number: float
    how: str
    operands: Sequence[Mention]


def worked_out(claim: Mention, operands: Sequence[Mention], above: Sequence[Mention]) -> Sum | None:
    """Only what the words beside the figure call for is tried, since much adds up by chance.

    `above` are the figures before it in its column, list or sentence.
    """
    passage = claim.passage
    said = f"{claim.key or ''} {passage.text[max(0, claim.start - 100) : claim.end + 60]}"
    sums = [*_of_pairs(claim, operands, said), *_totals(claim, above, said)]
    return next((each for each in sums if _gives(claim, each.number)), None)


def _gives(claim: Mention, number: float) -> bool:
    return claim.quantity.equals(Quantity(None, claim.quantity.family, (abs(number),), abs(number)))


def _of_pairs(claim: Mention, operands: Sequence[Mention], said: str) -> Iterator[Sum]:
    ours = claim.quantity
    is_share = ours.family == "percentage"
    changes, adds, divides = (bool(cue.search(said)) for cue in (_CHANGE, _TOTAL, _RATIO))
    rises, falls = (bool(cue.search(said)) for cue in (_RISE, _FALL))
    shares = is_share and bool(_SHARE.search(said))
    for one, other in permutations([each for each in operands if each.quantity.readings], 2):
        a, b = one.quantity.readings[0], other.quantity.readings[0]
        alike = one.quantity.is_like(other.quantity)
        moves = changes and alike and (rises == falls or rises == (a > b))
        of_its_kind = one.quantity.is_like(ours) or (
            one.quantity.family == "percentage" and ours.family == "count"
        )
        results = [
            (changes and alike and of_its_kind, a - b, "{} less {}"),
            (adds and alike and of_its_kind, a + b, "{} plus {}"),
            (moves and is_share, b and 100 * (a - b) / b, "the change to {} from {}"),
            (shares and alike, b and 100 * a / b, "{} as a share of {}"),
            (divides and not is_share, b and a / b, "{} divided by {}"),
            ((adds or divides) and not (alike or is_share), a * b, "{} times {}"),
        ]
        for applies, number, how in results:
            if applies and number and a != b:
                yield Sum(number, how.format(one.text, other.text), (one, other))


def _totals(claim: Mention, above: Sequence[Mention], said: str) -> Iterator[Sum]:
    alike = [each for each in above if each.quantity.readings]
    alike = [each for each in alike if each.quantity.is_like(claim.quantity)]
    for first in range(len(alike) - 1) if _TOTAL.search(said) else ():
        parts = alike[first:]
        yield Sum(_total(parts), f"the sum of the {len(parts)} figures before it", parts)


def _total(parts: Sequence[Mention]) -> float:
    return fsum(each.quantity.readings[0] for each in parts)


class _Table:
    def __init__(self, rows: list[Passage]) -> None:
        self._rows = rows
        self._named: dict[_Name, set[Passage]] = defaultdict(set)
        for row in rows:
            for field, terms in row_names(row).items():
                # Each part of a date narrows on its own, so that a month's days add up.
                for kind, part in groupby(sorted(terms, key=_kind), key=_kind):
                    self._named[f"{field.key} {kind}", frozenset(part)].add(row)
        counts = Counter(term for _, terms in self._named for term in terms)
        self._by_rarest: dict[str, list[_Name]] = defaultdict(list)
        for name in self._named:
            self._by_rarest[min(name[1], key=counts.__getitem__)].append(name)

    def names_in(self, said: set[str]) -> frozenset[_Name]:
        found = (name for term in said for name in self._by_rarest.get(term, ()))
        return frozenset(name for name in found if name[1] <= said)

    def rows(self, names: frozenset[_Name]) -> list[Passage]:
        """Names in one column widen the choice, and those in another narrow it."""
        chosen: dict[str, set[Passage]] = defaultdict(set)
        for name in names:
            chosen[name[0]] |= self._named[name]
        rows = set.intersection(*chosen.values()) if chosen else self._rows
        return sorted(rows, key=lambda row: row.start)


def _kind(term: str) -> str:
    return term.rpartition("=")[0]


class Columns:
    """Sums, means and counts over a table of the corpus, of the rows that a claim names."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._tables: dict[Passage, _Table] = {}
        self._sums: dict[tuple[Passage, str | None, frozenset[_Name]], list[Sum]] = {}

    def giving(self, claim: Mention, cell: Mention) -> Sum | None:
        """`cell` is any of the column."""
        rows = cell.passage.table
        if not rows or not cell.quantity.readings:
            return None
        table = self._tables[rows[0]] = self._tables.get(rows[0]) or _Table(rows)
        # What only a heading names, such as the quarter, may or may not narrow the claim.
        for said in (set(claim.label.weights), set[str]().union(*claim.label.facets)):
            known = rows[0], cell.key, table.names_in(said)
            if known not in self._sums:
                self._sums[known] = self._over(table.rows(known[2]), cell)
            for each in self._sums[known]:
                is_meant = "mean" not in each.how or _MEAN.search(claim.passage.text)
                kind = cell.quantity.family if each.how != _ROWS else "count"
                total = Quantity(None, kind, (each.number,), each.number)
                if is_meant and claim.quantity.is_like(total) and claim.quantity.equals(total):
                    return each
        return None

    def any_total(self, claim: Mention) -> Sum | None:
        """For a total in other words than its column's, as "people" is for "participants"."""
        fits = (each for each in self._totals if _gives(claim, each.number))
        return next((it for it in fits if claim.quantity.is_like(it.operands[0].quantity)), None)

    @cached_property
    def _totals(self) -> list[Sum]:
        tables = (it.table for it in self._corpus.passages if it.table and it.table[0] is it)
        found: list[Sum] = []
        for rows in islice((each for each in tables if len(each) <= _FEW_ROWS), _FEW_TABLES):
            for cell in self._corpus.mentions(rows[0]):
                found += self._over(rows, cell)[:1]
        return found

    def _over(self, rows: list[Passage], cell: Mention) -> list[Sum]:
        cells = [each for row in rows for each in self._corpus.mentions(row)]
        cells = [each for each in cells if each.key == cell.key and each.quantity.readings]
        if len(cells) < 2:
            return []
        of, total, shown = f"of {cell.key} over {len(cells):,} rows", _total(cells), cells[:3]
        return [
            Sum(total, f"the sum {of}", shown),
            Sum(total / len(cells), f"the mean {of}", shown),
            Sum(len(rows), _ROWS, shown),
        ]
