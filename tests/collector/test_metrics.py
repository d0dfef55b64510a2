"""/metrics, /healthz and /readyz."""

import math
import shutil
from dataclasses import replace
from types import SimpleNamespace

import pytest

from tests.support.collector import agent_run, deliver, eventually, send
from tests.support.watching import Samples, failing_run, get, halted_run, scrape
from tracejury.collector import Collector, _metrics
from tracejury.collector._intake import Limits
from tracejury.collector._metrics import Metrics
from tracejury.collector._status import Running, Status
from tracejury.evaluator import evaluate
from tracejury.store import Selection
from tracejury.store._counts import Counts
from tracejury.store._replace import Change
from tracejury.store._run_rows import run_rows
from tracejury.trajectory import LogRecord, rebuild
from tracejury.trajectory._span import Link

ONCE_A_RUN = ("runs_total", "halts_total", "findings_total", "run_score_count", "metric_runs_total")


def once_a_run(samples):
    return {name: samples.of(name) for name in ONCE_A_RUN}


def late_call(spans):
    """One more model call beneath the run's agent, which says nothing."""
    usage = {key: value for key, value in spans[1].attributes.items() if "messages" not in key}
    return [replace(spans[1], span_id=f"{4:016x}", attributes=usage)]


def test_results_are_counted_by_agent_version_and_environment(start):
    collector = start()
    old = {"agent": "support", "version": "1.0", "environment": "test"}
    new = {"agent": "billing", "version": "2.0", "environment": "prod"}
    first = agent_run(1)
    note = LogRecord(trace_id=first[0].trace_id, time_ns=first[0].start_ns, body="Hello.")
    deliver(collector, [note], first + agent_run(2) + halted_run(3) + failing_run(4, **new))
    found = scrape(collector)

    assert (found.of("stored_total", kind="span"), found.of("stored_total", kind="log")) == (12, 1)
    assert (found.of("runs_total", **old), found.of("runs_total", verdict="fail", **new)) == (3, 1)
    assert (found.of("halts_total", **old), found.of("halts_total", **new)) == (1, 0)
    assert found.of(
        "findings_total", rule="faithfulness.phantom_action", severity="critical", **new
    )
    assert found.of("tokens_total", direction="input", **old) == 3 * 113
    assert found.of("tokens_total", direction="output", **new) == 11
    for name, labels, query in [
        ("runs_total", {"verdict": "pass"}, "count(*) FROM runs WHERE verdict = 'pass'"),
        ("findings_total", {}, "count(*) FROM findings"),
        ("cost_usd_total", old, "sum(cost_usd) FROM runs WHERE agent = 'support'"),
        ("run_score_sum", {}, "sum(score) FROM runs"),
        ("run_score_count", {}, "count(score) FROM runs"),
        ("run_score_bucket", {"le": "90.0"}, "count(*) FROM runs WHERE score <= 90"),
        ("metric_points_total", {}, "sum(score) FROM scores"),
        ("metric_runs_total", {}, "count(score) FROM scores"),
    ]:
        [(stored,)] = collector.rows(f"SELECT {query}")
        assert found.of(name, **labels) == pytest.approx(stored) != 0, name


def test_a_retry_a_late_span_a_rescore_and_a_deletion_count_no_run_twice(start):
    collector = start()
    spans = failing_run()
    spans[-1].attributes |= {"tracejury.decision.outcome": "halt"}
    deliver(collector, spans)
    once = once_a_run(scrape(collector))
    assert all(once.values())

    deliver(collector, spans, late_call(spans))
    # The repeated call is a finding of its own.
    once["findings_total"] += 1
    assert collector.rows("SELECT count(*) FROM findings") == [(once["findings_total"],)]
    assert collector.client._queue_for_rescoring(Selection(), runs=True).runs == 1
    collector._scorer.wake()
    eventually(lambda: not collector.client._status().store.to_rescore)
    assert collector.client.delete(Selection([spans[0].trace_id])).runs == 1

    found = scrape(collector)
    assert once_a_run(found) == once
    assert (found.of("tokens_total", direction="input"), found.of("stored_total")) == (2 * 113, 4)


