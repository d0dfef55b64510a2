import json
from dataclasses import replace

import httpx
import pytest
from opentelemetry.exporter.otlp.proto.grpc import log_exporter as over_grpc
from opentelemetry.exporter.otlp.proto.http import log_exporter as over_http
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceResponse
from opentelemetry.sdk.logs import LoggerProvider
from opentelemetry.sdk.logs.export import SimpleLogRecordProcessor

from tests.support.collector import START_NS, agent_run, deliver, send, send_by_grpc
from tests.support.scattered import run_with_content_in_logs
from tracejury.collector import Collector, connect
from tracejury.store import Selection
from tracejury.trajectory import LogRecord, rebuild
from tracejury.trajectory._span import Origin
from tracejury.workflows._stored import stored_runs

TRACE = "ab" * 16


def note(body, **fields):
    return LogRecord(**{"trace_id": TRACE, "time_ns": START_NS, "body": body, **fields})


def test_the_official_log_exporters_are_understood(start):
    collector = start(score=False)
    exporters = {
        "grpc": over_grpc.OTLPLogExporter(collector.grpc_address, insecure=True),
        "http": over_http.OTLPLogExporter(f"{collector.http_url}/v1/logs"),
    }
    for name, exporter in exporters.items():
        provider = LoggerProvider()
        provider.add_log_record_processor(SimpleLogRecordProcessor(exporter))
        provider.get_logger("test").emit(body={"by": name}, event_name="hello")
        provider.shutdown()

    assert collector.rows(
        "SELECT trace_id, event_name, body->>'by', year(logged_at) > 2000 FROM logs ORDER BY 3"
    ) == [(None, "hello", name, True) for name in exporters]
    assert collector.rows("FROM unscored") == []


def test_a_json_record_keeps_its_hex_ids(start):
    collector = start(score=False)
    name = {"key": "event.name", "value": {"stringValue": "older.form"}}
    record = {"traceId": TRACE.upper(), "spanId": "cd" * 8, "attributes": [name]}
    answer = httpx.post(
        f"{collector.http_url}/v1/logs",
        content=json.dumps({"resourceLogs": [{"scopeLogs": [{"logRecords": [record]}]}]}),
        headers={"Content-Type": "application/json"},
        trust_env=False,
    )

    assert answer.json() == {}
    assert collector.rows("SELECT trace_id, span_id, event_name, body FROM logs") == [
        (TRACE, "cd" * 8, "older.form", None)
    ]


def test_every_field_comes_back_and_a_retry_adds_nothing(start):
    collector = start(score=False)
    origin = Origin({"service.name": "shop"}, "r", "scope", "1", {"a": 1}, "s")
    full = LogRecord(
        TRACE, "cd" * 8, "e", 5, 6, {"raw": b"\xff"}, {"far": float("inf")}, origin, 9, "INFO", 1, 2
    )
    batch = [full, note("twin"), note("twin"), note("twin", origin=origin)]
    for sender in (send, send_by_grpc, send):
        sender(collector, batch)
    send(collector, batch[:2])

    assert list(collector.client.logs()) == batch


def test_records_of_equal_time_keep_their_order_of_arrival_across_a_restart(db, start):
    logs = [note(word) for word in ("z", "a", "m", "b", "y", "c")]
    with Collector(db, grpc_port=0, http_port=0, score=False) as first:
        send(first, logs[:3])
    collector = start(score=False)
    earlier = note("earlier", time_ns=0, observed_ns=START_NS - 1)
    send(collector, logs[2:5])
    send_by_grpc(collector, [logs[5], earlier])

    assert list(collector.client.logs()) == [earlier, *logs]


def test_one_bad_record_does_not_sink_its_batch(start):
    collector = start(score=False)
    answer = send(collector, [note("bad", time_ns=2**64 - 1), note("good")])

    partly = ExportLogsServiceResponse.FromString(answer.content).partial_success
    assert (partly.rejected_log_records, "2262" in partly.error_message) == (1, True)
    assert list(collector.client.logs()) == [note("good")]


@pytest.mark.parametrize("order", [1, -1], ids=["logs last", "logs first"])
def test_a_record_completes_its_span_whichever_comes_first(start, order):
    collector = start()
    spans, logs = run_with_content_in_logs()
    for batch in (spans, logs)[::order]:
        assert collector.rows("FROM runs WHERE verdict = 'pass'") == []
        send(collector, batch)
        collector.client.wait_until_scored()

    assert collector.rows("SELECT verdict, goal FROM runs") == [("pass", "Where is order A1001?")]
    assert collector.rows("FROM unscored") == []


@pytest.mark.parametrize("served", [True, False])
def test_spans_and_logs_are_added_together_and_selected_alike(db, start, served):
    if served:
        start()
    spans, [log] = run_with_content_in_logs()
    stray, homeless = note("stray", time_ns=1), note("homeless", trace_id=None, time_ns=2)
    with connect(db, create=True) as store:
        store.add([log, *spans, stray, homeless])
        assert list(stored_runs(store, Selection())) == rebuild([*spans, log])
        store.wait_until_scored()

        assert list(store.trajectories()) == rebuild([*spans, log]) != rebuild(spans)
        assert list(store.logs()) == [stray, homeless, log]
        assert list(store.logs(Selection(agent="support"))) == [log]
        assert list(store.logs(Selection(ids=[TRACE]))) == [stray]


def test_an_applications_own_records_make_no_run_and_reopen_none(start):
    collector = start(idle_timeout=3600)
    call = replace(agent_run()[1], parent_id=None)
    collector.client.add([call])
    collector.client.wait_until_scored()
    [before] = collector.rows("SELECT complete, scored_at FROM runs")

    own = note("cache miss", trace_id=call.trace_id, span_id=call.span_id)
    deliver(collector, [own, note("no span"), note("no trace", trace_id=None)])
    assert collector.rows("SELECT complete, scored_at FROM runs") == [(True, before[1])]
    assert collector.rows("SELECT trace_id, state FROM unscored") == [(TRACE, "skipped")]


def test_a_store_that_cannot_take_logs_says_to_retry(start):
    collector = start(score=False)
    with collector._store.database.writing() as cursor:
        cursor.execute("ALTER TABLE _store.logs RENAME digest TO elsewhere")

    assert send(collector, [replace(note("kept?"), span_id="cd" * 8)]).status_code == 503
    assert list(collector.client.logs()) == []
