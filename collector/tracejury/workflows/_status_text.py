"""A store's status, for a terminal."""

from collections.abc import Iterator
from datetime import timedelta

from tracejury.collector._status import Running, Status
from tracejury.store._counts import Counts
from tracejury.writers._plain import one_line

Fact = tuple[str, str]
_LONGEST_FACT = 400


def status_text(status: Status) -> str:
    facts = [*_of_collector(status.collector), *_of_store(status.store)]
    return "\n".join(f"{name:<10} {one_line(fact, _LONGEST_FACT)}" for name, fact in facts)


def _of_collector(running: Running | None) -> Iterator[Fact]:
    if running is None:
        yield "Collector", "none is running, so nothing pending is being scored"
        return
    state = f"not ready: {running.problem}" if running.problem else "ready"
    yield "Collector", f"{state}; up for {_duration(running.seconds)}"
    if running.scoring is None:
        yield "Scoring", "off (--no-score), so nothing pending is being scored"
    else:
        workers = f"workers: {running.workers}, lost so far: {running.workers_lost}"
        yield "Scoring", f"on, {running.scoring}; {workers}"
    if running.held_up:
        yield "", f"held up: {running.held_up}"
    refused = _counted(running.refused_requests)
    yield "Refused", f"requests: {refused}; invalid spans and records: {running.rejected_items:,}"
    for outlet in running.outlets:
        counts = {"sent": outlet.sent, "queued": outlet.queued, "dropped": outlet.dropped}
        yield outlet.name.capitalize(), _counted(counts)
        if outlet.last_error:
            yield "", f"last error: {outlet.last_error}"


def _of_store(store: Counts) -> Iterator[Fact]:
    held = _counted({"spans": store.spans, "log records": store.logs})
    yield "Store", f"{held}; {store.bytes / 1e6:,.1f} MB, format {store.store_format}"
    yield "Runs", _counted(store.verdicts)
    if store.to_rescore:
        yield "", f"to be scored again: {store.to_rescore:,}"
    for state, traces in store.unscored.items():
        is_waiting = state == "pending" and store.longest_wait >= 1
        wait = f"; the longest wait is {_duration(store.longest_wait)}" * is_waiting
        yield state.capitalize(), f"traces: {traces:,}{wait}"
        reasons = [each for each in store.reasons if each.state == state]
        for each in reasons:
            yield "", f"{each.traces:,}: {each.reason}"
        if others := traces - sum(each.traces for each in reasons):
            yield "", f"{others:,}: other reasons"


def _counted(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in counts.items())


def _duration(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))
