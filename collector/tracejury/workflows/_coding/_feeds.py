"""Where a session's spans come from: a finished file, a growing one, or a working tree."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain
from pathlib import Path

from tracejury.readers._documents import Document
from tracejury.readers._transcripts._git import WorkingTree
from tracejury.readers._transcripts._kind import Kind
from tracejury.readers._transcripts._recognise import KINDS, MOST_ROWS_LOOKED_AT, peek
from tracejury.readers._transcripts._tail import Tail
from tracejury.readers._transcripts._transcript import Transcript
from tracejury.trajectory import Span, TracejuryError
from tracejury.workflows._coding._options import Job

NO_TRANSCRIPT = "not a transcript of Claude Code, Codex or Cursor, nor a file of events"


class Feed(ABC):
    @abstractmethod
    def read(self, *, is_last: bool) -> Iterator[Span]:
        """The spans that are new and final. At the last reading all are final."""

    @abstractmethod
    def agent_spans(self) -> list[Span]:
        """The session's own span, then its subagents'."""

    def waiting(self) -> list[Span]:
        return []


class TranscriptFeed(Feed):
    _transcript: Transcript | None = None

    def agent_spans(self) -> list[Span]:
        return self._transcript.agent_spans() if self._transcript else []

    def waiting(self) -> list[Span]:
        return self._transcript.waiting() if self._transcript else []

    def _open(self, job: Job, kind: type[Kind], name: str, path: Path | None) -> Transcript:
        named = str(job.workspace) if job.workspace else None
        self._transcript = Transcript(kind, name, path, job.problem, job.on_note, named)
        self._transcript.session.usual_workspace = str(job.folder)
        return self._transcript


class Finished(TranscriptFeed):
    def __init__(
        self, job: Job, kind: type[Kind], name: str, path: Path | None, rows: Iterable[Document]
    ) -> None:
        self._spans = self._open(job, kind, name, path).read(rows)

    def read(self, *, is_last: bool) -> Iterator[Span]:
        return self._spans


class Growing(TranscriptFeed):
    def __init__(self, job: Job, path: Path) -> None:
        self._job, self._path = job, path
        self._tail = Tail(path, stays_open=True)
        self._tail_of = cache(Tail)
        self._head: list[Document] = []

    def read(self, *, is_last: bool) -> Iterator[Span]:
        rows = self._tail.read()
        if transcript := self._transcript or self._recognised(rows):
            head, self._head = self._head, []
            yield from transcript.read(
                chain(head, rows), lambda path: self._tail_of(path).read(), is_whole=is_last
            )
        if is_last:
            self._tail.close()

    def _recognised(self, rows: Iterator[Document]) -> Transcript | None:
        """A transcript that has only just begun may not show yet whose it is."""
        kind, known = KINDS.get(self._job.tool or ""), len(self._head)
        while kind is None and (row := next(rows, None)):
            self._head.append(row)
            kind, _ = peek(iter([(row, 0)]))
            if kind is None and len(self._head) >= MOST_ROWS_LOOKED_AT:
                raise TracejuryError(f"{self._path}: {NO_TRANSCRIPT}")
        if kind is None and len(self._head) > known:
            self._job.on_note(f"{self._path}: so far {NO_TRANSCRIPT}, with a row on each line")
        return self._open(self._job, kind, str(self._path), self._path) if kind else None


class Git(Feed):
    def __init__(self, job: Job) -> None:
        self._tree = WorkingTree(job.folder, job.base)

    def read(self, *, is_last: bool) -> Iterator[Span]:
        return self._tree.read()

    def agent_spans(self) -> list[Span]:
        return list(filter(None, [self._tree.session.root]))
