"""The HTTP application: OTLP, the API and `/healthz`, behind one guard."""

from functools import partial

import anyio
import orjson
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from tracejury.collector._access import NEEDS_TOKEN, bears, browser_objection
from tracejury.collector._api import Api, Handler
from tracejury.collector._exchange import (
    JSON,
    PROTOBUF,
    decompress,
    media_type,
    read_body,
    refusal,
    reply,
)
from tracejury.collector._intake import MIB, BusyError, Intake, TooLargeError
from tracejury.collector._signals import SIGNALS, Signal
from tracejury.readers._otlp import parse_json
from tracejury.store._database import StoreFailedError
from tracejury.trajectory import TracejuryError

_HEALTH = "/healthz"
_STATUSES = {BusyError: 503, StoreFailedError: 503, TooLargeError: 413}


def make_app(api: Api | None, intake: Intake, token: str | None, instance: str) -> Starlette:
    """With no `api` it only takes OTLP."""
    # Writers have threads of their own, so that slow queries cannot hold up a commit.
    writers = _Writers(intake)
    posts = {signal.http_path: partial(writers.otlp, signal) for signal in SIGNALS}
    if api:
        posts |= {path: partial(writers.write, handler) for path, handler in api.writes.items()}
        posts |= {path: partial(_read, handler) for path, handler in api.reads.items()}

    async def health(_: Request) -> Response:
        return JSONResponse({"status": "ok", "instance": instance})

    return Starlette(
        routes=[
            Route(_HEALTH, health),
            *(Route(path, endpoint, methods=["POST"]) for path, endpoint in posts.items()),
        ],
        middleware=[Middleware(_Guard, token)],
        exception_handlers=dict.fromkeys(
            (TracejuryError, HTTPException, ClientDisconnect), _refuse
        ),
    )


class _Guard:
    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app = app
        self._token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        answer = self._app
        if objection := browser_objection(headers, self._token):
            answer = refusal(403, objection, headers)
        elif scope["path"] != _HEALTH and not bears(headers.get("authorization", ""), self._token):
            answer = refusal(401, NEEDS_TOKEN, headers)
        await answer(scope, receive, send)


class _Writers:
    def __init__(self, intake: Intake) -> None:
        self._intake = intake
        self._threads = anyio.CapacityLimiter(intake.limits.queued_requests)

    async def otlp(self, signal: Signal, request: Request) -> Response:
        if media_type(request.headers) not in (PROTOBUF, JSON):
            raise HTTPException(415, f"the Content-Type must be {PROTOBUF} or {JSON}")
        return await self.write(partial(self._export, signal, request.headers), request)

    async def write(self, handler: Handler, request: Request) -> Response:
        with self._intake.place() as place:
            body = await read_body(request, place)
            return await anyio.to_thread.run_sync(
                lambda: handler(decompress(body, request.headers, place)), limiter=self._threads
            )

    def _export(self, signal: Signal, headers: Headers, body: bytes) -> Response:
        if media_type(headers) == PROTOBUF:
            message = signal.parse(body)
        else:
            try:
                document = orjson.loads(body.removeprefix(b"\xef\xbb\xbf") or b"{}")
            except orjson.JSONDecodeError as error:
                raise TracejuryError(f"not valid JSON: {error}") from error
            message = parse_json(document, signal.request())
        return reply(signal.export(self._intake, message), headers)


async def _read(handler: Handler, request: Request) -> Response:
    """A question takes no place in the queue, so that a full one can still be looked into."""
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MIB:
            raise TooLargeError("the request is over the limit of 1 MiB")
    return await anyio.to_thread.run_sync(handler, bytes(body))


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return refusal(error.status_code, error.detail, request.headers)
    status = next((code for kind, code in _STATUSES.items() if isinstance(error, kind)), 400)
    return refusal(status, str(error), request.headers)
