"""JSON or a Python repr as a tree whose every node knows where it stands in the text."""

import re
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal


@dataclass(slots=True, eq=False)
class Node:
    kind: Literal["object", "array", "string", "literal"]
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
# The last two are how YAML folds a long string; a JSON string holds no bare line break.
_ESCAPE = re.compile(
    r"""\\(?:u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|["'\\/bfnrt])|\\\r?\n *(?:\\(?= ))?|\r?\n\s*"""
)
_CONTROLS = dict(zip("bfnrt", "\b\f\n\r\t", strict=True))


def parse(text: str) -> list[Node] | None:
    """Every node, parents before their children; None if the text is no object or array."""
    nodes: list[Node] = []
    parent: Node | None = None
    key: re.Match[str] | None = None
    position = 0
    while (token := _TOKEN.match(text, position)) and token.lastgroup:
        position = token.end()
        if token["key"]:
            key = token
        elif parent is None and not token["open"]:
            return None
        elif parent and token["close"]:
            parent.end, parent = position, parent.parent
        else:
            nodes.append(_node(token, key, parent))
            parent, key = nodes[-1] if token["open"] else parent, None
    return nodes if token and nodes and parent is None else None


def _node(token: re.Match[str], key: re.Match[str] | None, parent: Node | None) -> Node:
    start, end = token.span(token.lastgroup or 0)
    if token["quoted"]:
        start, end = start + 1, end - 1
    name = key["quoted"][1:-1][:200] if key else parent.key if parent else ""
    node = Node("string", name, parent, start, end, key.start("quoted") if key else start)
    if token["open"]:
        node.kind = "object" if token["open"] == "{" else "array"
    elif token["literal"]:
        node.kind = "literal"
    if parent:
        parent.children.append(node)
    return node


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
