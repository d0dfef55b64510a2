"""Prometheus metrics. They count from the collector's start, and deleting runs lowers none."""

from collections.abc import Callable, Iterator, Sequence
from typing import get_args

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Histogram,
    Metric,
    ProcessCollector,
    generate_latest,
)
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily

from tracejury.collector._status import Status
from tracejury.scoring._report import Verdict
from tracejury.store._deleting import Deleted
from tracejury.store._replace import Change
from tracejury.trajectory import Span
from tracejury.trajectory._span import Telemetry

_WHO = ("agent", "version", "environment")
# Senders choose these labels, and each new one is kept here and in Prometheus.
_MOST_AGENTS, _MOST_RULES, _LONGEST_LABEL = 200, 200, 100
_OTHERS = "(other)"
_SCORE_BUCKETS = (20, 40, 50, 60, 70, 80, 90, 95, 100)
REFUSALS = ("busy", "too_large", "invalid", "unauthorized")


class Metrics:
    def __init__(self, status: Callable[[], Status]) -> None:
        self._status = status
        self._agents: set[tuple[str, ...]] = set()
        self._rules: set[tuple[str, ...]] = set()
        self._registry = CollectorRegistry()
        self._registry.register(self)
        ProcessCollector(registry=self._registry)

        def counter(name: str, text: str, *labels: str) -> Counter:
            return Counter(f"tracejury_{name}", text, labels, registry=self._registry)

        self._stored = counter("stored", "New spans and log records.", "kind")
        self._deleted = counter("deleted_spans", "Spans deleted for their age.", "cause")
        self._runs = counter("runs", "Runs that have a final result.", *_WHO, "verdict")
        self._findings = counter("findings", "Findings in those runs.", *_WHO, "rule", "severity")
        self._halts = counter("halts", "Runs that the kernel halted.", *_WHO)
        self._tokens = counter("tokens", "Tokens that agents used.", *_WHO, "direction")
        self._dollars = counter("cost_usd", "What agents spent, where prices are known.", *_WHO)
        self._judging = counter("judging_usd", "What our own model calls cost.")
        self._points = counter("metric_points", "The sum of a metric's scores.", *_WHO, "metric")
        self._measured = counter("metric_runs", "Runs that a metric scored.", *_WHO, "metric")
        self._scores = Histogram(
            "tracejury_run_score",
            "Runs' scores, from 0 to 100.",
            _WHO,
            buckets=_SCORE_BUCKETS,
            registry=self._registry,
        )

    def text(self) -> bytes:
        return generate_latest(self._registry)

    def count_received(self, telemetry: Sequence[Telemetry]) -> None:
        spans = sum(isinstance(item, Span) for item in telemetry)
        self._stored.labels("span").inc(spans)
        self._stored.labels("log").inc(len(telemetry) - spans)

    def count_deleted(self, cause: str, deleted: Deleted) -> None:
        self._deleted.labels(cause).inc(deleted.spans)

    def count_result(self, change: Change) -> None:
        """A late span adds its usage, and counts the run again only if its verdict changes."""
        run, tables = change.rows.run, change.rows.tables
        before = change.before if change.before and change.before["final"] else {}
        names = run["agent"], run["agent_version"], run["environment"]
        who = _bounded(names, self._agents, _MOST_AGENTS)

        def gain(column: str) -> float:
            return max(float(run.get(column) or 0) - float(before.get(column) or 0), 0)

        self._tokens.labels(*who, "input").inc(gain("input_tokens"))
        self._tokens.labels(*who, "output").inc(gain("output_tokens"))
        self._dollars.labels(*who).inc(gain("cost_usd"))
        self._judging.inc(max(run["judging_usd"] or 0, 0))
        if before.get("verdict") == run["verdict"]:
            return
        # Zeros too, since Prometheus sees no rise in a series that starts at one.
        for verdict in get_args(Verdict):
            self._runs.labels(*who, verdict).inc(verdict == run["verdict"])
        self._halts.labels(*who).inc(run["halted"])
        if run["score"] is not None:
            self._scores.labels(*who).observe(run["score"])
        for finding in tables["findings"]:
            rule = _bounded([finding["rule"]], self._rules, _MOST_RULES)
            self._findings.labels(*who, *rule, finding["severity"]).inc()
        for row in tables["scores"]:
            if row["source"] == "index" and row["score"] is not None:
                self._points.labels(*who, row["metric"]).inc(row["score"])
                self._measured.labels(*who, row["metric"]).inc()

    def describe(self) -> list[Metric]:
        return []

    def collect(self) -> Iterator[Metric]:
        """What is read at the moment of the scrape."""
        status = self._status()
        store, running = status.store, status.collector
        assert running
        outlets = running.outlets
        for name, text, value in (
            ("ready", "1 if it can take telemetry.", not running.problem),
            ("store_bytes", "The size of the store's files.", store.bytes),
            ("longest_wait_seconds", "Of a trace, for a scorer.", store.longest_wait),
        ):
            yield GaugeMetricFamily(f"tracejury_{name}", text, value)
        for name, text, value in (
            ("rejected", "Spans and log records that were invalid.", running.rejected_items),
            ("workers_lost", "Scoring workers that crashed or hung.", running.workers_lost),
        ):
            yield CounterMetricFamily(f"tracejury_{name}", text, value)
        for family, name, text, label, values in (
            (GaugeMetricFamily, "unscored_traces", "With no result.", "state", store.unscored),
            (
                CounterMetricFamily,
                *("refused_requests", "Requests refused whole.", "cause"),
                running.refused_requests,
            ),
            (
                GaugeMetricFamily,
                *("outbox_queued", "Items that wait to be sent on.", "outlet"),
                {each.name: each.queued for each in outlets},
            ),
            (
                CounterMetricFamily,
                *("outbox_dropped", "Items that will never be sent on.", "outlet"),
                {each.name: each.dropped for each in outlets},
            ),
        ):
            metric = family(f"tracejury_{name}", text, labels=[label])
            for key, value in values.items():
                metric.add_metric([key], value)
            yield metric


def _bounded(names: Sequence[str | None], seen: set[tuple[str, ...]], most: int) -> tuple[str, ...]:
    labels = tuple((name or "")[:_LONGEST_LABEL] for name in names)
    if labels not in seen and len(seen) >= most:
        return (_OTHERS,) * len(labels)
    seen.add(labels)
    return labels
