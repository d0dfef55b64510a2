"""A transcript with its subagents, read all at once or as it grows."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from tracejury.readers._documents import CUT_OFF, Document
from tracejury.readers._sources import documents_of
from tracejury.readers._transcripts import _subagents as subagents
from tracejury.readers._transcripts._kind import Kind
from tracejury.readers._transcripts._session import Session
from tracejury.readers._transcripts._thread import Thread
from tracejury.trajectory import Span, TracejuryError

Tell = Callable[[str], None]
Rows = Callable[[Path], Iterable[Document]]

START_OVER = Document("")
"""Among a file's rows: those that follow are read from its top again."""

_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


@dataclass(slots=True)
class _File:
    name: str
    reader: Kind
    start_ns: float = math.inf


class Transcript:
    """Spans come in the order of the run's steps, each subagent's together."""

    def __init__(
        self,
        kind: type[Kind],
        name: str,
        path: Path | None,
        on_problem: Tell,
        on_note: Tell,
        workspace: str | None = None,
    ) -> None:
        self.session = Session(kind.agent, str(path.absolute()) if path else name, workspace)
        if path and kind.agent == "cursor" and _ID.fullmatch(subagents.stem(path)):
            self.session.id = subagents.stem(path)
        self._main = _File(name, kind(Thread(self.session)))
        self._path, self._on_problem, self._on_note = path, on_problem, on_note
        self._subagents: dict[Path, _File] = {}

    def read(
        self, rows: Iterable[Document], rows_of: Rows = documents_of, *, is_whole: bool = True
    ) -> Iterator[Span]:
        """Agents' own spans are not among them: `agent_spans` has those."""
        due = sorted(self._find_subagents(), key=lambda path: -self._subagents[path].start_ns)
        clock_ns = 0
        for span in self._spans(self._main, rows, is_whole=is_whole):
            while due and self._subagents[due[-1]].start_ns < span.start_ns:
                yield from self._of_subagent(due.pop(), rows_of, clock_ns, is_whole=is_whole)
            clock_ns = span.start_ns
            yield span
        while due:
            yield from self._of_subagent(due.pop(), rows_of, clock_ns, is_whole=is_whole)

    def waiting(self) -> list[Span]:
        """What has been read, but may still change."""
        return [span for thread in self._threads() for span in thread.waiting()]

    def agent_spans(self) -> list[Span]:
        spans = (self.session.root, *(thread.agent_span for thread in self._threads()))
        return list(filter(None, spans))

    def _threads(self) -> list[Thread]:
        files = (self._main, *self._subagents.values())
        return [thread for file in files for thread in file.reader.threads()]

    def _find_subagents(self) -> list[Path]:
        for path in subagents.subagent_files(self._path) if self._path else ():
            if path not in self._subagents:
                thread = Thread(self.session, subagents.subagent_name(path))
                reader = type(self._main.reader)(thread)
                start_ns = subagents.start_of(path) or math.inf
                self._subagents[path] = _File(str(path), reader, start_ns)
        return list(reversed(self._subagents))

    def _of_subagent(
        self, path: Path, rows_of: Rows, after_ns: int, *, is_whole: bool
    ) -> Iterator[Span]:
        file = self._subagents[path]
        thread = file.reader.thread
        if thread.agent_span is None:
            thread.clock_ns = after_ns
        yield from self._spans(file, rows_of(path), is_whole=is_whole)
        if thread.clock_ns < self._main.reader.thread.clock_ns:
            thread.end_reply()  # The session has gone on, so this was its last word.
            yield from thread.take()

    def _spans(self, file: _File, rows: Iterable[Document], *, is_whole: bool) -> Iterator[Span]:
        reader, cut_off = file.reader, None
        try:
            for document in rows:
                if cut_off:
                    self._cannot_read(file, cut_off)
                cut_off = document if document.problem == CUT_OFF else None
                if not cut_off:
                    self._read_row(file, document)
                for thread in reader.threads():
                    yield from thread.take()
        except (OSError, TracejuryError) as error:
            self._cannot_read(file, Document("", problem=getattr(error, "strerror", str(error))))
        if cut_off and is_whole:
            self._on_note(f"{file.name}, {cut_off.place}: skipped, as it is only half written")
        elif cut_off:
            self._cannot_read(file, cut_off)
        for thread in reader.threads() if is_whole else ():
            thread.end_turn()
            yield from thread.take()

    def _read_row(self, file: _File, document: Document) -> None:
        if document is START_OVER:
            for thread in file.reader.threads():
                thread.start_over()
        elif document.problem:
            self._cannot_read(file, document)
        else:
            source = f"{Path(file.name).name}, {document.place}".removesuffix(", ")
            is_list = isinstance(document.value, list)
            for number, row in enumerate(document.value if is_list else [document.value], 1):
                if isinstance(row, dict):
                    file.reader.read(row, source + f", item {number}" * is_list)

    def _cannot_read(self, file: _File, document: Document) -> None:
        place = f"{file.name}, {document.place}".removesuffix(", ")
        if document.place and file.reader.skips_bad_lines:
            self._on_note(f"{place}: skipped, {document.problem}")
        else:
            self._on_problem(f"{place}: {document.problem}")
            self.session.lacks(f"a part of {Path(file.name).name} cannot be read")
