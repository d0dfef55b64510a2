"""A store of a million spans: the rate of ingest as it fills, memory, and look-ups."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from benchmarks.collector.comparisons import Plan, send_all
from benchmarks.collector.measuring import PeakMemory, cpu_seconds
from benchmarks.collector.report import Figure, Target
from benchmarks.collector.servers import BenchmarkError, Tracejury
from benchmarks.collector.workload import SPANS_A_RUN, batches
from tracejury.collector import Connection, connect
from tracejury.store import Selection
from tracejury.trajectory import TracejuryError

_LOOK_UPS = 20
_SCORING_PATIENCE = 6 * 3_600
_SUMS = "sum(cost_usd) AS usd, sum(input_tokens) AS tokens"
_GROUPINGS = {
    "steps": f"SELECT name AS model, {_SUMS} FROM steps WHERE kind = 'model' GROUP BY name",
    "spans": f"SELECT model, {_SUMS} FROM spans WHERE operation = 'model' GROUP BY model",
}


def large_store(plan: Plan) -> Iterator[Figure]:
    tenth = plan.runs(100_000)
    at = f"At {10 * tenth * SPANS_A_RUN:,} spans"
    with Tracejury() as server:
        with PeakMemory() as filling:
            # A restart on each side of the middle gives the first and the last tenth the same
            # work: each begins with nothing to checkpoint, and ends with a checkpoint.
            first = _fill(server, range(tenth), tenth)
            middle = _fill(server, range(tenth, 9 * tenth), tenth)
            last = _fill(server, range(9 * tenth, 10 * tenth), tenth)
        server.check_stored(10 * tenth * SPANS_A_RUN)
        yield Figure(f"{at}: spans a CPU-second, first tenth", first)
        yield Figure(f"{at}: spans a CPU-second, middle", middle)
        yield Figure(f"{at}: spans a CPU-second, last tenth", last)
        yield Figure(f"{at}: last tenth / first", last / first, target=Target(">=", 0.8))

        with PeakMemory() as scoring:
            with server.running():
                # A further tenth, since memory peaks when ingest and scoring go on at once.
                send_all(server, list(batches(first_run=10 * tenth, runs=tenth)))
                finished = _score(server, plan.score_seconds)
                if finished:
                    look_ups = _look_ups(server)
                    server.stop()
            if not finished:
                # Otherwise the scorers' CPU time would count as the look-ups'.
                with server.running("--no-score"):
                    look_ups = _look_ups(server)
                    server.stop()
        if finished:
            server.check_scored(11 * tenth)
        yield Figure(f"{at}: runs scored, of {11 * tenth:,}", server.scored_runs())
    for work, memory in (("filling", filling), ("ingest, scoring and look-ups", scoring)):
        yield Figure(f"{at}: peak MB (RSS), {work}", memory.bytes / 1e6, target=Target("<", 1_000))
    for name, seconds in look_ups.items():
        yield Figure(f"{at}: CPU-seconds to {name}", seconds, target=Target("<", 0.1))


def _fill(server: Tracejury, runs: range, at_a_time: int) -> float:
    """Spans a CPU-second, from ready to stopped."""
    bodies = list(batches(first_run=runs.start, runs=at_a_time))
    with server.running("--no-score"):
        start = cpu_seconds()
        send_all(server, bodies)
        for first_run in runs[at_a_time::at_a_time]:
            send_all(server, list(batches(first_run=first_run, runs=at_a_time)))
        server.stop()
        return len(runs) * SPANS_A_RUN / (cpu_seconds() - start)


def _score(server: Tracejury, seconds: float | None) -> bool:
    """Whether scoring ended within the time given."""
    start = time.monotonic()
    with connect(url=server.url) as store:
        try:
            store.wait_until_scored(seconds or _SCORING_PATIENCE)
        except TracejuryError:
            if seconds is None or time.monotonic() < start + seconds:
                raise
            return False
    return True


def _look_ups(server: Tracejury) -> dict[str, float]:
    with connect(url=server.url) as store:
        # By hash, so that the runs are from all over the store and their ids of any value.
        scored = "SELECT run_id FROM runs WHERE score IS NOT NULL ORDER BY md5(run_id)"
        if not (ids := store.sql(f"{scored} LIMIT {_LOOK_UPS}")["run_id"].to_pylist()):
            raise BenchmarkError("no run was scored in the time given")
        seconds = {"fetch a run": _mean_cpu(partial(_fetch, store), ids)}
        for table, query in _GROUPINGS.items():
            seconds[f"group {table} by model"] = _mean_cpu(
                partial(_group, store), [query] * _LOOK_UPS
            )
    return seconds


def _mean_cpu(look_up: Callable[[str], None], arguments: Sequence[str]) -> float:
    """Timed together, since the kernel reports CPU time in hundredths of a second."""
    start = cpu_seconds()
    for argument in arguments:
        look_up(argument)
    return (cpu_seconds() - start) / len(arguments)


def _fetch(store: Connection, run_id: str) -> None:
    run = Selection(ids=[run_id])
    found = [len(list(fetch(run))) for fetch in (store.trajectories, store.reports, store.spans)]
    if found != [1, 1, SPANS_A_RUN]:
        raise BenchmarkError(f"run {run_id} has these trajectories, reports and spans: {found}")


def _group(store: Connection, query: str) -> None:
    groups = store.sql(query).to_pylist()
    if not groups or not all(group["model"] and group["tokens"] for group in groups):
        raise BenchmarkError(f"{query} gave {groups}")
