"""Results go to standard output; progress, warnings and errors to standard error."""

import io
import json
import logging
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TextIO, cast

from rich.console import Console
from rich.text import Text

from tracejury.cli._exit import Exit
from tracejury.writers._plain import one_line

# Markup and emoji codes are off, since most of what we print is someone else's text.
stdout = Console(markup=False, emoji=False, highlight=False)
stderr = Console(markup=False, emoji=False, highlight=False, stderr=True)
_kept_stream = ContextVar[TextIO]("kept_stream")


def complain(problem: object) -> None:
    stderr.print(f"tracejury: {one_line(str(problem))}", soft_wrap=True)


class _Complainer(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        complain(record.getMessage())


@contextmanager
def warnings_as_complaints() -> Iterator[None]:
    """The library logs what it leaves unread, and a file's name may be hostile too."""
    logger, handler = logging.getLogger("tracejury.options"), _Complainer()
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)


def print_block(block: Text) -> None:
    stdout.print(block, end="\n\n", soft_wrap=True)


def print_json(document: object) -> None:
    """One line, in ASCII: no encoding can garble it, and no terminal can be driven by it."""
    sys.stdout.write(json.dumps(document, separators=(",", ":")) + "\n")
    sys.stdout.flush()


@contextmanager
def kept_for_a_document() -> Iterator[None]:
    """Whatever else prints, such as a user's scorer as it loads, goes to standard error."""
    token = _kept_stream.set(sys.stdout)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        _kept_stream.reset(token)


def print_document(document: str) -> None:
    print(document, end="", file=_kept_stream.get(sys.stdout), flush=True)


def print_bytes(chunks: Iterable[bytes]) -> None:
    for chunk in chunks:
        try:
            # Unbuffered, so that nothing is left to fail again when Python exits.
            unwritten = memoryview(chunk)
            while unwritten:
                unwritten = unwritten[os.write(sys.stdout.fileno(), unwritten) :]
        except OSError as error:
            _stop_writing(error)


@contextmanager
def guarded_streams() -> Iterator[None]:
    """Gives a failed write its own exit code. Both rich and typer would make it 1, "failed"."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    results = cast(TextIO, sys.stdout and _Guarded(sys.stdout, _stop_writing))
    # Losing the progress bar is no reason to lose the results.
    remarks = cast(TextIO, sys.stderr and _Guarded(sys.stderr, lambda _: None))
    with redirect_stdout(results), redirect_stderr(remarks):
        try:
            yield
        finally:
            if results:
                results.flush()


def _stop_writing(error: OSError) -> None:
    if isinstance(error, BrokenPipeError):
        sys.exit(Exit.BROKEN_PIPE)
    complain(f"cannot write to standard output: {error.strerror}")
    sys.exit(Exit.NOT_EVALUATED)


class _Guarded:
    def __init__(self, stream: TextIO, on_error: Callable[[OSError], None]) -> None:
        self._stream, self._on_error = stream, on_error

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        try:
            self._stream.write(text)
        except OSError as error:
            self._give_up(error)
        return len(text)

    def flush(self) -> None:
        try:
            self._stream.flush()
        except OSError as error:
            self._give_up(error)

    def _give_up(self, error: OSError) -> None:
        # What is still buffered would fail again when Python exits.
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), self._stream.fileno())
        self._on_error(error)


class Outcome:
    """Collects what decides the exit code, and reports each problem as it comes."""

    def __init__(self, listed_in: list[str] | None = None) -> None:
        self._listed_in = listed_in
        self.codes: set[Exit] = set()
        self.problems = 0

    def problem(self, error: Exception) -> None:
        complain(error)
        if self._listed_in is not None:
            self._listed_in.append(str(error))
        self.problems += 1
        self.codes.add(Exit.NOT_EVALUATED)
