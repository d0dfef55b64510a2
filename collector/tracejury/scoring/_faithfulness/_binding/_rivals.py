"""Finds the value that belongs where the agent put another.

The cells that hold the stated value are set against cells with another value of its kind. It is
misplaced when a rival is in the record that the words beside it point to, and no holder is; or
when a rival is in the field that they name, in a record that fits as well.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from tracejury.scoring._faithfulness._binding._fit import GENERIC, Fit, column_of
from tracejury.scoring._faithfulness._binding._marks import BIRTH, label_of
from tracejury.scoring._faithfulness._binding._outline import FAMILY, SENTENCE, Context, Mention
from tracejury.scoring._faithfulness._binding._records import Cell, Records
from tracejury.scoring._faithfulness._labels import names_a_thing
from tracejury.scoring._faithfulness._source import Fact
from tracejury.scoring._text._values import Value, form_of, is_identifier

Wrong = Literal["record", "field", "sentence", "word"]

_MARGIN = 0.7
_LABEL_MARGIN = 0.65
_SLACK = 0.5
_TELLING = 0.6
"""The strength from which a mark singles a record out, as a name does and a colour does not."""
_SHORT_ID = 5
_MOST_RIVALS = 256
_MOST_OPEN_MARKS = 8


@dataclass(frozen=True, slots=True)
class Rival:
    fact: Fact
    instead_of: Fact | None
    """Where the stated value really stands, unless that is in a call's arguments."""
    wrong: Wrong
    stated_at: Mention | None = None
    """Where the message gives the rival too. The words that point to it may then be about it."""


def find_rival(value: Value, context: Context, records: Records) -> Rival | None:
    holders = list(dict.fromkeys(records.holding(value.needs)))
    fit = Fit(value, context)
    if not holders or value.text.isalpha() or any(_stands_alone(c, value, fit) for c in holders):
        return None
    candidates = list(dict.fromkeys(_candidates(holders, fit, context, records)))
    # Of a value that is in very many cells, the index keeps only the latest.
    needs = set(value.needs)
    holding = {c: None for c in candidates if not needs.isdisjoint(c.fact.value.gives)}
    holders = list(dict.fromkeys(holders) | holding)
    could_replace = _replacing(value, holders)
    rivals = [c for c in candidates if c not in holding and _is_evidence(c) and could_replace(c)]
    if not rivals:
        return None
    contest = _Contest(value, holders, fit)
    stated = {key: each for each, near in context.mentions if near >= FAMILY for key in each.keys}
    rated = [
        (contest.lead(cell), not stated.keys().isdisjoint(cell.fact.value.gives), cell, wrong)
        for cell in rivals
        if (wrong := contest.won_by(cell))
    ]
    if not rated:
        return None
    _, _, cell, wrong = max(rated, key=lambda each: each[:2])
    source = None if contest.holder.is_argument else contest.holder.fact
    return Rival(
        cell.fact, source, wrong, next(filter(None, map(stated.get, cell.fact.value.gives)), None)
    )


