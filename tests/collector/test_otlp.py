import gzip
import http.client
import json
import shutil
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace
from unittest.mock import ANY

import grpc
import pytest
from google.rpc.status_pb2 import Status
from opentelemetry.exporter.otlp.proto.grpc import metric_exporter as grpc_metrics
from opentelemetry.exporter.otlp.proto.grpc import trace_exporter as over_grpc
from opentelemetry.exporter.otlp.proto.http import metric_exporter as http_metrics
from opentelemetry.exporter.otlp.proto.http import trace_exporter as over_http
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceResponse
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import InMemoryMetricReader, MetricExportResult
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor

from tests.support.collector import (
    PROTOBUF,
    agent_run,
    call,
    encoded,
    eventually,
    get,
    grpc_refusal,
    post,
    send,
)
from tracejury.collector import Collector, _http
from tracejury.collector._intake import MIB, Limits

JSON = {"Content-Type": "application/json; charset=utf-8"}
GZIP = {"Content-Encoding": "gzip"}
COUNT = "SELECT count(*) FROM spans"


def heavy(size, number=1):
    return replace(agent_run(number)[0], attributes={"filler": "x" * size})


def test_the_official_exporters_are_understood(start):
    collector = start(score=False)
    url, address = f"{collector.http_url}/v1/traces", collector.grpc_address
    exporters = {
        "grpc": over_grpc.OTLPSpanExporter(address, insecure=True),
        "grpc gzip": over_grpc.OTLPSpanExporter(address, True, compression=grpc.Compression.Gzip),
        "http": over_http.OTLPSpanExporter(url),
        "http gzip": over_http.OTLPSpanExporter(url, compression=over_http.Compression.Gzip),
    }
    for name, exporter in exporters.items():
        provider = TracerProvider()
        provider.add_span_processor(SimpleSpanProcessor(exporter))
        provider.get_tracer("test").start_span(name).end()
        provider.shutdown()

    assert [span.name for span in collector.client.spans()] == list(exporters)


def test_a_parent_by_protobuf_and_its_child_by_json_make_one_trace(start):
    collector = start(score=False)
    parent = agent_run()[-1]
    child = {
        "traceId": parent.trace_id.upper(),
        "spanId": "00000000000000AB",
        "parentSpanId": parent.span_id,
        "startTimeUnixNano": parent.start_ns + 1,
        "fieldOfTheFuture": 1,
    }
    send(collector, [parent])
    body = json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": [child]}]}]})
    answer = post(collector, body, JSON)

    assert (answer.headers["Content-Type"], answer.json()) == ("application/json", {})
    assert collector.rows("SELECT trace_id, span_id, parent_id FROM spans ORDER BY start_ns") == [
        (parent.trace_id, parent.span_id, None),
        (parent.trace_id, "00000000000000ab", parent.span_id),
    ]


def test_a_gzipped_chunked_request_is_answered_in_protobuf(start):
    collector = start(score=False)
    body = gzip.compress(encoded(agent_run()))
    answer = post(collector, iter([body[:20], body[20:]]), PROTOBUF | GZIP)

    assert answer.request.headers["Transfer-Encoding"] == "chunked"
    assert (answer.status_code, answer.headers["Content-Type"]) == (200, "application/x-protobuf")
    assert not ExportTraceServiceResponse.FromString(answer.content).HasField("partial_success")
    assert collector.rows(COUNT) == [(3,)]


def test_an_empty_request_succeeds(start):
    collector = start()

    assert post(collector, b"", PROTOBUF).status_code == 200
    assert post(collector, b"{}", JSON).status_code == 200
    assert call(collector, b"") == b""


def test_one_bad_span_does_not_sink_its_batch(start):
    collector = start(score=False)
    tool, model, agent = agent_run()
    bad = replace(model, trace_id="00" * 16)

    by_http = ExportTraceServiceResponse.FromString(send(collector, [tool, bad]).content)
    by_grpc = ExportTraceServiceResponse.FromString(call(collector, encoded([bad, agent])))
    for response in (by_http, by_grpc):
        assert response.partial_success.rejected_spans == 1
        assert "trace id" in response.partial_success.error_message
    assert list(collector.client.spans()) == [agent, tool]


def test_what_cannot_be_read_is_refused_for_good_in_the_senders_encoding(start):
    collector = start()
    for body, headers, status, cause in [
        (b"\xff\xff", PROTOBUF, 400, "not valid OTLP"),
        (b"plain", PROTOBUF | GZIP, 400, "gzip"),
        (gzip.compress(encoded(agent_run()))[:-9], PROTOBUF | GZIP, 400, "gzip"),
        (b"", PROTOBUF | {"Content-Encoding": "br"}, 415, "gzip"),
        (b'{"resourceSpans": [', JSON, 400, "not valid JSON"),
        (b"[" * 100_000, JSON, 400, "not valid JSON"),
        (b'{"resourceSpans": 7}', JSON, 400, "not valid OTLP"),
        (b"{}", {"Content-Type": "text/plain"}, 415, "application/json"),
    ]:
        answer = post(collector, body, headers)
        if PROTOBUF.items() <= headers.items():
            message = Status.FromString(answer.content).message
        else:
            message = answer.json()["message"]
        assert (answer.status_code, cause in message) == (status, True), message

    assert grpc_refusal(collector, b"\xff\xff").code() == grpc.StatusCode.INVALID_ARGUMENT
    assert collector.rows(COUNT) == [(0,)]


