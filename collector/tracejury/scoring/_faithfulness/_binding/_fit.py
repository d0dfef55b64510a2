"""How well a cell of the evidence fits the words around a stated value."""

from tracejury.scoring._faithfulness._binding._marks import label_of
from tracejury.scoring._faithfulness._binding._outline import (
    CLAUSE,
    FAMILY,
    SENTENCE,
    Context,
    Mention,
)
from tracejury.scoring._faithfulness._binding._records import Cell, Record
from tracejury.scoring._text._values import Value, alike, is_identifier

GENERIC = label_of(["amount total price cost sum date time day value code current new"])
"""Labels that fit a value of the right kind anywhere."""
_OF_A_BILL = label_of(["order invoice bill grand comes due"])
_INCIDENTAL = label_of(["birth created modified timestamp"])
_OUTER, _INNER = 0.9, 0.7
"""What a mark counts for when it is in a record around this one, or in one inside it."""


class Fit:
    def __init__(self, value: Value, context: Context) -> None:
        nearest: dict[tuple[str, ...], tuple[Mention, float]] = {}
        for mention, nearness in sorted(context.mentions, key=lambda pair: pair[1]):
            if not _is_listed_with(value, mention):
                nearest[mention.keys] = mention, nearness
        self.mentions = list(nearest.values())
        is_listed = any(
            (nearness == SENTENCE and mention.value and mention.value.kind == value.kind)
            or (
                nearness > SENTENCE
                and mention.keys != value.needs
                and _is_listed_with(value, mention)
            )
            for mention, nearness in context.mentions
        )
        self.reach = CLAUSE if is_listed else FAMILY
        """How near a mention must stand to be surely about this value."""
        self.says_total = "total" in context.label
        self.says_only_total = self.says_total and context.label <= GENERIC | _OF_A_BILL
        self._value = value
        self._context = context
        # A total is often told beside one of its parts. A part's date is rarely the whole's.
        self._inner = _INNER / 2 if value.kind in ("date", "time") else _INNER
        self._kinds = [each.keys[0] for each, _ in self.mentions if self.is_label(each)]
        self._of_record: dict[Record, float] = {}

    def strength(self, record: Record, mention: Mention) -> float:
        """How far the mention points to the record."""
        if found := _holder_of(record, mention):
            holder, key = found
            return holder.marks[key] * (1 if holder is record else _OUTER)
        inner = (record.inner_marks.get(key, 0) for key in mention.keys)
        return self._inner * max(inner)

    def of_record(self, record: Record) -> float:
        if record not in self._of_record:
            marks = (near * self.strength(record, each) for each, near in self.mentions)
            self._of_record[record] = sum(marks)
        return self._of_record[record]

    def of_label(self, cell: Cell) -> float:
        said = cell.label & self._context.label
        fit = len(said - GENERIC) + 0.2 * len(said & GENERIC)
        fit += 0.3 * len(((cell.label | cell.topic) & self._context.heading) - said - GENERIC)
        fit += 0.3 * len((cell.topic & self._context.label) - said - GENERIC)
        fit += 0.7 * self._is_of_the_kind(cell)
        if self._value.kind == "amount" and not cell.is_money:
            fit -= 1
        return fit

    def names(self, cell: Cell) -> bool:
        """Whether the words before the value name the cell's field or kind."""
        return bool((cell.label & self._context.label) - GENERIC) or self._is_of_the_kind(cell)

    def names_another(self, cell: Cell) -> bool:
        """Whether the value is called something, such as a refund, that the cell is not."""
        return bool(self._context.label - GENERIC) and not self.names(cell)

    def says(self, label: frozenset[str]) -> bool:
        return label <= self._context.label

    def is_label(self, mention: Mention) -> bool:
        """As "gift card" is in "Gift card: $20"."""
        is_a_word = self._value.kind == "amount" and mention.value is None
        return is_a_word and label_of(mention.keys) == self._context.label - GENERIC

    def _is_of_the_kind(self, cell: Cell) -> bool:
        return any(each in cell.record.marks for each in self._kinds)

    def shares_a_word(self, cell: Cell) -> bool:
        said = label_of([cell.fact.place.quote().quote])
        return bool((said & self._context.label) - GENERIC)

    def goes_unnamed(self, cell: Cell) -> bool:
        """Whether it is a birthday, or when a record was made, and nothing speaks of that."""
        if self._value.kind not in ("date", "time"):
            return False
        if cell.record.is_prose:
            return cell.fact.place.source.kind == "system"
        return bool((cell.label & _INCIDENTAL) - self._context.label - self._context.heading)


def column_of(record: Record, mention: Mention) -> str | None:
    """The field in which the record, or one around it, holds what is mentioned."""
    found = _holder_of(record, mention)
    return found[0].column_of[found[1]] if found else None


def _holder_of(record: Record, mention: Mention) -> tuple[Record, str] | None:
    for outer in record.lineage():
        for key in mention.keys:
            # A leg of a journey has an origin of its own, which hides that of the whole.
            if key in outer.marks and (
                outer is record or outer.column_of[key] not in record.columns
            ):
                return outer, key
    return None


def _is_listed_with(value: Value, mention: Mention) -> bool:
    """Another of its own kind stands beside it in a list, and does not describe it."""
    other = mention.value
    if other is None or other.kind != value.kind:
        return False
    names = is_identifier(value) or value.kind == "email"
    return other.needs == value.needs or (names and alike(value, other))
