"""JSON or a Python repr as a tree whose every node knows where it stands in the text."""

import re
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from tracejury.scoring._text._memo import per_text

Kind = Literal["object", "array", "string", "literal"]


@dataclass(slots=True, eq=False)
class Node:
    kind: Kind
    key: str
    """Its name in its object; an element has the name of its array."""
    parent: "Node | None"
    start: int
    """Of a string: inside the quotes."""
    end: int
    key_start: int
    children: list["Node"] = field(default_factory=list)


_TOKEN = re.compile(
    r"""[\s,\ufeff]*+(?:(?P<open>[\[{(])|(?P<close>[\]})])
    |(?P<quoted>"(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+')(?P<key>\s*:)?
    |(?P<literal>-?\d[\d.eE+-]*|[tT]rue|[fF]alse|null|None|[A-Za-z][\w.]{0,40}\([^()]{0,80}\))|\Z)""",
    re.VERBOSE,
)
_KINDS: dict[str, Kind] = {
    "quoted": "string",
    "literal": "literal",
    "{": "object",
    "[": "array",
    "(": "array",
}
# The last two are how YAML folds a long string; a JSON string holds no bare line break.
_ESCAPE = re.compile(
    r"""\\(?:u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|["'\\/bfnrt])|\\\r?\n *(?:\\(?= ))?|\r?\n\s*"""
)
_CONTROLS = dict(zip("bfnrt", "\b\f\n\r\t", strict=True))


def parse(text: str) -> list[Node] | None:
    """Every node, parents before their children; None if the text is no object or array."""
    nodes: list[Node] = []
    parent: Node | None = None
    key: tuple[str, int] | None = None
    position = 0
    while (token := _TOKEN.match(text, position)) and (group := token.lastgroup):
        position = token.end()
        if group == "key":
            key = token["quoted"][1:-1][:200], token.start("quoted")
        elif parent is None and group != "open":
            return None
        elif parent and group == "close":
            parent.end, parent = position, parent.parent
        else:
            start, end = token.start(group), position
            if group == "quoted":
                start, end = start + 1, end - 1
            name, key_start = key or (parent.key if parent else "", start)
            node = Node(
                _KINDS.get(group) or _KINDS[text[start]], name, parent, start, end, key_start
            )
            nodes.append(node)
            if parent:
                parent.children.append(node)
            parent, key = node if group == "open" else parent, None
    return nodes if token and nodes and parent is None else None


@per_text
def shared_parse(text: str) -> list[Node] | None:
    """For those who neither change a node nor tell two texts apart by their nodes."""
    return parse(text)


def unescape(raw: str) -> tuple[str, Callable[[int], int]]:
    """The text of a string, and a function from offsets in it to offsets in `raw`."""
    if "\\" not in raw and "\n" not in raw:
        return raw, int
    places: list[int] = []
    saved = [0]

    def meaning(escape: re.Match[str]) -> str:
        meant = _meaning(escape[0])
        places.append(escape.start() - saved[-1] + len(meant) - 1)
        saved.append(saved[-1] + len(escape[0]) - len(meant))
        return meant

    return _ESCAPE.sub(meaning, raw), lambda offset: offset + saved[bisect_left(places, offset)]


def _meaning(escape: str) -> str:
    if escape[0] != "\\":
        return " " if escape.count("\n") == 1 else "\n"
    if escape[1] in "ux":
        return chr(int(escape.lstrip("\\ux"), 16))
    return "" if escape[1] in "\r\n" else _CONTROLS.get(escape[1], escape[1])
