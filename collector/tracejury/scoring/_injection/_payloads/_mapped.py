"""Text that is rewritten in stages and still knows where each part came from."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from tracejury.scoring._text._sieve import Sieved

Span = tuple[int, int]
Rewrite = Callable[[re.Match[str]], str | None]
"""Gives None to leave a match as it is."""


class Spans:
    """Answers in logarithmic time whether any of many spans meets a given one."""

    def __init__(self, spans: Iterable[Span]) -> None:
        self._starts: list[int] = []
        self._ends: list[int] = []
        for start, end in sorted(spans):
            if self._ends and start <= self._ends[-1]:
                self._ends[-1] = max(end, self._ends[-1])
            else:
                self._starts.append(start)
                self._ends.append(end)

    def meeting(self, start: int, end: int) -> Span | None:
        index = bisect_right(self._ends, start)
        if index < len(self._starts) and self._starts[index] < end:
            return self._starts[index], self._ends[index]
        return None


@dataclass(frozen=True, slots=True)
class _Stage:
    starts: list[int]
    ends: list[int]
    """Of each replacement, in the new text."""
    replaced: list[Span]

    def source(self, start: int, end: int) -> Span:
        """A span that holds a part of a replacement holds all that it replaced."""
        first, last = bisect_right(self.starts, start) - 1, bisect_left(self.starts, end) - 1
        if first >= 0:
            past = start - self.ends[first]
            start = self.replaced[first][0] if past < 0 else self.replaced[first][1] + past
        if last >= 0:
            end = self.replaced[last][1] + max(0, end - self.ends[last])
        return start, end


@dataclass(frozen=True, slots=True)
class Mapped:
    text: str
    offset: int = 0
    """Where the text stood in its parent, or else in the step's content."""
    parent: "Mapped | None" = None
    stages: tuple[_Stage, ...] = ()
    marks: tuple[tuple[str, Spans], ...] = ()
    """The disguises that were taken off, and where in the content."""

    def source(self, start: int, end: int) -> Span:
        """The span of the content that `text[start:end]` came from."""
        for stage in reversed(self.stages):
            start, end = stage.source(start, end)
        start, end = start + self.offset, end + self.offset
        return self.parent.source(start, end) if self.parent else (start, end)

    def part(self, start: int, end: int) -> "Mapped":
        return Mapped(self.text[start:end], start, self, marks=self.marks)

    def rewritten(
        self, pattern: re.Pattern[str] | Sieved, rewrite: Rewrite, mark: str = ""
    ) -> "Mapped":
        if not pattern.search(self.text):
            return self
        stage, pieces, position, length = _Stage([], [], []), [], 0, 0
        for match in pattern.finditer(self.text):
            new = rewrite(match)
            if new is not None and new != match[0]:
                pieces += [self.text[position : match.start()], new]
                stage.starts.append(length + match.start() - position)
                position, length = match.end(), stage.starts[-1] + len(new)
                stage.ends.append(length)
                stage.replaced.append(match.span())
        if not pieces:
            return self
        text = "".join(pieces) + self.text[position:]
        marked = self.marked(mark, stage.replaced) if mark else self
        return replace(marked, text=text, stages=(*self.stages, stage))

    def marked(self, mark: str, spans: Iterable[Span]) -> "Mapped":
        sources = [self.source(*span) for span in spans]
        return replace(self, marks=(*self.marks, (mark, Spans(sources)))) if sources else self

    def marks_on(self, start: int, end: int) -> set[str]:
        if not self.marks:
            return set()
        span = self.source(start, end)
        return {mark for mark, spans in self.marks if spans.meeting(*span)}