def test_the_size_limit_counts_after_decompression_and_is_named(start, caplog):
    collector = start(Limits(request_bytes=MIB))
    body = encoded([heavy(2 * MIB)])

    for answer in (
        post(collector, body, PROTOBUF),
        post(collector, gzip.compress(body), PROTOBUF | GZIP),
    ):
        assert answer.status_code == 413
        assert "1 MiB" in Status.FromString(answer.content).message
    for compression in (grpc.Compression.NoCompression, grpc.Compression.Gzip):
        refusal = grpc_refusal(collector, body, compression=compression)
        assert refusal.code() == grpc.StatusCode.RESOURCE_EXHAUSTED
    assert str(MIB) in grpc_refusal(collector, body).details()
    assert caplog.text == ""
    assert collector.rows(COUNT) == [(0,)]


def test_a_span_over_grpcs_usual_limit_is_taken(start):
    collector = start(score=False)
    call(collector, encoded([heavy(5 * MIB)]))

    assert list(collector.client.spans()) == [heavy(5 * MIB)]


@pytest.mark.parametrize("limits", [Limits(queued_requests=2), Limits(queued_bytes=25_000)])
def test_a_stalled_writer_acknowledges_nothing_and_a_full_queue_says_to_retry(start, limits):
    collector = start(limits, score=False)
    with ThreadPoolExecutor(3) as pool:
        with collector._store.database.writing():
            sent = [pool.submit(send, collector, [heavy(10_000, n)]) for n in range(3)]
            refused = next(as_completed(sent)).result()
            by_grpc = grpc_refusal(collector, encoded([heavy(10_000, 9)]))
            assert sum(each.done() for each in sent) == 1
            assert collector.rows(COUNT) == [(0,)]
        statuses = sorted(each.result().status_code for each in sent)

    assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
    assert by_grpc.code() == grpc.StatusCode.UNAVAILABLE
    assert statuses == [200, 200, 503]
    assert collector.rows(COUNT) == [(2,)]
    assert send(collector, [heavy(10_000, 9)]).status_code == 200


def test_a_store_that_fails_says_to_retry(start):
    collector = start(score=False)
    with collector._store.database.writing() as cursor:
        cursor.execute("ALTER TABLE _store.spans RENAME TO elsewhere")

    assert send(collector, agent_run()).status_code == 503
    assert grpc_refusal(collector, encoded(agent_run())).code() == grpc.StatusCode.UNAVAILABLE


def test_metrics_are_answered_with_a_success_that_says_they_are_not_kept(start):
    collector = start(score=False)
    reader = InMemoryMetricReader()
    MeterProvider([reader]).get_meter("shop").create_counter("orders").add(1)
    measured = reader.get_metrics_data()
    for exporter in (
        grpc_metrics.OTLPMetricExporter(collector.grpc_address, insecure=True),
        http_metrics.OTLPMetricExporter(f"{collector.http_url}/v1/metrics"),
    ):
        assert exporter.export(measured) is MetricExportResult.SUCCESS
        exporter.shutdown()

    answer = post(collector, b'{"resourceMetrics": [{}]}', JSON, "/v1/metrics").json()
    assert answer == {"partialSuccess": {"errorMessage": ANY}}


def test_a_full_disk_says_to_retry_until_there_is_room(start, monkeypatch):
    collector = start(score=False)
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10**6))
        refused = send(collector, agent_run())
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
        assert get(collector, "/readyz").json()["reason"] == "the disk is full"

    assert send(collector, agent_run()).status_code == 200
    assert collector.rows(COUNT) == [(3,)]


def test_requests_that_wait_share_one_commit_and_a_retry_among_them_is_stored_once(start):
    collector = start(score=False)
    with ThreadPoolExecutor(9) as pool:
        with collector._store.database.writing():
            sent = [pool.submit(send, collector, agent_run(n // 2)) for n in range(9)]
            eventually(lambda: collector._intake._held_requests == 9)
            time.sleep(0.2)
        assert [each.result().status_code for each in sent] == [200] * 9

    assert collector.rows(COUNT) == [(15,)]
    assert collector._store.backlog.last_arrival <= 2


def test_a_request_that_outlasts_the_drain_is_told_to_retry(db, monkeypatch):
    monkeypatch.setattr(_http, "_GRACE", 0.1)
    with Collector(db, grpc_port=0, http_port=0, score=False) as collector:
        sender = http.client.HTTPConnection(collector.http_url.removeprefix("http://"), timeout=30)
        sender.request("POST", "/v1/traces", b"\n", PROTOBUF | {"Content-Length": "1000"})
        eventually(lambda: collector._intake._held_requests)

    with closing(sender):
        assert sender.getresponse().status == 503
