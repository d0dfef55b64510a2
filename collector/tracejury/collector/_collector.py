"""The collector: receivers, store and scorer, started and stopped in the right order."""

import ipaddress
import os
import secrets
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from typing import Any, Self

from starlette.routing import Route

from tracejury.collector._access import TOKEN_VARIABLE, Access, is_loopback
from tracejury.collector._address import Address, remove_address, write_address
from tracejury.collector._api import Api
from tracejury.collector._app import make_app
from tracejury.collector._connect import open_or_find, store_path
from tracejury.collector._doors import api_doors, watching_doors
from tracejury.collector._grpc import serving_grpc
from tracejury.collector._http import authority, listen, resolve, serving_http
from tracejury.collector._intake import Intake, Limits
from tracejury.collector._judge import Brief
from tracejury.collector._log import log
from tracejury.collector._masking import mask_key
from tracejury.collector._metrics import REFUSALS, Metrics
from tracejury.collector._news import News
from tracejury.collector._outlets import Destinations, Outlets
from tracejury.collector._publisher import publishing
from tracejury.collector._scoring import Scorer
from tracejury.collector._settings import Settings
from tracejury.collector._status import Running, Status
from tracejury.collector._tls import checked_tls
from tracejury.collector._upkeep import upkeep
from tracejury.collector._workers import make_crew
from tracejury.evaluator._options import Options, make_plan
from tracejury.scoring._masker import Masker
from tracejury.store._counts import counts
from tracejury.store._database import Share
from tracejury.store._store import Store
from tracejury.trajectory import TracejuryError
from tracejury.trajectory._keys import unknown_key

_PATIENCE = 3.0
# Of the cap on memory. The rest is for requests, results, threads, and what DuckDB does not count.
_DUCKDB_SHARE, _DUCKDB_SHARE_FOR_BULK = 1 / 16, 1 / 4
_DUCKDB_LEAST = 250 * 10**6


