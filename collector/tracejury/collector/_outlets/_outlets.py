"""The collector's one handle on all that it sends."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

from tracejury.collector._outlets._destinations import Destinations
from tracejury.collector._outlets._evaluations import evaluation_events
from tracejury.collector._outlets._outbox import Message, Outbox
from tracejury.collector._outlets._post import failure_post
from tracejury.collector._outlets._sender import Courier, Sender
from tracejury.collector._outlets._signals import LOGS, SPANS, Signal
from tracejury.scoring._report import Report
from tracejury.trajectory import LogRecord, Span, Trajectory
from tracejury.trajectory._span import Telemetry

_POSTS = "webhook posts"
_OUTLETS = {"forward": (SPANS.lane, LOGS.lane), "webhook": (_POSTS,)}
_SECONDS_TO_FINISH = 3.0


@dataclass(frozen=True, slots=True)
class OutletStatus:
    """Counts are of spans, log records and posts, since the outbox was made."""

    name: str
    queued: int
    queued_bytes: int
    sent: int
    dropped: int
    last_error: str | None


class Outlets:
    """Enter it while holding the store. Any thread may then call it.

    Each call returns once its messages are on disk, or raises `StoreFailedError`.
    """

    _outbox: Outbox

    def __init__(self, db: Path, destinations: Destinations) -> None:
        self._path = Path(f"{db.resolve()}.outbox")
        self._to = destinations
        self._senders: dict[str, Sender] = {}
        self._wants_telemetry = bool(destinations.forward_to) and destinations.forward != "scores"
        self.wants_scores = bool(destinations.forward_to) and destinations.forward != "spans"
        self.wants_failures = bool(destinations.webhook)

    def __enter__(self) -> Self:
        to = self._to
        if to.forward_to or to.webhook:
            self._outbox = Outbox(self._path, to.outbox_bytes)
        if to.forward_to:
            for signal in (SPANS, LOGS):
                connect = partial(_exporter, to.forward_to, to, signal)
                sender = Sender(self._outbox, signal.lane, connect, to.fit_to_show, signal.halve)
                self._senders[signal.lane] = sender
        if to.webhook:
            connect = partial(_webhook, to.webhook, to)
            self._senders[_POSTS] = Sender(self._outbox, _POSTS, connect, to.fit_to_show)
        return self

    def __exit__(self, *_: object) -> None:
        deadline = time.monotonic() + _SECONDS_TO_FINISH
        for sender in self._senders.values():
            sender.hurry()
        for sender in self._senders.values():
            sender.stop(max(0, deadline - time.monotonic()))
        if self._senders:
            self._outbox.close()

    def received(self, telemetry: Sequence[Telemetry]) -> None:
        """Give it only what is new to the store: that is what ends a loop of collectors."""
        if self._wants_telemetry:
            self._forward(SPANS, [item for item in telemetry if isinstance(item, Span)])
            self._forward(LOGS, [item for item in telemetry if isinstance(item, LogRecord)])

    def scored(self, results: Sequence[tuple[Trajectory, Report]]) -> None:
        if self.wants_scores:
            now = time.time_ns()
            self._forward(LOGS, [e for result in results for e in evaluation_events(*result, now)])

    def failed(self, results: Sequence[tuple[Trajectory, Report]]) -> None:
        if self.wants_failures and results:
            self._outbox.add(_POSTS, [Message(failure_post(*result), 1) for result in results])
            self._senders[_POSTS].wake()

    def status(self) -> list[OutletStatus]:
        return [
            self._status(name, lanes)
            for name, lanes in _OUTLETS.items()
            if lanes[0] in self._senders
        ]

    def _status(self, name: str, lanes: Sequence[str]) -> OutletStatus:
        tallies = [self._outbox.tally(lane) for lane in lanes]
        errors = filter(None, (self._senders[lane].last_error for lane in lanes))
        return OutletStatus(
            name,
            queued=sum(each.queued for each in tallies),
            queued_bytes=sum(each.queued_bytes for each in tallies),
            sent=sum(each.sent for each in tallies),
            dropped=sum(each.dropped for each in tallies),
            last_error="; ".join(errors) or None,
        )

    def _forward(self, signal: Signal, items: Sequence[Telemetry]) -> None:
        if items:
            messages = signal.messages(items)
            left_out = len(items) - sum(message.items for message in messages)
            self._outbox.add(signal.lane, messages, dropped=left_out)
            self._senders[signal.lane].wake()


# The clients are slow to import, so each is loaded by its sender's thread, when first needed.


def _exporter(url: str, to: Destinations, signal: Signal) -> Courier:
    if to.forward_protocol == "grpc":
        from tracejury.collector._outlets._grpc import OtlpOverGrpc

        return OtlpOverGrpc(url, to.forward_headers, signal)
    from tracejury.collector._outlets._http import OtlpOverHttp

    return OtlpOverHttp(url, to.forward_headers, signal)


def _webhook(url: str, to: Destinations) -> Courier:
    from tracejury.collector._outlets._http import Webhook

    return Webhook(url, to.webhook_headers)
