"""The evidence as records, each known by its marks: the values and names that it holds."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice

from tracejury.scoring._faithfulness._binding._marks import (
    end_named,
    field_name,
    label_of,
    marks_of,
    names_in,
    weight,
)
from tracejury.scoring._faithfulness._facts import read_facts
from tracejury.scoring._faithfulness._labels import AMOUNT, field_label, names_a_thing
from tracejury.scoring._faithfulness._source import Fact, Place, Source
from tracejury.scoring._faithfulness._states import States
from tracejury.scoring._text._structure import Node
from tracejury.scoring._text._words import term_set

_KEPT = 48
"""Records kept under one mark. A mark that more of them hold tells none apart."""
_KIN = 4
"""How many levels of nesting a mark reaches up and down."""
_SHORT = 80
_LONGEST_UNIT = 6
_LONGEST_TEXT = 2000

Keys = tuple[str, ...]


@dataclass(slots=True, eq=False)
class Record:
    """An object with the objects nested in it, an element of a list, or a sentence."""

    parent: "Record | None"
    place: Place
    name: str = ""
    """Of the list that it is in."""
    is_prose: bool = False
    has_rows: bool = False
    """Records of several fields are nested in it."""
    cells: list["Cell"] = field(default_factory=list)
    marks: dict[str, float] = field(default_factory=dict)
    """Each with how well it identifies a thing."""
    column_of: dict[str, str] = field(default_factory=dict)
    """The field that each mark stands in."""
    columns: set[str] = field(default_factory=set)
    inner_cells: list["Cell"] = field(default_factory=list)
    inner_marks: dict[str, float] = field(default_factory=dict)
    inner_columns: dict[str, str] = field(default_factory=dict)
    around: tuple["Record", ...] = field(init=False)
    """The records that it is nested in, innermost first."""

    def __post_init__(self) -> None:
        self.around = self.parent.lineage()[: _KIN - 1] if self.parent else ()

    def lineage(self) -> tuple["Record", ...]:
        return self, *self.around

    def has_column(self, column: str | None) -> bool:
        inside = set(islice(self.inner_columns.values(), _KEPT))
        return any(column in outer.columns for outer in self.lineage()) or column in inside

    def is_bare(self) -> bool:
        """It says nothing of its value, as an element in a list of ids does not."""
        return self.is_prose or len(self.columns) <= 1

    def speaks_of(self, name: str) -> bool:
        """Whether the name is in its running text, or in an address, which are not taken apart."""
        record = self.parent if self.is_prose and self.parent and self.place.node else self
        return not record.has_rows and term_set(name) <= _terms_at(record.place)


@dataclass(slots=True, eq=False)
class Cell:
    fact: Fact
    record: Record
    label: frozenset[str]
    """From the keys that lead to it."""
    topic: frozenset[str]
    """From the name of the list that its record is in."""
    column: str
    order: int
    """Of its source in the run."""
    is_money: bool
    is_argument: bool
    is_change: bool
    """It is an argument of a call that changed something."""

    @property
    def is_whole(self) -> bool:
        """Its field holds little else than the value and a unit."""
        node = self.fact.place.node
        extra = node.end - node.start - len(self.fact.value.text) if node else 0
        return not self.fact.in_prose and extra <= _LONGEST_UNIT


class Records:
    def __init__(self) -> None:
        self._unread: list[tuple[Source, Sequence[Fact], str]] = []
        self._order = 0
        self._by_mark: dict[str, list[Record]] = defaultdict(list)
        self._by_value: dict[str, list[Cell]] = defaultdict(list)
        self._by_label: dict[str, list[Cell]] = defaultdict(list)
        self._common: set[str] = set()

    def add(self, source: Source, facts: Sequence[Fact], arguments: str) -> None:
        """A result is about what its call asked for, so the arguments belong to its top record."""
        self._unread.append((source, facts, arguments))

    def catch_up(self) -> None:
        """Sources are read only once a claim needs them."""
        for source, facts, arguments in self._unread:
            self._order += 1
            top = Record(None, Place(source, 0, len(source.text)))
            self._read(source, facts, top)
            if arguments:
                call = Source(arguments, "result")
                given = [each for each in read_facts(call, States()) if not each.in_prose]
                self._read(call, given, top)
        self._unread.clear()

    def knows(self, mark: str) -> bool:
        return mark in self._by_mark

    def marked(self, mark: str) -> Sequence[Record]:
        return () if mark in self._common else self._by_mark.get(mark, ())

    def holding(self, keys: Iterable[str]) -> list[Cell]:
        return [cell for key in keys for cell in self._by_value.get(key, ())[-_KEPT:]]

    def labelled(self, term: str) -> Sequence[Cell]:
        return self._by_label.get(term, ())[-_KEPT:]

    def _read(self, source: Source, facts: Sequence[Fact], top: Record) -> None:
        homes = self._homes(source, top)
        is_argument = source is not top.place.source
        is_change = is_argument and top.place.source.acted
        sentences: dict[int, Record] = {}
        for fact in facts:
            record, keys = homes.get(fact.place.node, homes[None])
            if fact.in_prose:
                if fact.place.start not in sentences:
                    sentences[fact.place.start] = self._sentence(fact.place, record)
                record = sentences[fact.place.start]
            listed = 1 if record.parent and len(keys) > 1 and keys[0] == record.name else 0
            label = label_of(fact.label) if fact.in_prose else _label(keys[listed:])
            is_money = fact.value.kind == "amount" or _names_money(keys)
            column = "".join(keys[-1:])
            self._file(
                Cell(
                    fact,
                    record,
                    label,
                    _label(keys[:listed]),
                    column,
                    self._order,
                    is_money,
                    is_argument,
                    is_change,
                )
            )

    def _homes(self, source: Source, top: Record) -> dict[Node | None, tuple[Record, Keys]]:
        """Each node's record, and the keys that lead from there to it."""
        homes: dict[Node | None, tuple[Record, Keys]] = {None: (top, ())}
        lists = set(filter(_lists_records, source.nodes))
        for node in source.nodes:
            record, keys = homes[node.parent]
            if node.parent and node.parent in lists:
                record.has_rows |= bool(node.children)
                record = Record(record, Place(source, node.start, node.end), node.parent.key)
                keys = (node.parent.key,)
                self._mark(record, *field_name(node.key if node.key != node.parent.key else ""))
            elif node.parent:
                keys = (*keys[-2:], node.key)
            homes[node] = record, keys
            if not node.children and node.end - node.start <= _SHORT:
                for mark, strength in marks_of(source.text[node.start : node.end]):
                    self._mark(record, mark, strength, node.key)
                record.columns.add(node.key)
        return homes

    def _sentence(self, place: Place, parent: Record) -> Record:
        record = Record(parent, place, is_prose=True)
        for name in names_in(place.source.text[place.start : place.end]):
            self._mark(record, name, 1)
        return record

    def _file(self, cell: Cell) -> None:
        value = cell.fact.value
        cell.record.cells.append(cell)
        for outer in cell.record.around:
            if len(outer.inner_cells) < 4 * _KEPT:
                outer.inner_cells.append(cell)
        for key in value.gives:
            self._by_value[key].append(cell)
            self._mark(cell.record, key, weight(value, key), cell.column)
        for term in cell.label:
            self._by_label[term].append(cell)

    def _mark(self, record: Record, mark: str, strength: float, column: str = "") -> None:
        if not strength:
            return
        end = None if record.is_prose else end_named(column)
        for each in (mark, f"{end}:{mark}") if end else (mark,):
            if each in record.marks:
                continue
            record.marks[each], record.column_of[each] = strength, column
            for outer in record.around:
                outer.inner_marks[each], outer.inner_columns[each] = strength, column
            if len(self._by_mark[each]) < _KEPT:
                self._by_mark[each].append(record)
            else:
                self._common.add(each)


def _terms_at(place: Place) -> frozenset[str]:
    return _terms(place.source.text[place.start : min(place.end, place.start + _LONGEST_TEXT)])


_terms = lru_cache(maxsize=256)(term_set)


def _lists_records(node: Node) -> bool:
    """An array, or an object whose keys are years or the like, or name objects of one kind."""
    rows = node.children
    if len(rows) > 1 and all(row.key[:1].isdigit() for row in (rows[0], rows[-1])):
        return True
    if node.kind == "array" or len(rows) < 2 or any(row.kind != "object" for row in rows):
        return node.kind == "array"
    first, last = ({cell.key for cell in row.children} for row in (rows[0], rows[-1]))
    return not first.isdisjoint(last)


@lru_cache(maxsize=4096)
def _names_money(keys: Keys) -> bool:
    """As `price` does, and each key under `prices`."""
    named = any(AMOUNT in field_label(key) for key in keys[-2:])
    return named and not names_a_thing(keys[-1])


@lru_cache(maxsize=4096)
def _label(keys: Keys) -> frozenset[str]:
    return label_of(keys)
