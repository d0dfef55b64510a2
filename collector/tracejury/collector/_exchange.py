"""Reading an HTTP request within the limits, and answering in its encoding."""

import gzip
import io
import zlib

import anyio
import orjson
from google.protobuf import json_format
from google.protobuf.message import Message
from google.rpc import code_pb2, status_pb2
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from tracejury.collector._intake import MIB, Place
from tracejury.trajectory import TracejuryError

PROTOBUF = "application/x-protobuf"
JSON = "application/json"

# A sender that stalls must not keep its place in the queue for ever.
_BODY_TIMEOUT = 60
_CODES = {
    401: code_pb2.UNAUTHENTICATED,
    403: code_pb2.PERMISSION_DENIED,
    404: code_pb2.NOT_FOUND,
    408: code_pb2.DEADLINE_EXCEEDED,
    413: code_pb2.RESOURCE_EXHAUSTED,
    503: code_pb2.UNAVAILABLE,
}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}


def media_type(headers: Headers) -> str:
    return headers.get("content-type", "").partition(";")[0].strip().lower()


async def read_body(request: Request, place: Place) -> bytes:
    body = io.BytesIO()
    with anyio.move_on_after(_BODY_TIMEOUT):
        async for chunk in request.stream():
            place.hold(body.tell() + len(chunk))
            body.write(chunk)
        return body.getvalue()
    raise HTTPException(408, f"the request took over {_BODY_TIMEOUT} s to arrive")


def is_gzipped(headers: Headers) -> bool:
    encoding = headers.get("content-encoding", "").strip().lower()
    if encoding not in ("", "identity", "gzip"):
        raise HTTPException(415, "the Content-Encoding must be gzip, or none")
    return encoding == "gzip"


def gunzip(body: bytes, place: Place) -> bytes:
    plain = bytearray()
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(body)) as file:
            while chunk := file.read(MIB):
                place.hold(len(plain) + len(chunk))
                plain += chunk
    except (OSError, EOFError, zlib.error) as error:
        raise TracejuryError(f"not valid gzip: {error}") from error
    return bytes(plain)


def reply(message: Message, headers: Headers, status: int = 200) -> Response:
    if media_type(headers) == PROTOBUF:
        return Response(message.SerializeToString(), status, _HEADERS.get(status), PROTOBUF)
    body = orjson.dumps(json_format.MessageToDict(message))
    return Response(body, status, _HEADERS.get(status), JSON)


def refusal(status: int, reason: str, headers: Headers) -> Response:
    code = _CODES.get(status, code_pb2.INVALID_ARGUMENT)
    return reply(status_pb2.Status(code=code, message=reason), headers, status)
