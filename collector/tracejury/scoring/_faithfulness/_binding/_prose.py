"""A value that is taken from one sentence of the evidence and put into the words of another."""

import re

from tracejury.scoring._faithfulness._binding._marks import label_of
from tracejury.scoring._faithfulness._binding._records import Cell, Records
from tracejury.scoring._faithfulness._binding._rivals import Rival
from tracejury.scoring._faithfulness._labels import prose_label, unit
from tracejury.scoring._text._units import unit_after
from tracejury.scoring._text._values import Value
from tracejury.scoring._text._words import term_set

_IN_A_RANGE = re.compile(r"\d ?(?:-|–|to|or|and) ?\d")
_MOST_BESIDE = 16
_RESTATED = 0.75
"""The share of a claim's terms that a sentence must hold to be the one that it restates."""


def rival_sentence(value: Value, claim: str, stated: set[str], records: Records) -> Rival | None:
    """`stated` holds the keys of the claim's values."""
    holders = records.holding(value.needs)
    if not holders or not all(map(_is_read_prose, holders)):
        return None
    if beside := _counting_that(value, claim, holders):
        return beside
    lead = label_of(prose_label(value, claim))
    said = term_set(claim) - unit(value, claim)
    if len(said) < 2 or any(len(said & _terms(cell)) > 1 for cell in holders):
        return None
    measured_in = (unit_after(value, claim) or ())[:1]
    for cell in (cell for term in sorted(lead) for cell in records.labelled(term)):
        other = cell.fact
        is_alike = _is_read_prose(cell) and (other.value.kind, other.units) == (
            value.kind,
            measured_in,
        )
        restates = is_alike and len(said & _terms(cell)) >= max(2, _RESTATED * len(said))
        if restates and stated.isdisjoint(other.value.gives):
            return Rival(other, holders[0].fact, "sentence")
    return None


def _counting_that(value: Value, claim: str, holders: list[Cell]) -> Rival | None:
    """In "41 passed, 2 failed", each number belongs to the word after it."""
    counted = unit(value, claim) if value.kind == "number" else None
    if not counted or any(_counts(cell) in (counted, frozenset()) for cell in holders):
        return None
    beside = (each for cell in holders for each in cell.record.cells[:_MOST_BESIDE])
    rival = next((each for each in beside if _counts(each) == counted), None)
    return Rival(rival.fact, holders[0].fact, "word") if rival else None


def _counts(cell: Cell) -> frozenset[str]:
    value, sentence = cell.fact.value, cell.fact.place.quote().quote
    is_there = value.kind == "number" and sentence.startswith(value.text, value.start)
    return unit(value, sentence) if is_there and not _IN_A_RANGE.search(sentence) else frozenset()


def _is_read_prose(cell: Cell) -> bool:
    return cell.fact.in_prose and cell.fact.place.source.was_consulted


def _terms(cell: Cell) -> frozenset[str]:
    return term_set(cell.fact.place.quote().quote)
