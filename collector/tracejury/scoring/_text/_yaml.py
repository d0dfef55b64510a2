"""YAML as the same tree as JSON."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from tracejury.scoring._text._memo import per_text
from tracejury.scoring._text._structure import Node

_OPENING = re.compile(r"\s*(?:---\s+)?(?:- )?[a-z_][\w.-]{0,60}:(?: [^\n]*|\r?)\n")
_MASK = re.compile(r"\[(secret:\w{1,64}:\w{1,64})\]")
_DEEPEST = 32
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def parse_yaml(text: str) -> list[Node] | None:
    """None unless the text is plainly YAML: much prose is valid YAML by accident."""
    if not _OPENING.match(text):
        return None
    try:
        # A mask stands for a plain value, though its brackets would make it a list.
        return _tree(_MASK.sub(r"(\1)", text))
    except (yaml.YAMLError, UnicodeError):
        return None


@per_text
def shared_parse_yaml(text: str) -> list[Node] | None:
    """On the terms of `shared_parse`."""
    return parse_yaml(text)


def _tree(text: str) -> list[Node] | None:
    nodes: list[Node] = []
    holders: list[Node] = []
    key: Any = None
    reached = 0
    events: Iterator[Any] = yaml.parse(text, _LOADER)
    for event in events:
        start, end = event.start_mark.index, event.end_mark.index
        # What YAML would drop as a comment, an alias or a tag may be a value, as in "order: #12".
        dropped = "#" in text[reached:start] or getattr(event, "anchor", None)
        if dropped or getattr(event, "tag", None) or len(holders) > _DEEPEST:
            return None
        reached = max(reached, end)
        parent = holders[-1] if holders else None
        is_scalar = isinstance(event, yaml.ScalarEvent)
        if isinstance(event, yaml.CollectionEndEvent):
            closed = holders.pop()
            closed.end = closed.children[-1].end if closed.children else end
        elif parent and parent.kind == "object" and key is None:
            if not is_scalar:
                return None
            key = event
        elif is_scalar or isinstance(event, yaml.CollectionStartEvent):
            name = key.value[:200] if key else parent.key if parent else ""
            node = Node("string", name, parent, start, end, (key or event).start_mark.index)
            nodes.append(node)
            if parent:
                parent.children.append(node)
            if not is_scalar:
                node.kind = "object" if isinstance(event, yaml.MappingStartEvent) else "array"
                holders.append(node)
            elif event.style in ("'", '"'):
                node.start, node.end = start + 1, end - 1
            else:
                node.kind = "literal"
            key = None
    return nodes or None
