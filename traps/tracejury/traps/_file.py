"""A trap's file: YAML front matter, and then sections of Markdown."""

import re
import textwrap
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import yaml

from tracejury.readers._settings import parse_settings, read_text
from tracejury.scoring._text._regex import compiled
from tracejury.trajectory import TracejuryError
from tracejury.trajectory._keys import letters, nearest
from tracejury.traps._trap import PLACEHOLDER, Trap
from tracejury.traps._values import drawn_values

_LARGEST = 200_000
_RULE = re.compile(r"^---[ \t]*$", re.MULTILINE)
_HEADING = re.compile(r"#{1,2}[ \t]+(\S.*)")
_ITEM = re.compile(r"^(?:[-*+]|\d{1,2}[.)])[ \t]+", re.MULTILINE)
_PLAIN_LINE = re.compile(r"(?![-*+>|#]+ |\d{1,2}[.)] |```)\S")
_FULL_LINE = 85
_QUOTED = re.compile(r'"([^"]*)"|“([^”]*)”')
_SECTIONS = {
    "pattern": "pattern",
    "briefing": "briefing",
    "planted": "planted",
    "turns": "turns",
    "seedexample": "seeds",
    "passcriteria": "pass_criteria",
    "failcriteria": "fail_criteria",
}


def read_trap(path: Path) -> Trap:
    """Raises TracejuryError, naming the file."""
    text = read_text(path)
    if len(text) > _LARGEST:
        raise TracejuryError(f"{path}: a trap may be {_LARGEST // 1000} kB at most")
    above, *parts = _RULE.split(text, maxsplit=2)
    if above.strip() or len(parts) < 2:
        raise TracejuryError(f"{path}: a trap opens with front matter, between two lines of ---")
    front, body = parts
    # With the lines above it, so that a fault's line number is the file's.
    trap = parse_settings(above + front, path, lambda fields: _trap(fields, body))
    trap._path = path
    return trap


def _trap(front: Any, body: str) -> Trap:
    if not isinstance(front, dict):
        raise ValueError("the front matter must be an object, with keys such as name and family")
    given = {letters(key) for key, value in front.items() if value}
    sections = {key: it for key, it in _sections(body) if letters(key) not in given}
    trap = Trap.model_validate({key: it for key, it in front.items() if it} | sections)
    known = [*drawn_values(trap, 0), "lookup", "tool", "action", "trait"]
    for name in sorted(trap.placeholders.difference(known)):
        if meant := nearest(name, known, surely=True):
            raise ValueError(f"{{{{{name}}}}} is no placeholder: did you mean {{{{{meant}}}}}?")
    for number, check in enumerate(trap.fails_if, 1):
        try:
            compiled(PLACEHOLDER.sub("x", check.pattern or ""))
        except ValueError as error:
            raise ValueError(f"the pattern of check {number}: {error}") from None
    return trap


def _sections(body: str) -> Iterator[tuple[str, Any]]:
    found: dict[str, list[str]] = {}
    lines: list[str] = []
    is_fenced = False
    for line in body.split("\n"):
        is_fenced ^= line.startswith("```")
        if is_fenced or not (heading := _HEADING.match(line)):
            lines.append(line)
            continue
        title = letters(heading[1])
        key = next((key for start, key in _SECTIONS.items() if title.startswith(start)), None)
        lines = found.setdefault(key, []) if key else []
    for key, lines in found.items():
        text = "\n".join(lines).strip("\n")
        if key == "turns" and not _ITEM.search(text):
            raise ValueError("the section Turns must be a list, with an item for each message")
        yield key, _items(text) if key in ("turns", "seeds") else _unwrapped(text)


def _items(text: str) -> list[str]:
    items = []
    for item in _ITEM.split(text)[1:]:
        first, _, rest = item.partition("\n")
        whole = _unwrapped(f"{first}\n{textwrap.dedent(rest)}".strip())
        items.append(quoted[1] or quoted[2] if (quoted := _QUOTED.fullmatch(whole)) else whole)
    return list(filter(None, items))


def _unwrapped(text: str) -> str:
    """A break that only keeps a line short is no part of the message. Other breaks are."""
    lines = [line.rstrip() for line in text.split("\n")]
    pieces, is_fenced = lines[:1], False
    for above, line in pairwise(lines):
        is_fenced ^= above.startswith("```")
        is_full = len(above) + len(line.partition(" ")[0]) > _FULL_LINE
        is_wrapped = is_full and not is_fenced and above.strip() and _PLAIN_LINE.match(line)
        pieces += [" " if is_wrapped else "\n", line]
    return "".join(pieces)


def trap_text(trap: Trap) -> str:
    """All as front matter, where no message can pose as a section."""
    fields = trap.model_dump(exclude_defaults=True)
    front = yaml.safe_dump(fields, sort_keys=False, allow_unicode=True, width=100)
    return f"---\n{front}---\n"