def test_a_run_that_is_reopened_joined_or_renamed_is_not_counted_again(start):
    collector = start()
    reopened, earlier, renamed = map(agent_run, (1, 2, 5))
    joined = [replace(each, trace_id="c" * 32, start_ns=each.start_ns + 2) for each in agent_run(2)]
    link = Link(joined[-1].trace_id, joined[-1].span_id)
    began = earlier[-1].start_ns + 1
    bridge = replace(earlier[0], span_id="b" * 16, start_ns=began, attributes={}, links=[link])
    deliver(collector, reopened + earlier + joined + renamed)
    assert scrape(collector).of("runs_total") == 4

    orphan = replace(late_call(reopened)[0], parent_id=f"{5:016x}")
    send(collector, [orphan])
    eventually(lambda: collector.rows("FROM runs WHERE NOT complete"))
    parent = replace(reopened[0], span_id=orphan.parent_id, attributes={})
    neighbour = [
        replace(
            span,
            trace_id=renamed[0].trace_id,
            span_id=f"a{span.span_id[1:]}",
            parent_id=span.parent_id and f"a{span.parent_id[1:]}",
        )
        for span in agent_run(6)
    ]
    deliver(collector, [parent, bridge, *neighbour])

    found = scrape(collector)
    assert collector.rows("SELECT count(*), sum(input_tokens) FROM runs") == [(4, 6 * 113)]
    # The neighbour is new, and the two that were joined had been counted apart.
    assert (found.of("runs_total"), found.of("tokens_total", direction="input")) == (5, 6 * 113)


def test_a_late_span_after_a_restart_adds_only_its_usage(db, start):
    spans = halted_run()
    with Collector(db, grpc_port=0, http_port=0) as collector:
        deliver(collector, spans)
    collector = start()
    deliver(collector, late_call(spans))

    found = scrape(collector)
    assert [found.of(name) for name in ("runs_total", "halts_total", "run_score_count")] == [0] * 3
    assert found.of("tokens_total", direction="input") == 113


def test_a_senders_text_stays_within_its_label(start):
    forged = 'a"} 1\ntracejury_ready 0\n# \\'
    names = [forged, "nul\0 esc\x1b[2J\r", "客服 🤖", "x" * 5_000, "\x1b" * 5_000]
    collector = start()
    deliver(collector, [s for n, name in enumerate(names) for s in agent_run(n, version=name)])

    text = get(collector, "/metrics").text
    found = Samples(text)
    versions = {each.labels["version"] for each in found if "version" in each.labels}
    assert text.replace("\n", "").isprintable()
    assert (found.of("ready"), found.of("runs_total"), len(versions)) == (1, 5, 5)
    assert {forged.replace("\n", " "), "客服 🤖"} < versions
    assert max(map(len, versions)) == 100


class Counting:
    """Metrics with no collector, for results that would be slow or hard to bring about."""

    def __init__(self):
        self.now = 0.0
        running = Running(0, None, "", None, 0, 0, {}, 0, [])
        status = Status(Counts(1, 0, 0, 0, {}, {}, [], 0, 0), running)
        self._metrics = Metrics(lambda: status, lambda: self.now)
        [run] = rebuild(failing_run())
        self._rows = run_rows(run, evaluate(run))

    def count(self, run_id, findings=None, **columns):
        tables = self._rows.tables | {"runs": [self._rows.run | {"run_id": run_id, **columns}]}
        tables["findings"] = tables["findings"] if findings is None else findings
        self._metrics.count_result(Change(replace(self._rows, tables=tables), None))

    def scrape(self):
        return Samples(self._metrics.text().decode())


