import collections
import contextlib
import json
import os
import socket
import subprocess
import sys
import textwrap

import pytest

from tests.support.otlp_sink import OtlpSink, plain
from tests.support.recording import Recording
from tracejury import sdk
from tracejury.governance import Budget

SECRET = "sk-" + "proj-" + "a1B2c3D4" * 5
both_protocols = pytest.mark.parametrize("protocol", ["grpc", "http/protobuf"])


@pytest.fixture
def sink():
    with OtlpSink() as running:
        yield running
    sdk.shutdown()


def start(sink, protocol="http/protobuf", **options):
    recording = Recording()
    sdk.init(
        tracer_provider=recording.provider,
        endpoint=sink.endpoints[protocol],
        protocol=protocol,
        capture_content=True,
        **options,
    )
    return recording


def python(code, **environment):
    script = "from tracejury import sdk\n" + textwrap.dedent(code)
    result = subprocess.run(
        [sys.executable, "-c", script], env=os.environ | environment, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    return result


@sdk.tool
def echo(value=None):
    return value


@both_protocols
def test_spans_arrive_with_the_service_and_headers(sink, protocol):
    described = {"service_name": "shop", "service_version": "2", "environment": "test"}
    start(sink, protocol, headers={"X-Team": "blue"}, **described)
    echo()
    assert sdk.flush()
    assert [span.name for span in sink.spans] == ["execute_tool echo"]
    assert sink.headers[0]["x-team"] == "blue"
    keys = ("service.name", "service.version", "deployment.environment.name")
    assert [sink.resource[key] for key in keys] == ["shop", "2", "test"]


@both_protocols
def test_the_standard_variables_are_enough_and_spans_are_flushed_at_exit(sink, protocol):
    result = python(
        "sdk.init(); sdk.tool('t')(lambda: 'kept')()",
        OTEL_EXPORTER_OTLP_ENDPOINT=sink.endpoints[protocol],
        OTEL_EXPORTER_OTLP_PROTOCOL=protocol,
        OTEL_EXPORTER_OTLP_HEADERS="x-team=blue",
        OTEL_SERVICE_NAME="shop",
        OTEL_BSP_SCHEDULE_DELAY="600000",
    )
    assert plain(sink.spans[0].attributes)["gen_ai.tool.call.result"] == "kept"
    assert (sink.resource["service.name"], sink.headers[0]["x-team"]) == ("shop", "blue")
    assert result.stderr == ""


def test_an_endpoint_with_a_path_means_http(sink):
    address = sink.endpoints["http/protobuf"].removeprefix("http://")
    sdk.init(tracer_provider=Recording().provider, endpoint=f"{address}/v1/traces")
    echo()
    assert sdk.flush()
    assert len(sink.spans) == 1


def test_an_unknown_protocol_is_named(sink):
    with pytest.raises(ValueError, match="one of grpc, http/protobuf, not 'smtp'"):
        sdk.init(tracer_provider=Recording().provider, protocol="smtp")


def test_init_twice_duplicates_neither_spans_nor_budgets(sink):
    recording = start(sink, budget=Budget(tool_calls=2))
    sdk.init(service_name="renamed")
    with sdk.run() as run:
        for _ in range(3):
            with recording.foreign("execute_tool"):
                pass
    assert "tool_calls=2" in run.halted.reason
    assert sdk.flush()
    assert (len(sink.spans), sink.resource["service.name"]) == (4, "renamed")


def test_secrets_are_masked_in_attributes_events_and_status(sink):
    recording = start(sink)
    with contextlib.suppress(OSError), sdk.tool("t", arguments={"text": SECRET}) as call:
        call.span.set_attributes({"db.password": "open" + "sesame", "list": [SECRET]})
        call.span.add_link(call.span.get_span_context(), {"note": SECRET})
        raise OSError(f"bad key {SECRET}")
    with recording.foreign("chat", input_messages=SECRET + " \ud800"):
        pass
    assert sdk.flush()
    sent = b"".join(request.SerializeToString() for request in sink.requests)
    assert SECRET.encode() not in sent
    assert b"sesame" not in sent
    ours, foreign = sink.spans
    mask = json.loads(plain(ours.attributes)["gen_ai.tool.call.arguments"])["text"]
    assert mask.startswith("[secret:openai_key:")
    assert ours.status.message == f"OSError: bad key {mask}"
    assert mask in plain(ours.events[0].attributes)["exception.stacktrace"]
    assert plain(foreign.attributes)["gen_ai.input.messages"] == f"{mask} ?"


def test_long_spans_are_sent_in_batches_that_grpc_accepts(sink):
    start(sink, "grpc")
    sink.answering.clear()
    for _ in range(30):
        echo("word " * 40_000)
    sink.answering.set()
    assert sdk.flush(60)
    assert len(sink.spans) == 30


def test_drops_are_counted_and_the_budget_still_sees_every_call(sink, monkeypatch):
    monkeypatch.setenv("OTEL_BSP_MAX_QUEUE_SIZE", "2")
    start(sink)
    sink.answering.clear()
    with sdk.run(budget=Budget(tool_calls=8)) as run:
        for _ in range(9):
            echo()
    assert run.halted
    assert not sdk.flush(timeout=0.05)
    sink.answering.set()
    sdk.flush(60)
    exported, dropped, pending = sdk.export_counts()
    assert (exported, exported + dropped, pending) == (len(sink.spans), 10, 0)
    assert dropped >= 6


@both_protocols
@pytest.mark.parametrize("trouble", ["down", "hanging"])
@pytest.mark.acceptance
def test_a_bad_collector_costs_one_line_and_does_not_hold_up_exit(sink, protocol, trouble):
    sink.answering.clear()
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        down = f"http://127.0.0.1:{closed.getsockname()[1]}"
        result = python(
            "sdk.init(); print(sum(sdk.tool(abs)(1) for _ in range(1500)))",
            OTEL_EXPORTER_OTLP_ENDPOINT=down if trouble == "down" else sink.endpoints[protocol],
            OTEL_EXPORTER_OTLP_PROTOCOL=protocol,
            # Waiting for the exporter to give up would outlast the test's own time limit.
            OTEL_EXPORTER_OTLP_TIMEOUT="3600",
        )
    assert result.stdout == "1500\n"
    (line,) = result.stderr.splitlines()
    assert "1500 spans did not reach the collector" in line
    assert "by gRPC" not in line


@pytest.mark.acceptance
def test_an_http_port_taken_for_grpc_is_named_with_its_remedy(sink):
    script, endpoint = "sdk.init(); sdk.tool(abs)(1)", sink.endpoints["http/protobuf"]
    failed = python(script, OTEL_EXPORTER_OTLP_ENDPOINT=endpoint)
    name, value = failed.stderr.split("by gRPC; for HTTP, set ")[-1].strip().split("=")
    assert not python(script, OTEL_EXPORTER_OTLP_ENDPOINT=endpoint, **{name: value}).stderr
    assert len(sink.spans) == 1


@both_protocols
def test_a_forked_child_exports_its_own_spans_only(sink, protocol):
    python(
        """
        import os
        sdk.init()
        sdk.tool("sent")(int)()
        sdk.flush()
        sdk.tool("queued")(int)()
        if os.fork():
            assert os.wait()[1] == 0
        else:
            sdk.tool("child")(int)()
        """,
        OTEL_EXPORTER_OTLP_ENDPOINT=sink.endpoints[protocol],
        OTEL_EXPORTER_OTLP_PROTOCOL=protocol,
    )
    assert sorted(span.name.split()[1] for span in sink.spans) == ["child", "queued", "sent"]


def test_importing_the_sdk_loads_nothing_heavy_and_opens_no_socket():
    code = """
        import sys
        sys.addaudithook(lambda event, _: event.startswith("socket.") and print(event))
        import tracejury.sdk
        print({"duckdb", "pyarrow", "litellm", "grpc", "genai_prices"} & set(sys.modules))
    """
    command = [sys.executable, "-c", textwrap.dedent(code)]
    assert subprocess.check_output(command, text=True) == "set()\n"


def test_a_named_tuples_password_is_masked(sink):
    start(sink)
    echo(collections.namedtuple("Login", "user password")("ann", "open" + "sesame"))
    assert sdk.flush()
    assert b"sesame" not in sink.requests[0].SerializeToString()


@both_protocols
def test_a_multiprocessing_worker_sends_its_spans_as_it_ends(sink, protocol):
    python(
        """
        import multiprocessing
        sdk.init()
        worker = multiprocessing.get_context("fork").Process(target=sdk.tool("child")(int))
        worker.start()
        worker.join()
        """,
        OTEL_EXPORTER_OTLP_ENDPOINT=sink.endpoints[protocol],
        OTEL_EXPORTER_OTLP_PROTOCOL=protocol,
    )
    assert [span.name for span in sink.spans] == ["execute_tool child"]
