"""A file as the values in it: protobuf requests, or JSON alone, one a line or end to end."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

from tracejury.readers import _protobuf as protobuf
from tracejury.semconv._values import parse_json
from tracejury.trajectory import TracejuryError

LARGEST_DOCUMENT = 256 * 2**20
"""The size of one request, one line, or a file that is not one value a line."""
CUT_OFF = "the JSON is cut off"

_GZIP = b"\x1f\x8b"
_BETWEEN_DOCUMENTS = re.compile(r"(?<=\n\})(?=\s*\n\{)")
_UNDECODED = re.compile("[\udc80-\udcff]")
_POSITION = re.compile(r" at line (\d+) column (\d+)$")


@dataclass(frozen=True, slots=True)
class Document:
    place: str
    value: Any = None
    problem: str | None = None


def documents(stream: io.BufferedReader) -> Iterator[Document]:
    """Raises TracejuryError where the rest of the file cannot be read."""
    try:
        data = gzip.GzipFile(fileobj=stream) if stream.peek(2).startswith(_GZIP) else stream
        head = data.peek(512)
        if protobuf.is_framed(head):
            for number, body in enumerate(protobuf.frames(data, LARGEST_DOCUMENT), 1):
                yield _request(body, f"request {number}")
        elif protobuf.is_request(head):
            body = data.read(LARGEST_DOCUMENT + 1)
            check_size(len(body))
            yield _request(body, "")
        else:
            with io.TextIOWrapper(data, encoding="utf-8-sig", errors="surrogateescape") as text:
                yield from _split(_lines(text))
    except EOFError as error:
        raise TracejuryError("the gzip data is cut off") from error
    except (gzip.BadGzipFile, zlib.error) as error:
        raise TracejuryError(f"the gzip data is damaged: {error}") from error


def _request(body: bytes, place: str) -> Document:
    try:
        return Document(place, protobuf.parse_request(body))
    except TracejuryError as error:
        return Document(place, problem=str(error))


def _lines(text: io.TextIOWrapper) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(iter(lambda: text.readline(LARGEST_DOCUMENT + 1), ""), 1):
        check_size(len(line))
        yield number, line.removeprefix("\ufeff")  # Files that were joined keep their marks.


def _split(lines: Iterator[tuple[int, str]]) -> Iterator[Document]:
    head: list[tuple[int, str]] = []
    for number, line in lines:
        if line.strip():
            head.append((number, line))
        if len(head) == 3:
            break
    if not head:
        raise TracejuryError("the file is empty")
    if _one_value_a_line([line for _, line in head]):
        yield from (
            parse_document(line, number) for number, line in chain(head, lines) if line.strip()
        )
        return
    number = head[0][0]
    for source in _BETWEEN_DOCUMENTS.split(_join(chain(head, lines))):
        blank_lines = source[: len(source) - len(source.lstrip())].count("\n")
        yield parse_document(source.split("\n", blank_lines)[-1], number + blank_lines)
        number += source.count("\n")


def _one_value_a_line(head: list[str]) -> bool:
    """The first line tells, unless it is the damaged one."""
    first, *others = head
    if not others or parse_document(first, 1).problem is None:
        return True
    whole = sum(
        line.startswith(("{", "[")) and parse_document(line, 1).problem is None for line in others
    )
    # Inside one value, a comma would stand between two whole lines.
    return whole >= (2 if first.rstrip().endswith(("[", "{")) else 1)


def _join(lines: Iterator[tuple[int, str]]) -> str:
    joined, expected = io.StringIO(), None
    for number, line in lines:
        joined.write("\n" * (number - (expected or number)) + line)
        expected = number + 1
        check_size(joined.tell())
    return joined.getvalue()


def check_size(characters: int) -> None:
    if characters > LARGEST_DOCUMENT:
        raise TracejuryError(
            f"one value is over the limit of {LARGEST_DOCUMENT // 2**20} MB; "
            "write one run or one batch of spans a line"
        )


def parse_document(source: str, line: int) -> Document:
    """`line` is where the source starts in its file, or 0 if it is in none."""
    if line and not source.isascii() and (bad := _UNDECODED.search(source)):
        row = line + source.count("\n", 0, bad.start())
        return Document(f"line {row}", problem="not UTF-8 text")
    try:
        return Document(f"line {line}" if line else "", parse_json(source.rstrip()))
    except ValueError as error:
        cause = _POSITION.sub("", str(error))
        position = _POSITION.search(str(error))
        rows, column = map(int, position.groups()) if position else (1, 1)
    if cause.startswith("EOF"):
        problem = CUT_OFF
    elif cause.startswith("recursion"):
        problem = "the JSON is nested deeper than the limit of 200 levels"
    else:
        problem = f"not JSON ({cause} at column {column})"
    return Document(f"line {line + rows - 1}" if line else "", problem=problem)
