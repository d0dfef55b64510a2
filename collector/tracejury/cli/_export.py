"""`tracejury export`."""

import sys
from enum import StrEnum
from typing import Annotated

import typer

from tracejury.cli import _selecting as selecting
from tracejury.cli._exit import worst
from tracejury.cli._options import Db, Output, Url
from tracejury.cli._output import Outcome, complain, print_bytes


class Encoding(StrEnum):
    JSON = "json"
    PROTOBUF = "protobuf"
    MESSAGES = "messages"
    COMPLETIONS = "completions"


def export_runs(
    names: selecting.Names = None,
    output: Output = None,
    encoding: Annotated[
        Encoding,
        typer.Option(
            "--format",
            case_sensitive=False,
            help="OTLP, in json or protobuf; or the runs that pass, as training data.",
        ),
    ] = Encoding.JSON,
    db: Db = None,
    url: Url = None,
    agent: selecting.Agent = None,
    agent_version: selecting.AgentVersion = None,
    env: selecting.Env = None,
    since: selecting.Since = None,
) -> None:
    """Write the spans and log records of runs as OTLP, or the runs as training data."""
    names = selecting.require_a_source(names, db, url)
    protobuf = encoding is Encoding.PROTOBUF
    if protobuf and not output and sys.stdout.isatty():
        raise typer.BadParameter("protobuf is not for a terminal", param_hint="--output")
    from tracejury.readers._saving import write_file
    from tracejury.workflows._exporting import encoded, training_lines
    from tracejury.workflows._runs import Runs

    outcome = Outcome()
    selection = selecting.selection(agent, agent_version, env, since)
    with Runs(
        names, outcome.problem, on_note=complain, db=db, url=url, selection=selection
    ) as runs:
        if encoding in (Encoding.JSON, Encoding.PROTOBUF):
            chunks = encoded(runs.telemetry(), protobuf=protobuf)
        else:
            chunks = training_lines(runs, complain, whole_chat=encoding is Encoding.MESSAGES)
        if output:
            write_file(chunks, output)
        else:
            print_bytes(chunks)
    raise typer.Exit(worst(outcome.codes))