class Collector:
    """Takes OTLP into the store at `db` and scores each run, in the background.

    Use it as a context manager. Leaving it finishes the requests under way, and scores what is
    complete. The keywords are the settings of `tracejury serve` and the options of `evaluate`. A
    port of 0 picks a free one. Off loopback, `token` defaults to TRACEJURY_TOKEN.
    """

    http_url: str
    grpc_address: str

    def __init__(self, db: str | os.PathLike[str] | None = None, **given: Any) -> None:
        known = [*Settings.model_fields, *Options.__annotations__]
        for stray in given.keys() - known:
            raise TypeError(unknown_key(stray, known))
        own = {name: given.pop(name) for name in given.keys() & Settings.model_fields}
        self._settings = settings = Settings.of(own)
        if settings.drop_non_agent and not settings.score:
            raise TracejuryError("drop_non_agent needs scoring, which finds what a trace holds")
        self.db = store_path(db)
        self.idle_timeout = settings.idle_timeout
        self._tls = checked_tls(settings.tls_cert, settings.tls_key)
        self._outlets = Outlets(self.db, _destinations(settings))
        self._plan = make_plan(**given)
        self._limits = Limits()
        self._pages: Callable[[Store, Access, Masker | None], list[Route]] = lambda *_: []

    def __enter__(self) -> Self:
        with ExitStack() as parts:
            self._start(parts)
            self._parts = parts.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._parts.close()

    def _start(self, parts: ExitStack) -> None:
        settings, tls = self._settings, self._tls
        ip = resolve(settings.host)
        access = self._access = access_at(ip, settings)
        if not self.db.exists():  # Or a busy port would leave an empty store behind.
            listen(ip, settings.http_port, "HTTP").close()
            listen(ip, settings.grpc_port, "gRPC").close()
        store = self._store = parts.enter_context(self._open())
        listener = parts.enter_context(listen(ip, settings.http_port, "HTTP"))
        http_port = listener.getsockname()[1]
        # Tried first, because gRPC reports a busy port at length and without the cause.
        listen(ip, settings.grpc_port, "gRPC").close()

        masker, metrics = self._masker(), Metrics(self._status)
        self._start_work(parts, masker, metrics)
        intake = Intake(store, self._limits, masker.telemetry if masker else list)
        self._intake = parts.enter_context(closing(intake))
        grpc = serving_grpc(authority(ip, settings.grpc_port), intake, access, tls)
        self.grpc_address = authority(ip, parts.enter_context(grpc))
        instance, own_token = secrets.token_hex(8), secrets.token_urlsafe()
        access.entrust(own_token)
        api = Api(store, intake, masker, self._status, scoring=settings.score)
        doors = [*api_doors(api, intake), *watching_doors(instance, self._problem, metrics.text)]
        app = make_app(intake, access, doors, self._pages(store, access, masker))
        parts.enter_context(serving_http(listener, app, tls))
        scheme = "https" if tls else "http"
        self.http_url = f"{scheme}://{authority(ip, http_port)}"

        # Removed first on the way out: a command that comes then waits for the final scores.
        local_url = f"{scheme}://{authority(reachable(ip), http_port)}"
        certificate = tls.certificate if tls else None
        write_address(self.db, Address(local_url, instance, own_token, certificate))
        parts.callback(remove_address, self.db.resolve())

    def _start_work(self, parts: ExitStack, masker: Masker | None, metrics: Metrics) -> None:
        """All that goes on behind the receivers."""
        settings, store = self._settings, self._store
        self._started_at = time.monotonic()
        # Before the scorer, so that it stops later, and has the last results.
        self._publisher = parts.enter_context(publishing(store.database, settings))
        if settings.score:
            self._plan = self._plan.day_by_day(self.db.with_name(f"{self.db.name}.budget"))
        brief = Brief(self._plan, settings.history, masker)
        self._crew = make_crew(brief, settings.workers, settings.score_timeout)
        self._scorer = Scorer(store, self._crew, settings.idle_timeout)
        store.listener = News(parts.enter_context(self._outlets), metrics, self._scorer.wake)
        if settings.score:
            parts.enter_context(self._scorer.running())
        parts.enter_context(upkeep(store, settings, metrics.count_deleted))

    def _masker(self) -> Masker | None:
        if not (mask := self._settings.mask):
            return None
        return Masker(mask_key(self.db), secrets="secrets" in mask, personal="personal" in mask)

    def _open(self) -> Store:
        cap = self._settings.memory
        memory = max(int(cap * _DUCKDB_SHARE), _DUCKDB_LEAST)
        # A second thread makes each insert dearer, and would let one query take every core.
        share = Share(memory, int(cap * _DUCKDB_SHARE_FOR_BULK), threads=1)
        found = open_or_find(self.db, create=True, patience=_PATIENCE, share=share)
        if isinstance(found, Address):
            raise TracejuryError(f"{self.db} is held by the collector at {found.url}")
        return found

    def _problem(self) -> str | None:
        if self._store.database.broken:
            return "the store must be opened again"
        if self._store.database.lacks_room():
            return "the disk is full"
        return "the queue is full" if self._intake.is_full() else None

    def _status(self) -> Status:
        settings, tally = self._settings, self._intake.tally
        running = Running(
            seconds=time.monotonic() - self._started_at,
            problem=self._problem(),
            scoring=str(self._plan) if settings.score else None,
            held_up=self._scorer.held_up,
            workers=settings.workers if settings.score else 0,
            workers_lost=self._crew.lost,
            refused_requests={cause: tally[cause] for cause in REFUSALS},
            rejected_items=tally["rejected"],
            outlets=self._outlets.status()
            + ([self._publisher.status()] if self._publisher else []),
        )
        return Status(counts(self._store.database), running)


def access_at(ip: str, settings: Settings, *, receives: bool = True) -> Access:
    if is_loopback(ip):
        return Access(settings.send_token, settings.read_token, [settings.token])
    token = settings.token or Settings.of({"token": os.environ.get(TOKEN_VARIABLE, "")}).token
    access = Access(settings.send_token, settings.read_token, [token])
    if access.is_open:
        raise TracejuryError(
            f"{settings.host} is not a loopback address, so it needs tokens: set "
            f"TRACEJURY_SEND_TOKEN, TRACEJURY_READ_TOKEN and, for changes, {TOKEN_VARIABLE}"
        )
    if token and not settings.send_token and receives:
        log.warning("agents need a send_token: %s also reads and deletes", TOKEN_VARIABLE)
    return access


def _destinations(settings: Settings) -> Destinations:
    names = ("forward_to", "forward_protocol", "forward", "forward_headers", "webhook")
    given = {name: getattr(settings, name) for name in (*names, "webhook_headers")}
    return Destinations(**given, outbox_bytes=settings.outbox_size)


def reachable(ip: str) -> str:
    if not ipaddress.ip_address(ip).is_unspecified:
        return ip
    return "::1" if ":" in ip else "127.0.0.1"
