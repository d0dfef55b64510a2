"""Where a collector forwards and posts to, on loopback."""

import json
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import grpc
from google.rpc.status_pb2 import Status

from tracejury.collector._outlets._signals import LOGS, SPANS
from tracejury.readers._otlp import decode_spans
from tracejury.readers._otlp_logs import decode_logs

HOOK = "/hooks/T0ps3cret"
Code = grpc.StatusCode


class Sink(grpc.GenericRpcHandler):
    """Takes OTLP by both protocols, and posts. `answer(path, body)` may give a refusal."""

    def __init__(self, pem=None):
        self.answer = lambda path, body: None
        self.asked, self.taken, self.headers = [], [], {}
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._http.sink = self
        self._grpc = grpc.server(ThreadPoolExecutor(2), [self])
        if pem:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(pem)
            self._http.socket = context.wrap_socket(self._http.socket, server_side=True)
            pair = grpc.ssl_server_credentials([(pem.read_bytes(), pem.read_bytes())])
            port = self._grpc.add_secure_port("127.0.0.1:0", pair)
        else:
            port = self._grpc.add_insecure_port("127.0.0.1:0")
        host = f"{'https' if pem else 'http'}://127.0.0.1"
        self.urls = {"http/protobuf": f"{host}:{self._http.server_port}", "grpc": f"{host}:{port}"}
        self.hook = self.urls["http/protobuf"] + HOOK
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        self._grpc.start()

    def close(self):
        self._grpc.stop(0)
        self._http.shutdown()
        self._http.server_close()

    def to(self, protocol="http/protobuf"):
        return {"forward_to": self.urls[protocol], "forward_protocol": protocol}

    def script(self, *answers):
        rest = iter(answers)
        self.answer = lambda path, body: next(rest, None)

    def receive(self, path, body, headers):
        self.headers = {name.lower(): value for name, value in headers}
        answer = self.answer(path, body)
        self.asked.append(path)
        if answer is None:
            self.taken.append((path, body))
        return answer

    def service(self, details):
        path = {each.grpc_method: each.http_path for each in (SPANS, LOGS)}[details.method]

        def export(body, context):
            if answer := self.receive(path, body, context.invocation_metadata()):
                code, said, trailers = answer
                if code == Code.OK:
                    return said
                context.set_trailing_metadata(tuple(trailers.items()))
                context.abort(code, said)
            return b""

        return grpc.unary_unary_rpc_method_handler(export)

    def bodies(self, path):
        return [body for where, body in self.taken if where == path]

    @property
    def spans(self):
        return decode_spans(SPANS.request.FromString(b"".join(self.bodies("/v1/traces"))))[0]

    @property
    def logs(self):
        return decode_logs(LOGS.request.FromString(b"".join(self.bodies("/v1/logs"))))[0]

    @property
    def posts(self):
        return list(map(json.loads, self.bodies(HOOK)))


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        answer = self.server.sink.receive(self.path, body, self.headers.items())
        code, said, headers = answer or (200, b"", {})
        reply = Status(message=said).SerializeToString() if isinstance(said, str) else said
        self.send_response(code)
        for name, value in (headers | {"Content-Length": len(reply)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply)
