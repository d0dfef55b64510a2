"""Reads a source, as structure where it has one, into the facts that it states."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import lru_cache

from tracejury.scoring._faithfulness._labels import AMOUNT, field_label, names_a_thing, prose_label
from tracejury.scoring._faithfulness._source import Fact, Place, Source
from tracejury.scoring._faithfulness._states import States
from tracejury.scoring._text._dates import spell_timestamp
from tracejury.scoring._text._languages import CURRENCIES
from tracejury.scoring._text._sentences import sentences
from tracejury.scoring._text._structure import Node, parse, shared_parse, unescape
from tracejury.scoring._text._tables import parse_table
from tracejury.scoring._text._units import Unit, unit_after, unit_named, units_of_field
from tracejury.scoring._text._values import Value, find_values, plain
from tracejury.scoring._text._words import NEGATION, term_set, words
from tracejury.scoring._text._yaml import parse_yaml, shared_parse_yaml

_SHORT = 80
_CONTEXT = 60
_BESIDE = 8
_EMPTY = ("false", "False", "null", "None", "")
_FILLED_LINE = re.compile(r"^(?![-|: +=]*\r?$).", re.MULTILINE)
_UNIT_FIELDS = ("unit", "units")
_EXPONENT = re.compile(r"-?\d{1,20}(?:\.\d{1,20})?[eE][+-]?\d\d?")


def read_facts(source: Source, states: States, *, is_repeat: bool = False) -> Iterator[Fact]:
    """On the way it fills in the source's tree and terms, and tells `states` what it reads.

    Records are told apart by their nodes, so the repeat of an earlier text needs a tree of its own.
    """
    as_json, as_yaml = (parse, parse_yaml) if is_repeat else (shared_parse, shared_parse_yaml)
    source.add_sentence(source.tool)
    nodes = as_json(source.text) or (as_yaml(source.text) if source.tool else None)
    if not nodes:
        source.rows = len(_FILLED_LINE.findall(source.text))
        nodes = parse_table(source.text) if source.was_consulted else None
        source.is_table = bool(nodes)
    for fact in _structure(source, states, nodes) if nodes else _prose(source, states, source.text):
        yield fact
        yield from (fact._replace(value=moment, units=()) for moment in _as_timestamp(fact))


def _prose(source: Source, states: States, raw: str, node: Node | None = None) -> Iterable[Fact]:
    text, in_raw = unescape(raw) if node else (raw, int)
    base = node.start if node else 0

    def place(start: int, end: int) -> Place:
        return Place(source, base + in_raw(start), base + in_raw(end), node)

    for start, end in sentences(text):
        sentence, whole = text[start:end], place(start, end)
        source.add_sentence(sentence)
        states.add_sentence(sentence, whole)
        for value in find_values(sentence):
            label = prose_label(value, sentence) or field_label(source.tool)
            first, last = max(0, value.start - _CONTEXT), value.end + _CONTEXT
            near = place(start + first, min(end, start + last))
            quoted = whole if len(sentence) <= 3 * _CONTEXT else near
            yield Fact(value, quoted, label, _units(value, sentence, None), in_prose=True)


def _structure(source: Source, states: States, nodes: list[Node]) -> Iterable[Fact]:
    source.root, source.nodes = nodes[0], nodes
    for record in nodes:
        found: set[str] = set()
        if source.is_table and record.kind == "array":
            heading = Node(
                "literal", "", None, record.start, record.children[0].start, record.start
            )
            yield from _prose(source, states, source.text[heading.start : heading.end], heading)
        for node in record.children:
            source.add_terms(field_label(node.key))
            if record.kind == "object" and not source.is_table and not _is_plain_name(node.key):
                name = Place(source, node.key_start, node.key_start + len(node.key) + 2, node)
                yield from (Fact(each, name, frozenset()) for each in find_values(node.key))
            if node.kind in ("string", "literal"):
                yield from _field(source, states, node, found)
        source.add_terms(found)


def _field(source: Source, states: States, node: Node, found: set[str]) -> Iterable[Fact]:
    raw = source.text[node.start : node.end]
    if raw in _EMPTY:
        return
    label = field_label(node.key)
    found |= label
    is_line = source.is_table and node.parent is source.root
    if is_line or len(raw) > _SHORT or raw.count(" ") > 3:
        yield from _prose(source, states, raw, node)
        return
    quoted = node.kind == "string"
    start = node.key_start - (quoted and node.key_start == node.start)
    place = Place(source, start, node.end + quoted, node)
    text = plain(Decimal(raw)) if not quoted and _EXPONENT.fullmatch(raw) else unescape(raw)[0]
    said, values = _read_field(node.key, text)
    found |= said
    states.add_field(node.key, text, place)
    currency = _currency_of(node, source.text) if values and AMOUNT in label else None
    for read in values:
        value = _in_currency(read, currency) if currency and read.kind == "number" else read
        named = label | {AMOUNT} if value.kind == "amount" else label
        yield Fact(value, place, named, _units(value, text, place))


@lru_cache(maxsize=4096)
def _read_field(key: str, text: str) -> tuple[frozenset[str], tuple[Value, ...]]:
    """The terms that a short field affirms, and its values. A table repeats many of its cells."""
    silent = text in ("true", "True") or NEGATION.search(text.replace("_", " "))
    values = tuple(_as_field(value, key) for value in find_values(text))
    return frozenset() if silent else term_set(text), values


@lru_cache(maxsize=4096)
def _is_plain_name(key: str) -> bool:
    return not any(find_values(key))


def _currency_of(field: Node, text: str) -> str | None:
    """From the end of its name, as in `price_eur`, or from a field beside it."""
    beside = field.parent.children[:_BESIDE] if field.parent else []
    given = [
        text[n.start : n.end] for n in beside if n.key.lower() == "currency" and not n.children
    ]
    named = (CURRENCIES.after(each, 0) for each in (*words(field.key)[-1:], *given))
    return next((each[0] for each in named if each), None)


def _in_currency(value: Value, currency: str) -> Value:
    gives = (key.replace("bare:", f"{currency}:") for key in value.gives)
    return value._replace(gives=tuple(gives))


def _units(value: Value, text: str, field: Place | None) -> tuple[Unit, ...]:
    """From the word after a number, or else the name of its field, or else a field beside it."""
    if value.kind != "number":
        return ()
    if value.text != text or not text[-1].isdigit():
        found = unit_after(value, text)
        return found[:1] if found else ()
    if field is None or field.node is None or field.node.parent is None:
        return ()
    for node in field.node.parent.children[:_BESIDE]:
        if node.key in _UNIT_FIELDS and node.end - node.start < _SHORT:
            unit = unit_named(field.source.text[node.start : node.end].lower().lstrip("°"))
            return (unit,) if unit else units_of_field(field.node.key)
    return units_of_field(field.node.key)


def _as_timestamp(fact: Fact) -> Iterable[Value]:
    node = fact.place.node
    spelt = spell_timestamp(fact.value.text)
    return find_values(spelt) if spelt and not (node and names_a_thing(node.key)) else ()


def _as_field(value: Value, key: str) -> Value:
    """What the field's name adds to the meaning of a plain number."""
    if value.kind != "number" or value.number is None:
        return value
    if names_a_thing(key):
        return value._replace(gives=tuple(k for k in value.gives if not k.startswith("bare:")))
    if "cent" in field_label(key):
        number = value.number / 100
        return value._replace(number=number, gives=(*value.gives, f"bare:{plain(number)}"))
    return value
