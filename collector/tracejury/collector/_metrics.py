"""Prometheus metrics. They count from the collector's start, and deleting runs lowers none."""

import math
import threading
import time
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import get_args

from prometheus_client import CollectorRegistry, Metric, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily

from tracejury.collector._status import Status
from tracejury.scoring._report import Verdict
from tracejury.store._deleting import Deleted
from tracejury.store._replace import Change
from tracejury.store._statements import Row
from tracejury.trajectory import Span
from tracejury.trajectory._span import Telemetry
from tracejury.writers._plain import one_line

REFUSALS = ("busy", "too_large", "invalid", "unauthorized")

_WHO = ("agent", "version", "environment")
# Senders choose these labels, and each new one is kept here and in Prometheus.
_MOST_AGENTS, _MOST_NAMES, _LONGEST_LABEL = 200, 200, 100
# Each release brings a new version, so one that has gone quiet must give up its place.
_SECONDS_TO_RETIRE = 3600.0
_OTHERS = "(other)"
_REMEMBERED_RUNS = 10_000
_SCORE_BUCKETS = ("20.0", "40.0", "50.0", "60.0", "70.0", "80.0", "90.0", "95.0", "100.0", "+Inf")

_OF_THE_COLLECTOR = {
    "stored": ("New spans and log records.", "kind"),
    "deleted_spans": ("Spans deleted for their age.", "cause"),
    "judging_usd": ("What our own model calls cost.",),
}
_OF_AN_AGENT = {
    "runs": ("Runs that have a final result.", "verdict"),
    "findings": ("Findings in those runs.", "rule", "severity"),
    "halts": ("Runs that the kernel halted.",),
    "tokens": ("Tokens that agents used.", "direction"),
    "cost_usd": ("What agents spent, where prices are known.",),
    "metric_points": ("The sum of a metric's scores.", "metric"),
    "metric_runs": ("Runs that a metric scored.", "metric"),
}

_Amounts = dict[tuple[str, ...], float]
"""By a counter's name, followed by the values of its own labels."""
_SCORED, _POINTS = ("scored",), ("points",)


@dataclass(slots=True)
class _Agent:
    amounts: _Amounts
    seen_at: float = 0.0


