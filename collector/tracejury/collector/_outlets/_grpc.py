"""Exporting over gRPC, and what each status means."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import grpc
from google.protobuf.message import DecodeError
from google.rpc.error_details_pb2 import RetryInfo
from google.rpc.status_pb2 import Status

from tracejury.collector._access import is_loopback
from tracejury.collector._outlets._sender import TIMEOUT, Answer
from tracejury.collector._outlets._signals import Signal

_RETRYABLE = (
    "CANCELLED",
    "DEADLINE_EXCEEDED",
    "ABORTED",
    "OUT_OF_RANGE",
    "UNAVAILABLE",
    "DATA_LOSS",
)
# OTLP would drop these. But they say that a setting is wrong, and nothing of the message.
_TO_MEND = ("UNAUTHENTICATED", "PERMISSION_DENIED", "UNIMPLEMENTED", "NOT_FOUND")
# One status stands for a spent quota and for a large message. Only its words tell them apart.
_OF_SIZE = re.compile(r"(?i)large|big|size|bytes|[KM]i?B\b")


class OtlpOverGrpc:
    def __init__(self, base: str, headers: Mapping[str, str], signal: Signal) -> None:
        url = urlsplit(base)
        is_secure = url.scheme == "https"
        target = url.netloc if url.port else f"{url.netloc}:{443 if is_secure else 4317}"
        options = [
            ("grpc.enable_http_proxy", int(not is_loopback(url.hostname or ""))),
            # The sender backs off already, and the channel's own wait would grow to two minutes.
            ("grpc.initial_reconnect_backoff_ms", 200),
            ("grpc.max_reconnect_backoff_ms", 5000),
        ]
        if is_secure:
            trusted = os.environ.get("SSL_CERT_FILE")
            roots = grpc.ssl_channel_credentials(Path(trusted).read_bytes() if trusted else None)
            self._channel = grpc.secure_channel(f"dns:///{target}", roots, options)
        else:
            self._channel = grpc.insecure_channel(f"dns:///{target}", options)
        self._export: Any = self._channel.unary_unary(signal.grpc_method)
        self._metadata = tuple((name.lower(), value) for name, value in headers.items())
        self._signal = signal

    def close(self) -> None:
        self._channel.close()

    def send(self, body: bytes) -> Answer:
        try:
            return self._signal.taken(self._export(body, TIMEOUT, self._metadata))
        except grpc.RpcError as error:
            code, said, wait = error.code().name, error.details() or "", _asked_wait(error)
        reason, is_exhausted = f"{code}: {said}", code == "RESOURCE_EXHAUSTED"
        if code in _RETRYABLE or code in _TO_MEND or (is_exhausted and wait is not None):
            return Answer("later", reason, wait or 0)
        return Answer("too_large" if is_exhausted and _OF_SIZE.search(said) else "refused", reason)


def _asked_wait(error: Any) -> float | None:
    details = dict(error.trailing_metadata() or ()).get("grpc-status-details-bin", b"")
    with suppress(DecodeError):
        for detail in Status.FromString(details).details:
            if detail.Unpack(info := RetryInfo()):
                return float(max(0, info.retry_delay.ToNanoseconds() / 1e9))
    return None
