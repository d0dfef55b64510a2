"""Where spans go: what `init` was told, then the standard variables, then loopback."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import SplitResult, urlsplit

from opentelemetry.sdk.trace.export import ConsoleSpanExporter, SpanExporter

from tracejury.sdk._steps import check_choice

_HTTP = "http/protobuf"
_GRPC_PORT, _HTTP_PORT = 4317, 4318
_TRACES_PATH = "/v1/traces"
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


@dataclass(frozen=True)
class Destination:
    endpoint: str | None = None
    protocol: str | None = None
    headers: Mapping[str, str] | None = field(default=None, repr=False)

    def exporter(self) -> SpanExporter | None:
        """A new exporter, or None if the environment turns exporting off."""
        if _variable("OTEL_SDK_DISABLED").lower() == "true":
            return None
        chosen = (_variable("OTEL_TRACES_EXPORTER") or "otlp").lower()
        if self.endpoint or "otlp" in chosen:
            return self._otlp_exporter()
        return ConsoleSpanExporter() if "console" in chosen else None

    def is_named(self) -> bool:
        """Whether the user chose it. Loopback by default is only a guess."""
        return bool(
            self.endpoint or _otlp_variable("ENDPOINT") or _variable("OTEL_TRACES_EXPORTER")
        )

    def advice(self) -> str:
        """For when spans do not arrive."""
        url = (self.endpoint or _otlp_variable("ENDPOINT")).strip()
        is_guessed = url and not (self.protocol or _otlp_variable("PROTOCOL"))
        if is_guessed and self._protocol(url) != _HTTP and _parts(url).port != _GRPC_PORT:
            return f". They went by gRPC; for HTTP, set OTEL_EXPORTER_OTLP_PROTOCOL={_HTTP}"
        return ""

    def _otlp_exporter(self) -> SpanExporter:
        # With no endpoint or headers, the exporters read the standard variables themselves.
        url = _with_scheme(self.endpoint.strip()) if self.endpoint else None
        headers = {name.lower(): value for name, value in (self.headers or {}).items()} or None
        if self._protocol(url or _otlp_variable("ENDPOINT")) == _HTTP:
            from opentelemetry.exporter.otlp.proto.http import trace_exporter as http

            url = url and url.rstrip("/").removesuffix(_TRACES_PATH) + _TRACES_PATH
            return http.OTLPSpanExporter(url, headers=headers)

        from opentelemetry.exporter.otlp.proto.grpc import trace_exporter as grpc

        return grpc.OTLPSpanExporter(url, headers=headers)

    def _protocol(self, url: str) -> str:
        if named := self.protocol or _otlp_variable("PROTOCOL"):
            check_choice("the OTLP protocol", named.lower(), ("grpc", _HTTP))
            return named.lower()
        parts = _parts(url)
        return _HTTP if parts.port == _HTTP_PORT or parts.path.strip("/") else "grpc"


def _parts(url: str) -> SplitResult:
    return urlsplit(url if "://" in url else f"//{url}")


def _with_scheme(endpoint: str) -> str:
    if "://" in endpoint:
        return endpoint
    return f"{'http' if _parts(endpoint).hostname in _LOOPBACK else 'https'}://{endpoint}"


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def _otlp_variable(name: str) -> str:
    return _variable(f"OTEL_EXPORTER_OTLP_TRACES_{name}") or _variable(f"OTEL_EXPORTER_OTLP_{name}")