class Metrics:
    def __init__(
        self, status: Callable[[], Status], clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._status = status
        self._clock = clock
        self._lock = threading.Lock()
        self._own = _zeros(
            *(("stored", kind) for kind in ("span", "log")),
            *(("deleted_spans", cause) for cause in ("retention", "non_agent")),
            ("judging_usd",),
        )
        self._agents: dict[tuple[str, ...], _Agent] = {}
        self._names: set[str] = set()
        self._counted: OrderedDict[int, _Amounts] = OrderedDict()
        """What the latest runs have added, by the hash of a run's id and its first trace."""
        self._registry = CollectorRegistry()
        self._registry.register(self)
        ProcessCollector(registry=self._registry)

    def text(self) -> bytes:
        return generate_latest(self._registry)

    def count_received(self, telemetry: Sequence[Telemetry]) -> None:
        spans = sum(isinstance(item, Span) for item in telemetry)
        with self._lock:
            _add(self._own, {("stored", "span"): spans, ("stored", "log"): len(telemetry) - spans})

    def count_deleted(self, cause: str, deleted: Deleted) -> None:
        with self._lock:
            _add(self._own, {("deleted_spans", cause): deleted.spans})

    def count_result(self, change: Change) -> None:
        """A run that comes again adds only what it has gained: usage, findings, a new verdict."""
        run = change.rows.run
        with self._lock:
            _add(self._own, {("judging_usd",): _amount(run["judging_usd"])})
            if change.rescored:
                return
            gains = self._gains(change)
            amounts = self._agent(run).amounts
            _add(amounts, gains)
            if _SCORED in gains:
                _add(amounts, self._scores(change))

    def _gains(self, change: Change) -> _Amounts:
        run, traces = change.rows.run, change.rows.trace_ids or [""]
        now = defaultdict(float, _outline(run))
        now["halts",] = float(run["halted"])
        now[_SCORED] = float(run["score"] is not None)
        for finding in change.rows.tables["findings"]:
            now["findings", self._name(finding["rule"]), finding["severity"]] += 1

        # Before it was joined to others, or came to share its trace, it went by a trace's id.
        keys = {hash((run_id, trace)) for trace in traces for run_id in (run["run_id"], trace)}
        counted: _Amounts = {}
        for key in keys:
            _add(counted, self._counted.pop(key, {}))
        before = change.before
        if not counted and before and before["final"] and set(before["trace_ids"]) & set(traces):
            # Long ago, or before we started. What the store does not recall is taken as counted.
            counted = {**now, ("runs", run["verdict"]): 0, **_outline(before)}

        gains = {key: more for key in now if (more := now[key] - counted.get(key, 0)) > 0}
        _add(counted, gains)
        self._counted[hash((run["run_id"], traces[0]))] = counted
        if len(self._counted) > _REMEMBERED_RUNS:
            self._counted.popitem(last=False)
        return gains

    def _scores(self, change: Change) -> _Amounts:
        score = change.rows.run["score"]
        amounts: _Amounts = {("bucket", top): 1 for top in _SCORE_BUCKETS if score <= float(top)}
        amounts[_POINTS] = score
        for row in change.rows.tables["scores"]:
            if row["source"] == "index" and row["score"] is not None:
                name = self._name(row["metric"])
                _add(amounts, {("metric_points", name): row["score"], ("metric_runs", name): 1})
        return amounts

    def _agent(self, run: Row) -> _Agent:
        now, agents = self._clock(), self._agents
        who = tuple(map(_label, (run["agent"], run["agent_version"], run["environment"])))
        others = (_OTHERS,) * len(_WHO)
        if who not in agents and len(agents) - (others in agents) >= _MOST_AGENTS:
            quietest = min(agents.keys() - {others}, key=lambda each: agents[each].seen_at)
            if now - agents[quietest].seen_at >= _SECONDS_TO_RETIRE:
                del agents[quietest]
            else:
                who = others
        if who not in agents:
            # Zeros, since Prometheus sees no rise in a series that starts at one.
            agents[who] = _Agent(
                _zeros(
                    *(("runs", verdict) for verdict in get_args(Verdict)),
                    *(("tokens", direction) for direction in ("input", "output")),
                    *(("halts",), ("cost_usd",)),
                )
            )
        agents[who].seen_at = now
        return agents[who]

    def _name(self, name: str) -> str:
        """Of a rule or a metric, which a result saved through the API is free to choose."""
        label = _label(name)
        if len(self._names) < _MOST_NAMES:
            self._names.add(label)
        return label if label in self._names else _OTHERS

    def describe(self) -> list[Metric]:
        return []

    def collect(self) -> Iterator[Metric]:
        with self._lock:
            own = dict(self._own)
            agents = {who: dict(agent.amounts) for who, agent in self._agents.items()}
        yield from _counters(_OF_THE_COLLECTOR, (), {(): own})
        yield from _counters(_OF_AN_AGENT, _WHO, agents)
        scores = HistogramMetricFamily(
            "tracejury_run_score", "Runs' scores, from 0 to 100.", labels=_WHO
        )
        for who, amounts in agents.items():
            buckets = [(top, amounts.get(("bucket", top), 0)) for top in _SCORE_BUCKETS]
            scores.add_metric(who, buckets, amounts.get(_POINTS, 0))
        yield scores
        yield from _of_the_moment(self._status())


def _outline(run: Row) -> _Amounts:
    """What the store also recalls of a run that it has replaced."""
    return {
        ("runs", run["verdict"]): 1,
        ("tokens", "input"): _amount(run["input_tokens"]),
        ("tokens", "output"): _amount(run["output_tokens"]),
        ("cost_usd",): _amount(run["cost_usd"]),
    }


def _amount(value: float | None) -> float:
    """One NaN would spoil a counter until the next start."""
    return float(value) if value and 0 < value < math.inf else 0.0


def _label(name: str | None) -> str:
    """A control character in one label can make Prometheus refuse the whole scrape."""
    return one_line(name or "", _LONGEST_LABEL)[:_LONGEST_LABEL]


def _zeros(*keys: tuple[str, ...]) -> _Amounts:
    return dict.fromkeys(keys, 0.0)


def _add(amounts: _Amounts, more: _Amounts) -> None:
    for key, amount in more.items():
        amounts[key] = amounts.get(key, 0) + amount


def _counters(
    described: Mapping[str, Sequence[str]],
    shared: Sequence[str],
    owners: Mapping[tuple[str, ...], _Amounts],
) -> Iterator[Metric]:
    families = {
        name: CounterMetricFamily(f"tracejury_{name}", text, labels=[*shared, *labels])
        for name, (text, *labels) in described.items()
    }
    for owner, amounts in owners.items():
        for (name, *labels), amount in amounts.items():
            if name in families:
                families[name].add_metric([*owner, *labels], amount)
    yield from families.values()


def _of_the_moment(status: Status) -> Iterator[Metric]:
    store, running = status.store, status.collector
    assert running
    gauge, counter = GaugeMetricFamily, CounterMetricFamily
    for family, name, text, value in (
        (gauge, "ready", "1 if it can take telemetry.", not running.problem),
        (gauge, "scoring", "1 unless it only stores.", running.scoring is not None),
        (gauge, "store_bytes", "The size of the store's files.", store.bytes),
        (gauge, "longest_wait_seconds", "Of a trace, for a scorer.", store.longest_wait),
        (counter, "rejected", "Spans and log records that were invalid.", running.rejected_items),
        (counter, "workers_lost", "Scoring workers that crashed or hung.", running.workers_lost),
    ):
        yield family(f"tracejury_{name}", text, value)
    refused = running.refused_requests
    queued = {each.name: each.queued for each in running.outlets}
    dropped = {each.name: each.dropped for each in running.outlets}
    for family, name, text, label, values in (
        (gauge, "unscored_traces", "Traces with no result.", "state", store.unscored),
        (counter, "refused_requests", "Requests refused whole.", "cause", refused),
        (gauge, "outbox_queued", "Items that wait to be sent on.", "outlet", queued),
        (counter, "outbox_dropped", "Items that will never be sent on.", "outlet", dropped),
    ):
        metric = family(f"tracejury_{name}", text, labels=[label])
        for key, amount in values.items():
            metric.add_metric([key], amount)
        yield metric
