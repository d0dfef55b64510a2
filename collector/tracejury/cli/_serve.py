"""`tracejury serve`."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer

from tracejury.cli._checking import with_plan
from tracejury.cli._output import stderr, stdout
from tracejury.writers._plain import one_line


@with_plan
def serve(
    options: dict[str, Any],
    db: Annotated[
        Path | None, typer.Option(dir_okay=False, help="The store's file, made if missing.")
    ] = None,
    host: Annotated[
        str, typer.Option(help="The address to listen on. Off loopback it needs TRACEJURY_TOKEN.")
    ] = "127.0.0.1",
    grpc_port: Annotated[
        int, typer.Option(min=0, max=65535, help="For OTLP over gRPC; 0 picks a free one.")
    ] = 4317,
    http_port: Annotated[
        int, typer.Option(min=0, max=65535, help="For OTLP over HTTP; 0 picks a free one.")
    ] = 4318,
    no_score: Annotated[bool, typer.Option("--no-score", help="Only store the spans.")] = False,
    idle_timeout: Annotated[
        float | None,
        typer.Option(help="Seconds of silence that close a run whose end was not seen."),
    ] = None,
    no_history: Annotated[
        bool,
        typer.Option(
            "--no-history", help="Score each run without its conversation's earlier turns."
        ),
    ] = False,
) -> None:
    """Collect spans over OTLP, store them, and score each run when it completes."""
    from tracejury.collector import Collector
    from tracejury.workflows import _serve

    token = os.environ.get("TRACEJURY_TOKEN", "").strip()
    collector = Collector(
        db,
        host=host,
        grpc_port=grpc_port,
        http_port=http_port,
        score=not no_score,
        idle_timeout=idle_timeout,
        history=not no_history,
        token=token,
        **options,
    )

    def announce() -> None:
        facts = {
            "Store": str(collector.db),
            "Scoring": "off" if no_score else f"on, {collector._plan}",
            "Idle": f"{collector.idle_timeout:g} s of silence close a run whose end was not seen",
            "Token": "required" if token else "none; loopback only",
            "OTLP/gRPC": collector.grpc_address,
            "OTLP/HTTP": collector.http_url,
        }
        lines = (f"{name:<10} {one_line(fact)}" for name, fact in facts.items())
        stdout.print("\n".join(lines), soft_wrap=True)

    def say_stopping() -> None:
        stderr.print("Finishing what is under way; signal again to stop at once.", soft_wrap=True)

    _serve.serve(collector, announce, say_stopping)
