"""The routes of a collector, beyond OTLP's, and the right that each one takes."""

from collections.abc import Callable
from functools import partial

import anyio
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from tracejury.collector._access import Right
from tracejury.collector._api import Api, Handler
from tracejury.collector._app import Door, in_a_thread
from tracejury.collector._exchange import read_body
from tracejury.collector._intake import MIB, BusyError, Intake, TooLargeError

_QUERIES_AT_ONCE, _QUERIES_WAITING = 4, 64
_PROMETHEUS = "text/plain; version=0.0.4"


def api_doors(api: Api, intake: Intake) -> list[Door]:
    queries, changes = anyio.CapacityLimiter(_QUERIES_AT_ONCE), anyio.CapacityLimiter(2)

    async def sql(request: Request) -> Response:
        if queries.statistics().tasks_waiting >= _QUERIES_WAITING:
            raise BusyError(f"{_QUERIES_WAITING} queries are waiting already")
        body, accept = await _question(request), request.headers.get("accept", "")
        return await anyio.to_thread.run_sync(api.sql, body, accept, limiter=queries)

    async def change(handler: Handler, request: Request) -> Response:
        with intake.place() as place:
            body = await read_body(request, place)
            return await in_a_thread(request, body, place, handler, changes)

    return [
        Door("POST", "/api/sql", Right.READ, sql),
        *(Door("POST", path, Right.READ, partial(_read, each)) for path, each in api.reads.items()),
        *(
            Door("POST", path, Right.CHANGE, partial(change, each))
            for path, each in api.changes.items()
        ),
    ]


def watching_doors(
    instance: str, problem: Callable[[], str | None], metrics: Callable[[], bytes]
) -> list[Door]:
    async def health(_: Request) -> Response:
        return JSONResponse({"status": "ok", "instance": instance})

    async def readiness(_: Request) -> Response:
        if reason := problem():
            return JSONResponse({"status": "not ready", "reason": reason}, 503)
        return JSONResponse({"status": "ready"})

    async def scrape(_: Request) -> Response:
        return Response(await anyio.to_thread.run_sync(metrics), media_type=_PROMETHEUS)

    return [
        Door("GET", "/healthz", None, health),
        Door("GET", "/readyz", None, readiness),
        Door("GET", "/metrics", Right.READ, scrape),
    ]


async def _read(handler: Handler, request: Request) -> Response:
    return await anyio.to_thread.run_sync(handler, await _question(request))


async def _question(request: Request) -> bytes:
    """It takes no place in the queue, so that a full one can still be looked into."""
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MIB:
            raise TooLargeError("the request is over the limit of 1 MiB")
    return bytes(body)
