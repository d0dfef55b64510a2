"""OTLP over gRPC."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

import grpc

from tracejury.collector._access import Access, ForbiddenError, NoTokenError, Right
from tracejury.collector._intake import BusyError, Intake, TooLargeError
from tracejury.collector._signals import DECODED_AT_ONCE, SIGNALS, Signal
from tracejury.collector._tls import Tls
from tracejury.trajectory import TracejuryError

_GRACE = 10.0
# Threads beyond the queue's places, which are free to refuse at once.
_SPARE_THREADS = 8
_CODES = {
    BusyError: grpc.StatusCode.UNAVAILABLE,
    TooLargeError: grpc.StatusCode.RESOURCE_EXHAUSTED,
    NoTokenError: grpc.StatusCode.UNAUTHENTICATED,
    ForbiddenError: grpc.StatusCode.PERMISSION_DENIED,
}


@contextmanager
def serving_grpc(
    address: str, intake: Intake, access: Access, tls: Tls | None = None
) -> Iterator[int]:
    """Gives the port. On leaving, calls under way are finished."""
    options = [
        # With it, a second collector would silently take half of the connections.
        ("grpc.so_reuseport", 0),
        ("grpc.max_receive_message_length", intake.limits.request_bytes),
        # A sender that vanishes in mid-call must not keep its place in the queue for hours.
        ("grpc.keepalive_time_ms", 60_000),
        # Nor must one that stalls. Exporters connect again unnoticed.
        ("grpc.max_connection_age_ms", 240_000),
        ("grpc.max_connection_age_grace_ms", 60_000),
    ]
    threads = intake.limits.queued_requests + _SPARE_THREADS
    with ThreadPoolExecutor(threads, thread_name_prefix="tracejury-grpc") as pool:
        decoders = threading.Semaphore(DECODED_AT_ONCE)
        handlers = [_handler(s, partial(_export, s, intake, access, decoders)) for s in SIGNALS]
        server = grpc.server(pool, handlers, options=options)
        try:
            if tls:
                pair = tls.key.read_bytes(), tls.cert.read_bytes()
                port = server.add_secure_port(address, grpc.ssl_server_credentials([pair]))
            else:
                port = server.add_insecure_port(address)
        except RuntimeError as error:
            raise TracejuryError(f"cannot listen on {address} for gRPC") from error
        server.start()
        try:
            yield port
        finally:
            server.stop(_GRACE).wait()


def _handler(signal: Signal, answer: Callable[..., bytes]) -> grpc.GenericRpcHandler:
    # On the wire a unary call is a stream of one. Taken so, it is not read until it is admitted.
    export: grpc.RpcMethodHandler[bytes, bytes] = grpc.stream_unary_rpc_method_handler(answer)
    return grpc.method_handlers_generic_handler(signal.grpc_service, {"Export": export})


def _export(
    signal: Signal,
    intake: Intake,
    access: Access,
    decoders: threading.Semaphore,
    messages: Iterator[bytes],
    context: grpc.ServicerContext,
) -> bytes:
    try:
        authorization = dict(context.invocation_metadata()).get("authorization", "")
        access.require(Right.SEND, str(authorization))
        with intake.place() as place:
            body = next(messages, b"")
            place.hold(len(body))
            with decoders:
                response, stored = signal.export(intake, body, False)
            if stored:
                stored.result()
            return response.SerializeToString()
    except TracejuryError as error:
        if isinstance(error, NoTokenError | ForbiddenError):
            intake.count("unauthorized")
        context.abort(_CODES.get(type(error), grpc.StatusCode.INVALID_ARGUMENT), str(error))