class _Contest:
    def __init__(self, value: Value, holders: list[Cell], fit: Fit) -> None:
        self._value, self._holders, self._fit = value, holders, fit
        self._best = max(fit.of_record(cell.record) for cell in holders)
        self._likely = [
            cell for cell in holders if fit.of_record(cell.record) >= self._best - _SLACK
        ]
        self.holder = max(self._likely, key=fit.of_label)
        self._named = fit.of_label(self.holder)
        self._around = {outer for cell in holders for outer in cell.record.around}
        self._beside = [pair for pair in fit.mentions if pair[1] >= fit.reach]

    def lead(self, rival: Cell) -> float:
        return round(self._fit.of_record(rival.record) + self._fit.of_label(rival), 3)

    def won_by(self, rival: Cell) -> Wrong | None:
        label = self._fit.of_label(rival)
        if label < self._named - _SLACK or not self._is_comparable(rival):
            return None
        gain = self._fit.of_record(rival.record) - self._best
        as_good = gain >= -_SLACK / 2
        # In a sentence, what a value is may be said anywhere.
        in_fields = not any(cell.record.is_prose for cell in (rival, *self._likely))
        if as_good and in_fields and label >= self._named + _LABEL_MARGIN:
            return "field" if self._fit.names(rival) or self._is_no_money(rival) else None
        if self._is_the_total(rival):
            return "field"
        if not self._could_be_meant(rival):
            return None
        if all(map(self._fit.goes_unnamed, self._holders)):
            is_birthday = all(BIRTH in cell.label for cell in self._holders)
            is_named = self._fit.names(rival) and self._fit.of_record(rival.record) >= 1
            if is_named or self._is_own(rival) or (is_birthday and as_good):
                return "field"
        # What holds of a part is often said of the whole.
        if gain < _MARGIN or rival.record in self._around:
            return None
        reasons = self._pointing_to([rival], self._likely)
        against = self._pointing_to([self.holder], [rival])
        if not reasons or reasons[:1] < against[:1]:
            return None
        # The lines of a summary tell of many sums, so one of them says little about the next.
        is_other_sum = self._value.kind == "amount" and rival.column != self.holder.column
        in_summary = rival.order == self.holder.order and label <= self._named
        is_doubtful = is_other_sum and (in_summary or self._fit.names_another(rival))
        return None if is_doubtful and reasons[0] < SENTENCE else "record"

    def _is_comparable(self, rival: Cell) -> bool:
        if self._is_plain_number():
            return self._measures_the_same(rival) and not self._is_outdated(rival)
        # Two sentences tell of the same kind of thing only if they lead up to it alike.
        if rival.record.is_prose and self.holder.record.is_prose:
            ours, theirs = (c.fact.label - c.record.marks.keys() for c in (self.holder, rival))
            return ours == theirs
        return not self._is_outdated(rival)

    def _is_the_total(self, rival: Cell) -> bool:
        """It is called the total, but is another field of a record that has one."""
        is_total = self._fit.says_only_total and rival.label == {"total"}
        return is_total and all(
            cell.record is rival.record and "total" not in cell.label for cell in self._holders
        )

    def _could_be_meant(self, rival: Cell) -> bool:
        if self._fit.says_total and "total" not in rival.label:
            return rival.column == self.holder.column
        return rival.column == self.holder.column or not self._fit.goes_unnamed(rival)

    def _is_own(self, rival: Cell) -> bool:
        """The sentence names the very record that the rival is a plain field of."""
        return not self._fit.goes_unnamed(rival) and any(
            rival.record.marks.get(key, 0) >= 1
            and all(key not in cell.record.marks for cell in self._holders)
            for mention, nearness in self._beside
            if nearness >= SENTENCE
            for key in mention.keys
        )

    def _pointing_to(self, these: list[Cell], those: list[Cell]) -> list[float]:
        """How near each mention stands that fits these cells and not those, nearest first."""
        found = (
            nearness
            for mention, nearness in self._beside
            if any(self._sets_apart(cell, those, mention) for cell in these)
        )
        return sorted(found, reverse=True)

    def _sets_apart(self, cell: Cell, others: list[Cell], mention: Mention) -> bool:
        if not set(mention.keys).isdisjoint(cell.fact.value.gives):  # It is that very value.
            return False
        strength = self._fit.strength(cell.record, mention)
        if not strength or any(
            2 * self._fit.strength(c.record, mention) > strength for c in others
        ):
            return False
        is_a_name = mention.value is None and not mention.is_end
        if is_a_name and any(c.record.speaks_of(mention.keys[0]) for c in others):
            return False
        if strength >= _TELLING:
            return True
        # A status or a colour counts where the others have another in that very field.
        column = column_of(cell.record, mention) or cell.record.inner_columns.get(mention.keys[0])
        return mention.value is None and all(
            each.record.has_column(column) or each.record.is_bare() or self._fit.is_label(mention)
            for each in others
        )

    def _is_no_money(self, rival: Cell) -> bool:
        return self._value.kind == "amount" and rival.is_money and not self.holder.is_money

    def _is_plain_number(self) -> bool:
        is_name = any(map(_is_name, self._holders)) and is_identifier(self._value)
        return self._value.kind in ("number", "percentage") and not is_name

    def _measures_the_same(self, rival: Cell) -> bool:
        """A plain number may be anything, so only fields that hold nothing else are compared."""
        if not all(cell.is_whole for cell in (rival, *self._holders)):
            return False
        own = label_of([rival.column]) - GENERIC
        if own and (self._fit.says(own) or (rival.fact.units and self._fit.names(rival))):
            return True
        # A small number may be a count that only happens to be in that column.
        is_telling = (
            self._value.kind == "percentage" or len(self._value.text) > 1 or bool(rival.fact.units)
        )
        return is_telling and all(cell.column == rival.column for cell in self._holders)

    def _is_outdated(self, rival: Cell) -> bool:
        """The agent has since set that field to the stated value."""
        return not is_identifier(self._value) and any(
            cell.is_change and cell.column == rival.column and cell.order > rival.order
            for cell in self._holders
        )


