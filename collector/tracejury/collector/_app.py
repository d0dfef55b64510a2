"""The HTTP application: OTLP, and any other routes, behind one guard."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import anyio
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from tracejury.collector._access import Access, ForbiddenError, NoTokenError, Right
from tracejury.collector._exchange import (
    JSON,
    PROTOBUF,
    gunzip,
    is_gzipped,
    media_type,
    read_body,
    refusal,
    reply,
)
from tracejury.collector._intake import BusyError, Intake, Place, TooLargeError
from tracejury.collector._signals import DECODED_AT_ONCE, SIGNALS, Exported, Signal
from tracejury.store._database import StoreFailedError
from tracejury.trajectory import TracejuryError

_Result = TypeVar("_Result")
_STATUSES = {
    BusyError: 503,
    StoreFailedError: 503,
    TooLargeError: 413,
    NoTokenError: 401,
    ForbiddenError: 403,
}
# A smaller body is decoded in less time than it takes to hand it to a thread.
_WORTH_A_THREAD = 16 * 2**10


@dataclass(frozen=True, slots=True)
class Door:
    """A route. It cannot be made without saying who may use it."""

    method: str
    path: str
    right: Right | None
    answer: Callable[[Request], Awaitable[Response]]


def make_app(
    intake: Intake, access: Access, doors: Sequence[Door] = (), pages: Sequence[Route] = ()
) -> Starlette:
    """The pages have a guard of their own, since a browser sends no bearer token."""
    # Decoding has threads of its own, so that slow queries cannot hold it up.
    threads = anyio.CapacityLimiter(DECODED_AT_ONCE)
    otlp = [
        Door("POST", signal.http_path, Right.SEND, partial(_export, signal, intake, threads))
        for signal in SIGNALS
    ]
    routes = [
        Route(door.path, partial(_guarded, door, access, intake), methods=[door.method])
        for door in (*otlp, *doors)
    ]
    return Starlette(
        routes=[*routes, *pages],
        exception_handlers=dict.fromkeys(
            (TracejuryError, HTTPException, ClientDisconnect), _refuse
        ),
    )


async def in_a_thread(
    request: Request,
    body: bytes,
    place: Place,
    work: Callable[[bytes], _Result],
    threads: anyio.CapacityLimiter,
) -> _Result:
    """What `work` makes of the body, decompressed."""
    gzipped = is_gzipped(request.headers)
    return await anyio.to_thread.run_sync(
        lambda: work(gunzip(body, place) if gzipped else body), limiter=threads
    )


async def _guarded(door: Door, access: Access, intake: Intake, request: Request) -> Response:
    try:
        access.refuse_web_pages(request.headers)
        if door.right:
            access.require(door.right, request.headers.get("authorization", ""))
    except TracejuryError:
        intake.count("unauthorized")
        raise
    try:
        return await door.answer(request)
    except asyncio.CancelledError:
        # The time for draining is up. Left alone, this would be a 500, which no sender retries.
        raise BusyError("the collector is stopping") from None


async def _export(
    signal: Signal, intake: Intake, threads: anyio.CapacityLimiter, request: Request
) -> Response:
    encoding = media_type(request.headers)
    if encoding not in (PROTOBUF, JSON):
        raise HTTPException(415, f"the Content-Type must be {PROTOBUF} or {JSON}")

    def export(body: bytes) -> Exported:
        return signal.export(intake, body, encoding == JSON)

    with intake.place() as place:
        body = await read_body(request, place)
        if len(body) < _WORTH_A_THREAD and not is_gzipped(request.headers):
            response, stored = export(body)
        else:
            response, stored = await in_a_thread(request, body, place, export, threads)
        del body
        if stored:
            await asyncio.wrap_future(stored)
    return reply(response, request.headers)


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return refusal(error.status_code, error.detail, request.headers)
    return refusal(status_of(error), str(error), request.headers)


def status_of(error: Exception) -> int:
    return next((code for kind, code in _STATUSES.items() if isinstance(error, kind)), 400)
