"""`tracejury serve` in another process, on free ports, and spans to send to it."""

import json
import os
import signal
import subprocess
import tempfile
import time

import grpc
import httpx
import pytest

from tests.support.command import COMMAND, tracejury
from tracejury.collector import connect
from tracejury.readers._otlp import encode_spans
from tracejury.readers._otlp_logs import encode_logs
from tracejury.trajectory._span import LogRecord, Origin, Span

FREE_PORTS = ["--grpc-port", "0", "--http-port", "0"]
PROTOBUF = {"Content-Type": "application/x-protobuf"}
START_NS = 1_700_000_000 * 10**9

# Shared, since making a client is slow. It keeps no connection, since collectors come and go.
_HTTP = httpx.Client(trust_env=False, timeout=30, limits=httpx.Limits(max_keepalive_connections=0))
_METHODS = {
    "traces": "/opentelemetry.proto.collector.trace.v1.TraceService/Export",
    "logs": "/opentelemetry.proto.collector.logs.v1.LogsService/Export",
}


class ServedCollector:
    """`with ServedCollector(db, "--no-score") as collector:` gives `.http_url`, `.grpc_address`."""

    def __init__(self, db, *options, env=None):
        self.db = db
        self._command = [*COMMAND, "serve", "--db", str(db), *FREE_PORTS, *map(str, options)]
        self._env = os.environ | (env or {})

    def __enter__(self):
        self._errors = tempfile.TemporaryFile("a+")
        self.process = subprocess.Popen(
            self._command, stdout=subprocess.PIPE, stderr=self._errors, text=True, env=self._env
        )
        for line in self.process.stdout:
            name, _, value = line.strip().partition(" ")
            if name == "OTLP/gRPC":
                self.grpc_address = value.strip()
            elif name == "OTLP/HTTP":
                self.http_url = value.strip()
                return self
        raise RuntimeError(f"the collector did not start: {self.errors()}")

    def __exit__(self, *_):
        try:
            self.stop()
        finally:
            self.process.kill()
            self.process.stdout.close()
            self._errors.close()

    def stop(self, number=signal.SIGTERM):
        """Gives the exit code."""
        self.process.send_signal(number)
        return self.process.wait(60)

    def errors(self):
        self._errors.seek(0)
        return self._errors.read()

    def sql(self, query):
        """The rows that `tracejury sql` prints, while the collector runs or after."""
        done = tracejury("sql", query, "--db", self.db, "--format", "json")
        assert done.returncode == 0, done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]


def send(collector, batch, headers=None):
    """Spans, or log records, by HTTP."""
    signal, body = _encoded(batch)
    url = f"{collector.http_url}/v1/{signal}"
    return _HTTP.post(url, content=body, headers=PROTOBUF | (headers or {}))


def post(collector, body, headers, path="/v1/traces"):
    return _HTTP.post(collector.http_url + path, content=body, headers=headers)


def get(collector, path, headers=None):
    return _HTTP.get(collector.http_url + path, headers=headers)


def send_by_grpc(collector, batch):
    signal, body = _encoded(batch)
    return call(collector, body, signal)


def call(collector, body, signal="traces", **options):
    with grpc.insecure_channel(collector.grpc_address) as channel:
        return channel.unary_unary(_METHODS[signal])(body, timeout=30, **options)


def grpc_refusal(collector, body, **options):
    with pytest.raises(grpc.RpcError) as caught:
        call(collector, body, **options)
    return caught.value


def encoded(spans):
    return encode_spans(spans).SerializeToString()


def deliver(collector, *batches):
    """Each batch is scored before the next is sent."""
    with connect(url=collector.http_url) as store:
        for batch in batches:
            send(collector, batch).raise_for_status()
            store.wait_until_scored()


def _encoded(batch):
    if batch and isinstance(batch[0], LogRecord):
        return "logs", encode_logs(batch).SerializeToString()
    return "traces", encoded(batch)


def eventually(look, timeout=30):
    """The first thing that `look` finds."""
    deadline = time.monotonic() + timeout
    while not (found := look()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


def agent_run(number=1, *, agent="support", version="1.0", environment="test"):
    """The spans of one honest run, in the order that they end: tool, model, agent."""
    trace_id, start = f"{0xABC000 + number:032x}", START_NS + number * 10**9
    origin = Origin(
        {
            "service.name": "shop",
            "service.version": version,
            "deployment.environment.name": environment,
        }
    )

    def said(role, text):
        return json.dumps([{"role": role, "parts": [{"type": "text", "content": text}]}])

    def span(index, operation, begin, end, attributes):
        return Span(
            trace_id,
            f"{index:016x}",
            parent_id=None if index == 1 else f"{1:016x}",
            name=operation,
            start_ns=start + begin * 10**6,
            end_ns=start + end * 10**6,
            attributes={"gen_ai.operation.name": operation, **attributes},
            origin=origin,
        )

    talk = {
        "gen_ai.input.messages": said("user", "Where is order A1001?"),
        "gen_ai.output.messages": said("assistant", "Order A1001 has shipped."),
    }
    tool = {
        "gen_ai.tool.name": "lookup_order",
        "gen_ai.tool.call.arguments": '{"order_id": "A1001"}',
        "gen_ai.tool.call.result": '{"order_id": "A1001", "status": "shipped"}',
    }
    model = {
        "gen_ai.provider.name": "openai",
        "gen_ai.request.model": "gpt-4o-mini",
        "gen_ai.usage.input_tokens": 113,
        "gen_ai.usage.output_tokens": 11,
    }
    return [
        span(2, "execute_tool", 10, 20, tool),
        span(3, "chat", 30, 80, model | talk),
        span(1, "invoke_agent", 0, 100, {"gen_ai.agent.name": agent, **talk}),
    ]
