"""Telling a transcript, and whose it is, from its first rows."""

from collections.abc import Iterator
from itertools import chain, islice

from tracejury.readers._documents import Document
from tracejury.readers._recognise import recognise
from tracejury.readers._transcripts._claude_code import ClaudeCode
from tracejury.readers._transcripts._codex import Codex
from tracejury.readers._transcripts._cursor import Cursor
from tracejury.readers._transcripts._events import Events
from tracejury.readers._transcripts._kind import Kind

Sized = Iterator[tuple[Document, int]]

KINDS: dict[str, type[Kind]] = {each.agent: each for each in (ClaudeCode, Codex, Cursor, Events)}
MOST_ROWS_LOOKED_AT = 50


def kind_of(document: Document) -> type[Kind] | None:
    value = document.value
    row = value[0] if isinstance(value, list) and value else value
    return next((it for it in KINDS.values() if isinstance(row, dict) and it.matches(row)), None)


def peek(documents: Sized) -> tuple[type[Kind] | None, Sized]:
    """The kind, unless a trace of another format comes first, and all the documents again."""
    head, kind = [], None
    for document, size in islice(documents, MOST_ROWS_LOOKED_AT):
        head.append((document, size))
        kind = kind_of(document)
        # A list of a transcript's rows would pass for a chat, and many a span for an event.
        if kind in (None, Events) and any(found for _, found, _ in recognise(document.value)):
            return None, chain(head, documents)
        if kind:
            break
    return kind, chain(head, documents)
