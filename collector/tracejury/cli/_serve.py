"""`tracejury serve`."""

from copy import copy
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_args

from tracejury.cli._checking import with_plan
from tracejury.cli._output import stderr, stdout
from tracejury.cli._plan_options import OPTIONS, option
from tracejury.writers._plain import one_line

if TYPE_CHECKING:
    from tracejury.collector import Collector

# Their variables are read with the file, so that a fault is told with its place.
_server, _scoring, _keeping = (
    partial(option, panel, allow_from_autoenv=False)
    for panel in ("Server", "Scoring", "What is kept and sent on")
)
_SETTINGS = {
    "db": _server(Path, "--db", "PATH", "The store's file, made if missing.", dir_okay=False),
    "host": _server(str, "--host", "H", "127.0.0.1 by default. Off loopback it needs tokens."),
    "grpc_port": _server(int, "--grpc-port", "N", "4317; 0 picks a free one.", min=0, max=65535),
    "http_port": _server(int, "--http-port", "N", "4318; 0 picks a free one.", min=0, max=65535),
    "tls_cert": _server(Path, "--tls-cert", "FILE", "A certificate in PEM, for both protocols."),
    "tls_key": _server(Path, "--tls-key", "FILE", "Its key."),
    "memory": _server(str, "--memory", "SIZE", "The most that a process reserves; 4GB by default."),
    "score": _scoring(bool, "--score/--no-score", None, "--no-score only stores the spans."),
    "history": _scoring(
        bool, "--history/--no-history", None, "Use a conversation's earlier turns as evidence."
    ),
    "idle_timeout": _scoring(
        str, "--idle-timeout", "SECONDS", "The silence that closes a run whose end was not seen."
    ),
    "workers": _scoring(int, "--workers", "N", "Processes that score; 2 by default.", min=0),
    "score_timeout": _scoring(
        str, "--score-timeout", "SECONDS", "For one run: 60 by default, or 900 with a model."
    ),
    "retention": _keeping(str, "--retention", "AGE", "Delete traces after this long, such as 30d."),
    "drop_non_agent": _keeping(
        bool, "--drop-non-agent", None, "Delete traces with no agent activity."
    ),
    "mask": _keeping(str, "--mask", "secrets,personal", "Mask these before storing."),
    "lake": _keeping(
        str, "--lake", "URL", "Publish as Parquet to a folder, or s3://BUCKET/PREFIX."
    ),
    "lake_every": _keeping(str, "--lake-every", "SECONDS", "How often to publish; 60 by default."),
    "forward_to": _keeping(str, "--forward-to", "URL", "Another OTLP endpoint."),
    "forward_protocol": _keeping(str, "--forward-protocol", "NAME", "http/protobuf or grpc."),
    "forward": _keeping(str, "--forward", "all|spans|scores", "What is forwarded."),
    "webhook": _keeping(str, "--webhook", "URL", "Where each failed run is posted."),
}


def _with_a_variable(annotation: Any) -> Any:
    """Named after the flag. Typer itself reads the one named after the keyword, often a plural."""
    kind, shared = get_args(annotation)
    own = copy(shared)
    flag = shared.default  # Where Typer keeps an annotated option's first argument.
    own.envvar = f"TRACEJURY_{flag.removeprefix('--').replace('-', '_').upper()}"
    return Annotated[kind, own]


_OF_THE_PLAN = {name: _with_a_variable(each) for name, each in OPTIONS.items()}


@partial(with_plan, only=(), more=_SETTINGS | _OF_THE_PLAN)
def serve(options: dict[str, Any]) -> None:
    """Collect spans over OTLP, store them, and score each run when it completes.

    Each option can also be in the variable TRACEJURY_<OPTION>, and most in the --config file.
    """
    from tracejury.collector._settings import gather_settings
    from tracejury.workflows import _serve

    flags = {name: options.pop(name) for name in _SETTINGS}
    _serve.serve(gather_settings(options["config"], flags) | options, _announce, _say_stopping)


def _announce(collector: "Collector") -> None:
    settings = collector._settings
    facts = {
        "Store": str(collector.db),
        "Scoring": f"on, {collector._plan}" if settings.score else "off",
        "Idle": f"{collector.idle_timeout:g} s of silence close a run whose end was not seen",
        "Token": "none; loopback only" if collector._access.is_open else "required",
        "Masking": " and ".join(sorted(settings.mask, reverse=True)),
        "Retention": settings.retention and str(timedelta(seconds=settings.retention)),
        "Lake": collector._publisher and collector._publisher.url,
        "Forwards": settings.forward_to and settings.forward,
        "Pages": collector.http_url,
        "OTLP/gRPC": collector.grpc_address,
        "OTLP/HTTP": collector.http_url,
    }
    lines = (f"{name:<10} {one_line(fact)}" for name, fact in facts.items() if fact)
    stdout.print("\n".join(lines), soft_wrap=True)


def _say_stopping() -> None:
    stderr.print("Finishing what is under way; signal again to stop at once.", soft_wrap=True)
