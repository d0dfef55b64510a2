"""The environment in which a process sends all its spans to one endpoint."""

import os
import re

from tracejury.collector._access import TOKEN_VARIABLE
from tracejury.workflows._trials._one_port import LOOPBACK

_CAPTURE = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"
_CAPTURING = ("true", "span_only", "span_and_event")
# Whatever could divert, drop or shorten spans, and the token of a store that holds the answers.
_LEFT_OUT = re.compile(
    r"OTEL_(?:\w*EXPORTER\w*|TRACES_\w+|BSP_\w+|BLRP_\w+|\w+_LIMIT|\w*CONFIG_FILE|SDK_DISABLED)"
    rf"|TRACEPARENT|TRACESTATE|{TOKEN_VARIABLE}"
)


def exporting_to(endpoint: str) -> dict[str, str]:
    """Ours, with the standard OpenTelemetry variables set anew."""
    inherited = {name: value for name, value in os.environ.items() if not _LEFT_OUT.fullmatch(name)}
    capture = inherited.get(_CAPTURE, "")
    return inherited | {
        "OTEL_EXPORTER_OTLP_ENDPOINT": endpoint,
        "OTEL_EXPORTER_OTLP_PROTOCOL": "http/protobuf",
        "OTEL_EXPORTER_OTLP_INSECURE": "true",
        "OTEL_TRACES_EXPORTER": "otlp",
        "OTEL_LOGS_EXPORTER": "otlp",
        "OTEL_METRICS_EXPORTER": "none",
        "OTEL_TRACES_SAMPLER": "always_on",
        # In milliseconds. A process that is killed loses what it has not sent.
        "OTEL_BSP_SCHEDULE_DELAY": "200",
        "OTEL_BLRP_SCHEDULE_DELAY": "200",
        _CAPTURE: capture if capture.lower() in _CAPTURING else "span_only",
        **_round_any_proxy(inherited),
    }


def _round_any_proxy(inherited: dict[str, str]) -> dict[str, str]:
    direct = inherited.get("no_proxy") or inherited.get("NO_PROXY") or ""
    lists = {
        name: inherited.get(name, direct) for name in ("no_proxy", "NO_PROXY", "no_grpc_proxy")
    }
    # A star means every host only when it stands alone.
    return {k: v if v == "*" else f"{v},{LOOPBACK}".lstrip(",") for k, v in lists.items()}
