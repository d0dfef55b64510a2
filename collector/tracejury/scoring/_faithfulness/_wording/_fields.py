"""The short fields of records, which record a claim speaks of, and whether a field still holds."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from tracejury.scoring._faithfulness._source import Place, Source
from tracejury.scoring._text._memo import per_text
from tracejury.scoring._text._structure import Node
from tracejury.scoring._text._tokens import Token, folded_words

_KEPT = 16
_DEEPEST = 4
_LONGEST_NAME = 6
_OPENING = 3
_NAMING = {"id", "name", "title", "number", "code", "sku", "subject", "reference", "filename"}
_CODE = re.compile(r"(?=.*\d)(?=.*[A-Za-z])#?[\w-]{3,40}")
_FOR_EVER = 1 << 62


@dataclass(slots=True, eq=False)
class Field:
    key: str
    text: str
    place: Place
    holders: tuple[Node, ...]
    """The objects that it stands in, innermost first."""

    @property
    def says(self) -> str:
        return f"the evidence gives {self.key} as {self.text}"


class Records:
    def __init__(self) -> None:
        self.hearsay: set[str] = set()
        """Words of the evidence outside its fields, where a claim may have found its grounds."""
        self._by_name: dict[str, deque[tuple[Source, Node]]] = defaultdict(
            lambda: deque(maxlen=_KEPT)
        )
        self._openings: set[str] = set()
        """Of the names."""
        self._within: dict[tuple[Node, str], list[Field]] = defaultdict(list)
        self._by_key: dict[str, dict[str, Field]] = defaultdict(dict)
        self._named: set[Node] = set()
        self._order: dict[Source, int] = {}
        self._last_change: dict[str | None, int] = {}
        self._last_read = -1
        self._wished: dict[str, int] = {}

    def arrive(self, source: Source) -> None:
        self._order[source] = len(self._order)

    def note_change(self, *, is_known: bool) -> None:
        """Of a tool such as a shell, a later call is taken to change what an earlier one showed."""
        latest = next(reversed(self._order))
        self._last_change[None if is_known else latest.tool] = self._order[latest]

    def wish(self, words: Iterable[str], *, even_before: bool) -> None:
        """The user wants this: of the records read so far, or also of those still to be read."""
        since = _FOR_EVER if even_before else self._last_read
        self._wished |= {word: max(since, self._wished.get(word, -1)) for word in words}

    def add(self, field: Field) -> None:
        self._last_read = self._order[field.place.source]
        distinct = self._by_key[field.key]
        distinct.pop(field.text, None)
        distinct[field.text] = field
        if len(distinct) > _KEPT:
            del distinct[next(iter(distinct))]
        for holder in field.holders:
            self._within[holder, field.key].append(field)
        record = field.holders[0]
        if _is_naming(field.key) or _CODE.fullmatch(field.text):
            self._name(field.text, field.place.source, record)
        if record not in self._named and _CODE.fullmatch(record.key):
            self._name(record.key, field.place.source, record)

    def named_in(self, said: Sequence[Token]) -> list[Node]:
        """The records whose id or name is among these words."""
        found: dict[Node, None] = {}
        reached = 0
        may_name = any(token.word[:_OPENING] in self._openings for token in said)
        for first, last, name in phrases(said, _LONGEST_NAME) if may_name else ():
            # "Pro" names nothing inside "Pro Max".
            if first >= reached and (records := self._by_name.get(name)):
                # Under an id stands one record, as last seen. Several may share a name.
                latest = None if name.isalpha() else records[-1][0]
                found |= {node: None for source, node in records if latest in (None, source)}
                reached = last
        return list(found)[:_KEPT]

    def fields(self, key: str, records: Sequence[Node]) -> list[Field]:
        """Those that a claim about these records may mean; with no record named, any."""
        found = [each for node in records for each in self._within.get((node, key), ())[-_KEPT:]]
        if found:
            return found
        anywhere = list(self._by_key.get(key, {}).values())
        others = any(self._is_like(each, node) for each in anywhere for node in records)
        return [] if others else anywhere

    def is_stale(self, field: Field) -> bool:
        """Whether a call may have changed it since it was read."""
        source = field.place.source
        return any(
            self._order[source] < self._last_change.get(by, -1) for by in (None, source.tool)
        )

    def is_wished(self, words: Iterable[Token], field: Field) -> bool:
        """Whether the words may tell how the user wants the field to be, not how it is."""
        read = self._order[field.place.source]
        return any(self._wished.get(each.key, -1) >= read for each in words if each.weight)

    def is_hearsay(self, words: Iterable[Token]) -> bool:
        return all(each.key in self.hearsay for each in words if each.weight)

    def _is_like(self, field: Field, record: Node) -> bool:
        """Whether the field belongs to another record of the same sort."""
        return any(each in self._named and each.key == record.key for each in field.holders)

    def _name(self, text: str, source: Source, record: Node) -> None:
        # A number of one or two digits in a claim is seldom an id.
        if len(name := spelling(text)) > 2 or not name.isdigit():
            self._by_name[name].append((source, record))
            self._openings.update(name[:size] for size in range(_OPENING + 1))
        self._named.add(record)


def holders_of(node: Node) -> tuple[Node, ...]:
    """The object itself and the nearest ones around it."""
    found: list[Node] = []
    holder: Node | None = node
    for _ in range(2 * _DEEPEST):
        if holder:
            found += [holder] if holder.kind == "object" else []
            holder = holder.parent
    return tuple(found[:_DEEPEST]) or (node,)


def phrases(said: Sequence[Token], longest: int) -> Iterator[tuple[int, int, str]]:
    """Each run of words, joined as `spelling` joins them; from the left, the longest first."""
    words = [token.word for token in said]
    for first in range(len(words)):
        for last in range(min(len(words), first + longest), first, -1):
            yield first, last, "".join(words[first:last])


@per_text
def spelling(text: str) -> str:
    """One for "In Transit", `in_transit` and "in-transit"."""
    return "".join(folded_words(text))


@lru_cache(maxsize=4096)
def _is_naming(key: str) -> bool:
    return not _NAMING.isdisjoint(folded_words(key)[-1:])
