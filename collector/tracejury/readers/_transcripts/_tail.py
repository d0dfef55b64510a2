"""The new lines of a file that another program is writing."""

import os
from collections.abc import Iterator
from io import BufferedReader
from pathlib import Path

from tracejury.readers._documents import LARGEST_DOCUMENT, Document, check_size, parse_document
from tracejury.readers._transcripts._transcript import START_OVER

_REMEMBERED = 256


class Tail:
    def __init__(self, path: Path, *, stays_open: bool = False) -> None:
        """One that stays open gets the last lines of a file that has been moved away, too."""
        self._path, self._stays_open = path, stays_open
        self._stream: BufferedReader | None = None
        self._seen: tuple[int, int, int] | None = None
        self._offset, self._lines = 0, 0
        self._last_bytes = b""

    def read(self) -> Iterator[Document]:
        try:
            status = self._path.stat()
            now = (status.st_ino, status.st_size, status.st_mtime_ns)
        except FileNotFoundError:
            now = None  # Between a file and the one that takes its place.
        if self._stream and (now is None or os.fstat(self._stream.fileno()).st_ino != now[0]):
            yield from self._new_lines(self._stream)
            self.close()
        if now is None or now == self._seen:
            return
        stream = self._stream = self._stream or self._path.open("rb")
        is_another = self._seen is not None and self._seen[0] != now[0]
        self._seen = now
        stream.seek(0, os.SEEK_END)  # Drops what is buffered, which a rewrite has made stale.
        stream.seek(self._offset - len(self._last_bytes))
        if is_another or stream.read(len(self._last_bytes)) != self._last_bytes:
            self._offset, self._lines, self._last_bytes = 0, 0, b""
            yield START_OVER
        yield from self._new_lines(stream)
        if not self._stays_open:
            self.close()

    def close(self) -> None:
        if self._stream:
            self._stream.close()
        self._stream = None

    def _new_lines(self, stream: BufferedReader) -> Iterator[Document]:
        stream.seek(self._offset)
        while line := stream.readline(LARGEST_DOCUMENT + 1):
            check_size(len(line))
            source = line.decode("utf-8-sig", errors="surrogateescape")
            document = parse_document(source, self._lines + 1)
            is_ended = line.endswith(b"\n")
            if not is_ended and not isinstance(document.value, dict):
                return  # Half written: it is read again from its start.
            self._offset += len(line)
            self._lines += is_ended
            self._last_bytes = (self._last_bytes + line[-_REMEMBERED:])[-_REMEMBERED:]
            if source.strip():
                yield document
