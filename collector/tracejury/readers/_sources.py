"""What can be read: files, folders, standard input, and values held in Python."""

import json
import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, is_dataclass
from pathlib import Path
from typing import Any

from tracejury.readers._documents import Document, documents, parse_document
from tracejury.trajectory import TracejuryError

STANDARD_INPUT = "-"
_TRACE_SUFFIXES = (".json", ".jsonl", ".ndjson", ".pb", ".binpb")


@dataclass(frozen=True, slots=True)
class Source:
    name: str
    documents: Callable[[], Iterator[tuple[Document, int]]]
    """Each with the number of bytes that it took, where that is known."""
    size: int = 0
    in_folder: bool = False
    """Nobody named it, so it may well be no trace."""
    path: Path | None = None

    @property
    def named_like_a_trace(self) -> bool:
        return self.name.lower().removesuffix(".gz").endswith(_TRACE_SUFFIXES)


def name_of(given: object) -> str:
    if not isinstance(given, str | os.PathLike):
        return "the value given"
    return "standard input" if given == STANDARD_INPUT else os.fspath(given)


def sources_of(given: object) -> Iterator[Source]:
    name = name_of(given)
    if not isinstance(given, str | os.PathLike):
        yield Source(name, lambda: _value(given))
    elif given == STANDARD_INPUT:
        yield Source(name, _standard_input)
    elif os.path.isdir(name):  # noqa: PTH112 (pathlib raises where it may not look)
        yield from _folder(Path(name))
    else:
        yield _file(name, in_folder=False)


def _folder(top: Path) -> Iterator[Source]:
    """Hidden names are passed over, and links to folders not followed, since they may loop."""
    failures: list[OSError] = []
    paths = []
    for folder, folders, files in os.walk(top, onerror=failures.append):
        folders[:] = [name for name in folders if not name.startswith(".")]
        paths += [Path(folder, name) for name in files if not name.startswith(".")]
    # Opening a folder that cannot be listed gives the same reason again, in its place.
    yield from (_file(error.filename, in_folder=False) for error in failures)
    # A pipe or a socket would be waited on for ever.
    regular = filter(os.path.isfile, sorted(paths))
    yield from (_file(str(path), in_folder=True) for path in regular)


def _file(name: str, *, in_folder: bool) -> Source:
    size = Path(name).stat().st_size if os.path.isfile(name) else 0  # noqa: PTH113
    return Source(name, lambda: _read(name), size, in_folder, Path(name))


def documents_of(path: Path) -> Iterator[Document]:
    return (document for document, _ in _read(str(path)))


def _standard_input() -> Iterator[tuple[Document, int]]:
    if sys.stdin is None:
        raise TracejuryError("it is closed")
    yield from _read(sys.stdin.fileno())


def _read(file: str | int) -> Iterator[tuple[Document, int]]:
    with open(file, "rb", closefd=isinstance(file, str)) as stream:
        seekable, offset = stream.seekable(), 0
        for document in documents(stream):
            before, offset = offset, stream.tell() if seekable else 0
            yield document, offset - before


def _value(value: object) -> Iterator[tuple[Document, int]]:
    """Through JSON, so that an object reads as the file that it would be saved to."""
    try:
        source = json.dumps(value, default=_plain, skipkeys=True)
    except (ValueError, RecursionError) as error:
        raise TracejuryError(f"it cannot be written as JSON: {error}") from error
    yield parse_document(source, 0), 0


def _plain(value: Any) -> Any:
    if hasattr(value, "to_input_list"):  # A result of the OpenAI Agents SDK.
        return value.to_input_list()
    if not isinstance(value, type):
        if hasattr(value, "model_dump"):
            return value.model_dump()
        if is_dataclass(value):
            return {name: getattr(value, name) for name in value.__dataclass_fields__}
    return str(value)
