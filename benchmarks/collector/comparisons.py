"""What is measured of both collectors: batches, start-up, and one span a request."""

import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from benchmarks.collector.load import Client, over_grpc, over_http, send
from benchmarks.collector.measuring import cpu_seconds
from benchmarks.collector.report import Figure, Target
from benchmarks.collector.servers import BenchmarkError, MLflow, Server, Tracejury
from benchmarks.collector.workload import BATCH, SPANS_A_RUN, batches
from tracejury.collector import connect

_S = TypeVar("_S", bound=Server)
_CLIENTS = 50
_SCORING_PATIENCE = 3_600


@dataclass(frozen=True)
class Plan:
    peer: Path | None
    size: float
    score_seconds: float | None

    def runs(self, spans_at_full_size: int) -> int:
        return max(1, round(spans_at_full_size * self.size / SPANS_A_RUN))

    @property
    def warm_up_runs(self) -> int:
        return min(BATCH // SPANS_A_RUN, self.runs(10_000))


@dataclass(frozen=True)
class Ingest:
    spans_a_cpu_second: float
    bytes_a_span: float


def ingest(plan: Plan) -> Iterator[Figure]:
    peer = plan.peer and _ingest(MLflow(plan.peer), plan, 10_000)
    stored = _ingest(Tracejury(), plan, 100_000, "--no-score")
    scored = _ingest(Tracejury(), plan, 40_000)
    rate, size = (peer.spans_a_cpu_second, peer.bytes_a_span) if peer else (None, None)
    name = "Spans a CPU-second"
    yield Figure(
        f"{name}, --no-score", stored.spans_a_cpu_second, rate, Target(">=", 12, of_ratio=True)
    )
    yield Figure(
        f"{name}, scoring", scored.spans_a_cpu_second, rate, Target(">=", 2, of_ratio=True)
    )
    yield Figure("Bytes a span on disk, --no-score", stored.bytes_a_span, size, Target("<=", 700))
    yield Figure("Bytes a span on disk, scoring", scored.bytes_a_span, size)


def start_up(plan: Plan) -> Iterator[Figure]:
    def median(server: Server) -> float:
        return statistics.median(_seconds_to_start(server) for _ in range(3))

    peer = median(MLflow(plan.peer)) if plan.peer else None
    name = "Seconds to a first stored request"
    yield Figure(name, median(Tracejury()), peer, Target("<=", 0.2, of_ratio=True))


def single_spans(plan: Plan) -> Iterator[Figure]:
    peer = _single_spans(MLflow(plan.peer), over_http, plan, 2_000) if plan.peer else {}
    for protocol, client, beside in (("HTTP", over_http, peer), ("gRPC", over_grpc, {})):
        for name, ours in _single_spans(Tracejury(), client, plan, 20_000, "--no-score").items():
            yield Figure(f"One span a request, {protocol}: {name}", ours, beside.get(name))


def send_all(server: Server, bodies: list[bytes]) -> None:
    if failed := send(over_http(server), bodies).failed:
        raise BenchmarkError(f"{server.name} failed {failed:,} requests of {len(bodies):,}")


def _ingest(server: Server, plan: Plan, spans: int, *options: str) -> Ingest:
    runs, all_runs = plan.runs(spans), plan.runs(spans) + plan.warm_up_runs
    scorer = server if isinstance(server, Tracejury) and "--no-score" not in options else None

    def deliver(bodies: list[bytes]) -> None:
        send_all(server, bodies)
        if scorer:
            with connect(url=scorer.url) as store:
                store.wait_until_scored(_SCORING_PATIENCE)

    bodies = list(batches(first_run=plan.warm_up_runs, runs=runs))
    with server:
        with server.running(*options):
            deliver(list(batches(runs=plan.warm_up_runs)))
            start = cpu_seconds()
            deliver(bodies)
            cpu = _stop(server) - start
        size = server.bytes_on_disk()
        server.check_stored(all_runs * SPANS_A_RUN)
        if scorer:
            scorer.check_scored(all_runs)
    return Ingest(runs * SPANS_A_RUN / cpu, size / (all_runs * SPANS_A_RUN))


def _seconds_to_start(server: Server) -> float:
    first = [next(batches(1))]
    with server:
        with server.running():
            send_all(server, first)
            seconds = time.perf_counter() - server.started_at
        # It was killed, so the span is there only if the answer meant that it was stored.
        server.check_stored(1)
    return seconds


def _single_spans(
    server: _S, client: Callable[[_S], Client], plan: Plan, spans: int, *options: str
) -> dict[str, float]:
    bodies = list(batches(1, first_run=1, runs=plan.runs(spans)))
    with server:
        with server.running(*options):
            warm_up = send(client(server), batches(1, runs=1))
            start = cpu_seconds()
            delivery = send(client(server), bodies, _CLIENTS)
            cpu = _stop(server) - start
        server.check_stored(warm_up.accepted + delivery.accepted)
    return {
        "spans a second": delivery.accepted / delivery.seconds,
        "spans a CPU-second": delivery.accepted / cpu,
        "refusals, retried": delivery.refusals,
        "failed requests": delivery.failed,
    }


def _stop(server: Server) -> float:
    """The CPU time when its work is done. Our stop counts, for its checkpoint; the peer's not."""
    before = cpu_seconds()
    server.stop()
    return cpu_seconds() if isinstance(server, Tracejury) else before
