"""An answer that is read from the store as it is sent.

While it is, its transaction keeps DuckDB from checkpointing. So it must end, whatever the reader
does.
"""

from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from itertools import chain

import anyio
from starlette.responses import StreamingResponse
from starlette.types import Message, Receive, Scope, Send

from tracejury.collector._intake import MIB

_PATIENCE = 120.0


def streamed(lines: Iterator[bytes]) -> StreamingResponse:
    return _Streamed(_chunks(lines))


class _Streamed(StreamingResponse):
    def __init__(self, chunks: Generator[bytes, None, None]) -> None:
        # Taken now, so that a query that fails is answered with its reason.
        first = next(chunks)
        super().__init__(chain([first], chunks), media_type="application/octet-stream")
        self._chunks = chunks

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_in_time(message: Message) -> None:
            with anyio.fail_after(_PATIENCE):
                await send(message)

        with closing(self._chunks), suppress(TimeoutError):
            await super().__call__(scope, receive, send_in_time)


def _chunks(lines: Iterator[bytes]) -> Generator[bytes, None, None]:
    chunk = bytearray()
    for line in lines:
        chunk += line
        if len(chunk) >= MIB:
            yield bytes(chunk)
            chunk.clear()
    yield bytes(chunk)
