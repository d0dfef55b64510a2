"""An OTLP endpoint of one process's own, which keeps what it is sent in memory."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Self

from tracejury.collector._access import Access
from tracejury.collector._app import make_app
from tracejury.collector._grpc import serving_grpc
from tracejury.collector._http import authority, listen, serving_http
from tracejury.collector._intake import MIB, BusyError, Intake, Limits, Place, TooLargeError
from tracejury.trajectory import TracejuryError
from tracejury.trajectory._span import Telemetry
from tracejury.workflows._trials._one_port import LOOPBACK, one_port

MOST_BYTES = 64 * MIB
MOST_RECORDS = 100_000


class Capture:
    """The port tells whose spans they are, so nothing that a sender sets can mix two senders up.

    Leaving it finishes the requests under way.
    """

    endpoint: str
    """For HTTP and gRPC alike, since exporters of both read the same variable."""

    def __init__(self) -> None:
        self.telemetry: list[Telemetry] = []
        self.refusal: str | None = None
        """Why some of what was sent is not here."""
        self.size = 0
        self._intake = _WatchedIntake(self)
        self._servers = ExitStack()
        self._servers.callback(self._intake.close)

    def __enter__(self) -> Self:
        self._front = one_port(http=self._start_http, grpc=self._start_grpc)
        self.endpoint = f"http://{authority(LOOPBACK, self._front.__enter__())}"
        return self

    def __exit__(self, *_: object) -> None:
        with self._servers:
            self._front.__exit__(None, None, None)

    def add(self, *requests: Sequence[Telemetry], settled: bool) -> int:
        telemetry = [item for request in requests for item in request]
        if self.size > MOST_BYTES or len(self.telemetry) + len(telemetry) > MOST_RECORDS:
            limits = f"{MOST_BYTES // MIB} MiB or {MOST_RECORDS:,} spans and log records"
            raise TooLargeError(f"it is over the limit of {limits}")
        self.telemetry += telemetry
        return len(telemetry)

    def _start_http(self) -> int:
        listener = self._servers.enter_context(listen(LOOPBACK, 0, "HTTP"))
        self._servers.enter_context(serving_http(listener, make_app(self._intake, Access())))
        return int(listener.getsockname()[1])

    def _start_grpc(self) -> int:
        return self._servers.enter_context(
            serving_grpc(authority(LOOPBACK, 0), self._intake, Access())
        )


class _WatchedIntake(Intake):
    def __init__(self, capture: Capture) -> None:
        super().__init__(capture, Limits(MOST_BYTES, MOST_BYTES))
        self._capture = capture

    @contextmanager
    def place(self) -> Iterator[Place]:
        with super().place() as place:
            try:
                yield place
            except TracejuryError as error:
                if not isinstance(error, BusyError):  # The sender tries that again.
                    self._capture.refusal = self._capture.refusal or str(error)
                raise
            with self._lock:
                self._capture.size += place.size
