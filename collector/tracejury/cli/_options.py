"""Options that mean the same in every command."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from tracejury.cli._output import kept_for_a_document

Db = Annotated[
    Path | None,
    typer.Option(
        metavar="PATH",
        help="The store's file, whether or not a collector holds it.",
        dir_okay=False,
    ),
]
Url = Annotated[
    str | None,
    typer.Option(
        metavar="URL", help="A collector's HTTP address. TRACEJURY_TOKEN holds its token."
    ),
]
Output = Annotated[
    Path | None,
    typer.Option(
        "--output", "-o", metavar="FILE", dir_okay=False, help="Write here, not to standard output."
    ),
]
CaseFile = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="What every run is expected to do, in YAML or JSON."),
]


class OutputFormat(StrEnum):
    TEXT = "text"
    JSON = "json"


Format = Annotated[
    OutputFormat,
    typer.Option("--format", case_sensitive=False, help="json is one object a line."),
]


class ReportFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    HTML = "html"


def _make_way_for_html(context: typer.Context, output: ReportFormat) -> ReportFormat:
    """While the options are read, so before a scorer is loaded or an old output removed."""
    if output is ReportFormat.HTML:
        if sys.stdout.isatty():
            raise typer.BadParameter("HTML is not for a terminal: add > report.html")
        context.with_resource(kept_for_a_document())
    return output


FormatOrHtml = Annotated[
    ReportFormat,
    typer.Option(
        "--format",
        case_sensitive=False,
        callback=_make_way_for_html,
        help="json is one object a line; html is one self-contained file.",
    ),
]
All = Annotated[bool, typer.Option("--all", help="Cut nothing short.")]
SaveBaseline = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE", dir_okay=False, help="Write the results here, for `diff` and --baseline."
    ),
]