def test_label_sets_are_bounded_and_a_quiet_one_gives_up_its_place():
    counting = Counting()
    for number in range(250):
        counting.count(f"run {number}", agent_version=str(number))
    found = counting.scrape()
    assert len([each for each in found if each.name == "tracejury_halts_total"]) == 201
    assert (found.of("runs_total"), found.of("runs_total", agent="(other)")) == (250, 50)

    counting.now += 3_600
    counting.count("busy", agent_version="0")
    counting.count("released", agent_version="new")
    found = counting.scrape()
    assert len([each for each in found if each.name == "tracejury_halts_total"]) == 201
    assert (found.of("runs_total", version="0"), found.of("runs_total", version="new")) == (2, 1)


def test_the_names_of_rules_and_the_runs_remembered_are_bounded(monkeypatch):
    monkeypatch.setattr(_metrics, "_REMEMBERED_RUNS", 3)
    counting = Counting()
    for number in range(300):
        counting.count(f"run {number}", [{"rule": f"rule {number}", "severity": "low"}])

    found = counting.scrape()
    assert len([each for each in found if each.name == "tracejury_findings_total"]) <= 201
    assert found.of("findings_total") == 300
    assert len(counting._metrics._counted) == 3


def test_a_changed_verdict_is_counted_once_and_nothing_else_again():
    counting = Counting()
    slip, fault = ({"rule": "r", "severity": severity} for severity in ("low", "critical"))
    for verdict, findings in [("pass", [slip]), ("fail", [slip, fault])] * 2:
        counting.count("run", findings, verdict=verdict, halted=True)

    found = counting.scrape()
    assert [found.of("runs_total", verdict=each) for each in ("pass", "fail")] == [1, 1]
    assert [found.of("findings_total", severity=each) for each in ("low", "critical")] == [1, 1]
    assert (found.of("halts_total"), found.of("run_score_count")) == (1, 1)


def test_an_impossible_amount_spoils_no_counter():
    counting = Counting()
    for number, usd in enumerate([math.nan, math.inf, -1, None, 0.25]):
        counting.count(f"run {number}", cost_usd=usd, judging_usd=usd)
    found = counting.scrape()
    assert (found.of("cost_usd_total"), found.of("judging_usd_total")) == (0.25, 0.25)


def test_refusals_and_the_backlog_are_served_to_a_reader_alone(start):
    collector = start(Limits(request_bytes=5_000), score=False, send_token="s", read_token="r")
    sender = {"Authorization": "Bearer s"}
    spans = agent_run()
    assert send(collector, spans).status_code == 401
    assert send(collector, spans * 20, sender).status_code == 413
    assert send(collector, [*spans, replace(spans[0], span_id="0" * 16)], sender).status_code == 200
    assert [get(collector, "/metrics", token).status_code for token in (None, "s")] == [401, 403]
    assert [get(collector, path).status_code for path in ("/healthz", "/readyz")] == [200, 200]

    answer = get(collector, "/metrics", "r")
    found = Samples(answer.text)
    assert answer.headers["content-type"].startswith("text/plain; version=0.0.4")
    assert found.of("refused_requests_total", cause="unauthorized") == 3
    assert (found.of("refused_requests_total", cause="too_large"), found.of("rejected_total")) == (
        1,
        1,
    )
    assert (found.of("unscored_traces", state="pending"), found.of("scoring")) == (1, 0)
    assert 0 < found.of("longest_wait_seconds") < 60
    assert found.of("store_bytes") > 0


def test_a_full_queue_or_disk_is_unready_but_healthy(start, monkeypatch):
    collector = start(Limits(queued_requests=1), score=False)

    def state():
        ready = get(collector, "/readyz")
        assert get(collector, "/healthz").json()["status"] == "ok"
        return ready.status_code, ready.json().get("reason"), scrape(collector).of("ready")

    with collector._intake.place():
        assert state() == (503, "the queue is full", 0)
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
        assert state() == (503, "the disk is full", 0)
    assert state() == (200, None, 1)
