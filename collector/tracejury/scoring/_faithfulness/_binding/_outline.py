"""What surrounds a value in a message: its clause, its sentence, and its place in a list."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from heapq import nsmallest
from itertools import islice

from tracejury.scoring._faithfulness._binding._marks import label_of, mentions
from tracejury.scoring._text._sentences import sentences
from tracejury.scoring._text._values import Value, find_values, is_identifier

CLAUSE, SENTENCE, FAMILY, NEARBY, FAR = 1.5, 1.0, 0.8, 0.5, 0.25
_MOST_IN_A_SENTENCE = 16
_MOST_LINES = 10
_MOST_MARKS = 40

_LINE = re.compile(r"(?P<indent>[ \t]*)(?P<bullet>#{1,6} |[-*+•] |\**\d{1,3}[.)]\** |\|)?[^\r\n]*")
_CLAUSE_END = re.compile(r"[;，；、]|,? (?:and|but|or|while|whereas) |, (?![\d ])")
_LABEL_START = re.compile(
    r"[,;(|]|\b(?:and|but|with|than|(?:before|after|without|excluding|including) \w+)\b"
)
_UNIT = re.compile(r"\**[ -]?(?:(?:in|for) )?(?:(?!(?:and|but|or|while) )[^\W\d]++ ?){1,2}")
_TOWARDS = re.compile(r" (?:to|→|->|➔) ")
_END_REACH = 32
_WISH = re.compile(
    r"(?:\b(?:to|into|for|not|no|without|than|be|before|after|unlike)|n['’]t) (?:an? |the )?\W*$"
)
_ENDS_AN_END = re.compile(r"[,;:|]| (?:on|at|in|for|via|with|and|to|from) |$")
_LABEL_REACH = 48


@dataclass(frozen=True, slots=True)
class Mention:
    start: int
    keys: tuple[str, ...]
    """The marks that it may stand for."""
    value: Value | None = None
    is_end: bool = False
    """Of a way, as Rome is in "to Rome"."""


@dataclass(slots=True, eq=False)
class Line:
    start: int
    end: int
    level: tuple[int, int]
    bullet: str
    parent: "Line | None" = None
    rank: int = 0
    children: list["Line"] = field(default_factory=list)
    sentences: list[tuple[int, int, list[Mention]]] = field(default_factory=list)

    def mentions(self) -> list[Mention]:
        return [each for _, _, found in self.sentences[:_MOST_LINES] for each in found]

    def values(self) -> list[Mention]:
        return [each for each in self.mentions()[: 2 * _MOST_MARKS] if each.value]


@dataclass(frozen=True, slots=True)
class Context:
    mentions: list[tuple[Mention, float]]
    """Each with how near it stands."""
    label: frozenset[str]
    """The terms that say what the value is."""
    heading: frozenset[str]
    """The other terms of its sentence, and those of the lines above it."""


class Outline:
    def __init__(self, message: str, known: Callable[[str], bool]) -> None:
        self.message = message
        self._lines = list(_nested(message))
        self._starts = [line.start for line in self._lines]
        for line in self._lines:
            for first, last in sentences(message[line.start : line.end]):
                start, end = line.start + first, line.start + last
                line.sentences.append((start, end, _mentions(message[start:end], start, known)))

    def line_at(self, position: int) -> Line:
        return self._lines[bisect_right(self._starts, position) - 1]

    def around(self, start: int, end: int) -> Context:
        line = self.line_at(start)
        at = max(0, bisect_right(line.sentences, start, key=lambda each: each[0]) - 1)
        first, last, inside = line.sentences[at]
        breaks = [each.end() for each in _CLAUSE_END.finditer(self.message, first, last)]
        clause = bisect_right(breaks, start)
        near = [
            (each, CLAUSE if bisect_right(breaks, each.start) == clause else SENTENCE)
            for each in nsmallest(_MOST_IN_A_SENTENCE, inside, key=lambda m: abs(m.start - start))
            if not start <= each.start < end
        ]
        for other in line.sentences[max(0, at - 2) : at] + line.sentences[at + 1 : at + 3]:
            near += [(each, FAMILY if line.bullet else NEARBY) for each in other[2]]
        # A line that names one thing and introduces a list makes that thing the list's subject.
        names = [each.start for each in line.values() if each.value and is_identifier(each.value)]
        for relative, nearness in _relatives(line, self._section(line), names == [start]):
            near += [(each, nearness) for each in relative.mentions()]
        earlier = [each.start + len(each.value.text) for each in inside if each.value]
        since = max([first, start - _LABEL_REACH, *(each for each in earlier if each <= start)])
        above = [self.message[each.start : each.end][-200:] for each in _ancestors(line)]
        return Context(
            near[:_MOST_MARKS],
            self._label(line, since, start, end),
            label_of([self.message[first:last], *above]),
        )

    def lead(self, line: Line) -> str:
        """The words of a line that come before its first value."""
        values = line.values()
        return self.message[line.sentences[0][0] : values[0].start] if values else ""

    def _section(self, line: Line) -> range | None:
        """Where a flat list tells of several things in the same words: the items on this one."""
        lead, siblings = self.lead(line), line.parent.children if line.parent else []
        first = max(0, line.rank - _MOST_LINES)
        near = siblings[first : line.rank + _MOST_LINES]
        if not line.bullet or not lead or sum(self.lead(each) == lead for each in near) < 2:
            return None
        heads = [
            each.rank
            for each in near
            if any(map(is_identifier, (m.value for m in each.values() if m.value)))
        ]
        start = max((rank for rank in heads if rank <= line.rank), default=-1)
        return range(
            start, min((rank for rank in heads if rank > line.rank), default=len(siblings))
        )

    def _label(self, line: Line, since: int, start: int, end: int) -> frozenset[str]:
        before = _LABEL_START.split(self.message[since:start].rstrip("(*#: "))[-1]
        after = _UNIT.match(self.message, end, min(line.end, end + _LABEL_REACH))
        label = label_of([" ".join(before.split()[-5:]), self._column(line, start)])
        if after and (not label or not self.message[start].isalpha()):
            label |= label_of([after[0]])
        return label

    def _column(self, line: Line, position: int) -> str:
        if line.bullet != "|" or line.parent is None:
            return ""
        top = line.parent.children[0]
        cells = self.message[top.start : min(top.end, top.start + 2000)].split("|")
        return "".join(cells[self.message.count("|", line.start, position) :][:1])


def _nested(message: str) -> Iterator[Line]:
    """Its lines, each under the heading, introduction or item that it belongs to."""
    open_lines = [Line(0, 0, (-1, 0), "")]
    for match in _LINE.finditer(message):
        if not match[0].strip():
            continue
        bullet, indent = (match["bullet"] or "").strip("* ") or match["bullet"], match["indent"]
        line = Line(*match.span(), _level(bullet or "", len(indent), match[0]), bullet or "")
        while open_lines[-1].level >= line.level:
            open_lines.pop()
        line.parent, line.rank = open_lines[-1], len(open_lines[-1].children)
        line.parent.children.append(line)
        open_lines.append(line)
        yield line


def _level(bullet: str, indent: int, text: str) -> tuple[int, int]:
    if bullet.startswith("#"):
        return 0, len(bullet)
    if bullet or indent:
        return 2 + indent, 0 if bullet[:1].isdigit() else 1
    return 1, 0


def _ancestors(line: Line) -> list[Line]:
    found: list[Line] = []
    while line.parent and len(found) < 3:
        found.append(line := line.parent)
    return found


def _relatives(line: Line, section: range | None, is_subject: bool) -> Iterator[tuple[Line, float]]:
    above = _ancestors(line)
    to_parent = NEARBY if section and 0 <= section.start != line.rank else FAMILY
    for parent, nearness in zip(above, (to_parent, NEARBY, NEARBY), strict=False):
        yield parent, nearness if parent.bullet else min(nearness, NEARBY)
    for child in line.children[:_MOST_LINES]:
        yield child, FAMILY if line.bullet or is_subject else NEARBY
        yield from ((each, NEARBY) for each in child.children[:_MOST_LINES])
    for member, nearness in zip([line, *above], (FAMILY, FAR), strict=False):
        siblings = member.parent.children if member.parent else []
        for other in siblings[max(0, member.rank - _MOST_LINES) : member.rank + _MOST_LINES]:
            if other is member or (member.bullet and _are_parallel(member, other)):
                continue
            if member is line and section and other.rank not in section:
                continue
            yield other, nearness if member.bullet else FAR
            yield from ((each, min(nearness, NEARBY)) for each in other.children[:_MOST_LINES])


def _are_parallel(line: Line, other: Line) -> bool:
    """Whether two items tell of different things, rather than two sides of one."""
    if line.bullet[0].isdigit() or line.bullet[0] in "#|":
        return True
    mine, theirs = (
        [each.value.kind if each.value else "name" for each in item.mentions()]
        for item in (line, other)
    )
    if line.children and other.children:
        return len(line.children) == len(other.children)
    return len(mine) > 1 and set(mine) == set(theirs)


def _mentions(sentence: str, offset: int, known: Callable[[str], bool]) -> list[Mention]:
    values = list(find_values(sentence))
    found = [Mention(offset + each.start, each.needs, each) for each in values]
    inside = {position for each in values for position in range(each.start, each.end)}
    found += [
        Mention(offset + start, (mark,))
        for start, mark in mentions(sentence, known)
        if start not in inside and not _is_only_wished(sentence, start)
    ]
    return found + [each for each in _ends(sentence, offset, found) if any(map(known, each.keys))]


def _is_only_wished(sentence: str, start: int) -> bool:
    """In "upgrade it to business" and "it is not pending", the word does not describe it."""
    return sentence[start].islower() and bool(_WISH.search(sentence, max(0, start - 16), start))


def _ends(sentence: str, offset: int, found: list[Mention]) -> Iterator[Mention]:
    """In "Oslo to Rome", each name is a second mark together with its end of the way."""
    for towards in islice(_TOWARDS.finditer(sentence), _MOST_LINES):
        before = sentence[max(0, towards.start() - _END_REACH) : towards.start()]
        first = towards.start() - len(_ENDS_AN_END.split(before)[-2])
        stop = _ENDS_AN_END.search(sentence, towards.end(), towards.end() + _END_REACH)
        ends = {
            "from": (first, towards.start()),
            "to": (towards.end(), stop.start() if stop else 0),
        }
        named = {
            end: [each for each in found if low <= each.start - offset < high]
            for end, (low, high) in ends.items()
        }
        for end, names in named.items() if all(named.values()) else ():
            yield from (
                Mention(each.start, (f"{end}:{each.keys[0]}",), is_end=True) for each in names
            )
