"""The trace in what a program printed, with log lines around it."""

import io
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from tracejury.readers import _protobuf as protobuf
from tracejury.readers._documents import Document, documents, parse_document
from tracejury.readers._format import Record
from tracejury.readers._openai_agents import date_traces
from tracejury.readers._recognise import UNKNOWN, recognise
from tracejury.trajectory import TracejuryError
from tracejury.trajectory._span import Telemetry

# An object with a quoted key, or a list of them. "[INFO]" and Python's "{'a': 1}" are neither.
_OPENING = r'(?=(?:\[\s{0,200}+){0,2}\{\s{0,200}+")'
_AT_LINE_START = re.compile(rf"^\ufeff?[ \t]*+{_OPENING}", re.MULTILINE)
_AT_MARGIN = re.compile(rf"^{_OPENING}", re.MULTILINE)
_LOG_KEYS = ("level", "levelname", "severity")
_MOST_BROKEN = 20
_GZIP = b"\x1f\x8b"
_SKIPPER = json.JSONDecoder(parse_int=str)


def read_printed(output: bytes) -> list[Telemetry]:
    """Plain text gives nothing. Raises TracejuryError for what may be a trace and is unreadable."""
    records: list[Record] = []
    broken = unknown = None
    for document in _documents(output):
        place = document.place or "standard output"
        if document.problem:
            broken = broken or f"{place}: {document.problem}"
            continue
        for item, found, value in recognise(document.value):
            if found is None or _is_log_line(value):
                unknown = f"{place}{item}: {UNKNOWN}"
                continue
            try:
                records.append(found.read(value, len(records)))
                if records[-1].problems:
                    raise TracejuryError(records[-1].problems[0])
            except TracejuryError as error:
                raise TracejuryError(f"{place}{item}: {error}") from error
    # Beside loose spans, broken JSON may be one of them.
    if broken and not any(record.whole for record in records):
        raise TracejuryError(broken)
    if unknown and not records:
        raise TracejuryError(unknown)
    return _dated([item for record in records for item in record.telemetry])


def _is_log_line(value: Any) -> bool:
    return isinstance(value, dict) and any(key in value for key in _LOG_KEYS)


def _dated(telemetry: list[Telemetry]) -> list[Telemetry]:
    traces = defaultdict(list)
    for item in telemetry:
        traces[item.trace_id].append(item)
    for trace in traces.values():
        date_traces(trace)
    return telemetry


def _documents(output: bytes) -> Iterator[Document]:
    head = output[:512]
    if head.startswith(_GZIP) or protobuf.is_framed(head) or protobuf.is_request(head):
        return documents(io.BufferedReader(io.BytesIO(output)))
    return _json_among_lines(output.decode(errors="replace"))


def _json_among_lines(text: str) -> Iterator[Document]:
    position = counted = broken = 0
    line = 1
    # After broken JSON, an indented value is one of its parts.
    while match := (_AT_MARGIN if broken else _AT_LINE_START).search(text, position):
        start = match.end()
        line, counted = line + text.count("\n", counted, start), start
        try:
            _, position = _SKIPPER.raw_decode(text, start)
        except (ValueError, RecursionError):
            position, broken = start + 1, broken + 1
            if broken > _MOST_BROKEN:
                raise TracejuryError(
                    f"over {_MOST_BROKEN} lines start JSON and break off"
                ) from None
            yield parse_document(text[start:], line)
        else:
            yield parse_document(text[start:position], line)
