"""The collector: receivers, store and scorer, started and stopped in the right order."""

import ipaddress
import os
import secrets
from contextlib import ExitStack
from typing import TYPE_CHECKING, Self, Unpack

from tracejury.collector._access import TOKEN_VARIABLE, is_loopback
from tracejury.collector._address import Address, remove_address, write_address
from tracejury.collector._connect import open_or_find, store_path
from tracejury.collector._intake import Intake, Limits
from tracejury.store._store import Store
from tracejury.trajectory import TracejuryError

if TYPE_CHECKING:
    from tracejury.evaluator._options import Options

_IDLE_TIMEOUT = 30.0
_PATIENCE = 3.0


class Collector:
    """Takes OTLP into the store at `db` and scores each run, in background threads.

    Use it as a context manager. Leaving it finishes the requests under way, and scores what is
    complete. A port of 0 picks a free one. Off loopback, `token` defaults to TRACEJURY_TOKEN.
    With `history`, a run is scored with the earlier runs of its conversation as evidence. The
    other options are those of `evaluate`.
    """

    http_url: str
    grpc_address: str

    def __init__(
        self,
        db: str | os.PathLike[str] | None = None,
        *,
        host: str = "127.0.0.1",
        grpc_port: int = 4317,
        http_port: int = 4318,
        score: bool = True,
        idle_timeout: float | None = None,
        history: bool = True,
        token: str | None = None,
        **options: "Unpack[Options]",
    ) -> None:
        # Imported here, so that a command that only reads the store loads no scorer.
        from tracejury.evaluator._options import make_plan

        self.idle_timeout = _IDLE_TIMEOUT if idle_timeout is None else idle_timeout
        if not self.idle_timeout > 0:
            raise TracejuryError("the idle timeout must be more than 0 seconds")
        self.db = store_path(db)
        self._host = host
        self._grpc_port = grpc_port
        self._http_port = http_port
        self._score = score
        self._plan = make_plan(**options)
        self._history = history
        self._token = token
        self._limits = Limits()

    def __enter__(self) -> Self:
        with ExitStack() as parts:
            self._start(parts)
            self._parts = parts.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._parts.close()

    def _start(self, parts: ExitStack) -> None:
        # Imported here, so that a command that only reads the store loads no server.
        from tracejury.collector._api import Api
        from tracejury.collector._app import make_app
        from tracejury.collector._grpc import serving_grpc
        from tracejury.collector._http import authority, listen, resolve, serving_http
        from tracejury.collector._scoring import Scorer

        ip = resolve(self._host)
        token = self._token_for(ip)
        store = self._store = parts.enter_context(self._open())
        listener = parts.enter_context(listen(ip, self._http_port, "HTTP"))
        http_port = listener.getsockname()[1]
        # Tried first, because gRPC reports a busy port at length and without the cause.
        listen(ip, self._grpc_port, "gRPC").close()

        if self._score:
            self._plan = self._plan.day_by_day(self.db.with_name(f"{self.db.name}.budget"))
        scorer = Scorer(store, self._plan, self.idle_timeout, self._history)
        if self._score:
            parts.enter_context(scorer.running())
        intake = Intake(store, self._limits, scorer.wake)
        grpc_port = parts.enter_context(serving_grpc(authority(ip, self._grpc_port), intake, token))
        instance = secrets.token_hex(8)
        app = make_app(Api(store, intake, scoring=self._score), intake, token, instance)
        parts.enter_context(serving_http(listener, app))
        self.grpc_address = authority(ip, grpc_port)
        self.http_url = f"http://{authority(ip, http_port)}"

        # Removed first on the way out: a command that comes then waits for the final scores.
        local_url = f"http://{authority(_reachable(ip), http_port)}"
        write_address(self.db, Address(local_url, instance, token))
        parts.callback(remove_address, self.db.resolve())

    def _token_for(self, ip: str) -> str | None:
        offered = self._token or ("" if is_loopback(ip) else os.environ.get(TOKEN_VARIABLE, ""))
        token = offered.strip()
        if not token and not is_loopback(ip):
            raise TracejuryError(f"{self._host} is not a loopback address: set {TOKEN_VARIABLE}")
        if not (token.isascii() and token.isprintable()):
            raise TracejuryError(f"{TOKEN_VARIABLE} must be printable ASCII")
        return token or None

    def _open(self) -> Store:
        found = open_or_find(self.db, create=True, patience=_PATIENCE)
        if isinstance(found, Address):
            raise TracejuryError(f"{self.db} is held by the collector at {found.url}")
        return found


def _reachable(ip: str) -> str:
    if not ipaddress.ip_address(ip).is_unspecified:
        return ip
    return "::1" if ":" in ip else "127.0.0.1"