def _stands_alone(cell: Cell, value: Value, fit: Fit) -> bool:
    """In prose, a value belongs to a thing only if its sentence names that thing."""
    if not cell.record.is_prose:
        return False
    if cell.fact.place.source.kind == "system":
        return value.kind != "date" or fit.shares_a_word(cell)
    if cell.fact.place.source.kind in ("user", "failure"):
        return not is_identifier(value)
    others = [key for key, each in cell.record.marks.items() if each >= 1]
    names = set(others) - set(cell.fact.value.gives)
    return not names or any(key in names for each, _ in fit.mentions for key in each.keys)


def _candidates(holders: list[Cell], fit: Fit, context: Context, all_: Records) -> Iterator[Cell]:
    homes = dict.fromkeys(cell.record for cell in holders)
    open_marks = [
        (mention, nearness)
        for mention, nearness in fit.mentions
        if all(fit.strength(record, mention) < _SLACK for record in homes)
    ]
    marked = (
        record
        for mention, _ in sorted(open_marks, key=lambda pair: -pair[1])[:_MOST_OPEN_MARKS]
        for key in mention.keys
        for record in all_.marked(key)
    )
    is_incidental = all(map(fit.goes_unnamed, holders))
    for record in dict.fromkeys([*homes, *marked]):
        for outer in record.lineage():
            yield from outer.cells[:_MOST_RIVALS]
        yield from record.inner_cells
        if record in homes and record.parent and is_incidental:
            yield from record.parent.inner_cells
    for term in sorted(context.label - GENERIC):
        if not any(term in cell.label for cell in holders):
            yield from all_.labelled(term)


def _is_name(cell: Cell) -> bool:
    return cell.fact.value.kind == "id" or names_a_thing(cell.column)


def _is_evidence(cell: Cell) -> bool:
    return not cell.is_argument and cell.fact.place.source.was_consulted


def _replacing(value: Value, holders: list[Cell]) -> Callable[[Cell], bool]:
    """Tells whether a cell holds the sort of thing that could stand in the value's place."""
    if value.kind == "amount":
        peers = [each for each in holders if not each.is_money]

        def is_a_sum(cell: Cell) -> bool:
            is_its_peer = any(it.record is cell.record or it.column == cell.column for it in peers)
            is_money = cell.is_money or (is_its_peer and not _is_name(cell))
            return is_money and cell.fact.value.number is not None

        return is_a_sum
    if value.kind == "id" or (is_identifier(value) and any(map(_is_name, holders))):
        forms = {form_of(each.fact.value) for each in holders}
        # Rooms B12 and C7 are alike, though their lengths differ.
        columns = {each.column for each in holders if len(value.text) <= _SHORT_ID} - {"id"}
        return lambda cell: (
            form_of(cell.fact.value) in forms
            or (cell.column in columns and cell.fact.value.kind == value.kind and cell.is_whole)
        )
    if value.kind in ("number", "percentage"):
        return lambda cell: cell.fact.value.kind in ("number", value.kind) and not _is_name(cell)
    return lambda cell: cell.fact.value.kind == value.kind
