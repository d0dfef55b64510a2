"""Options that mean the same in every command."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

Db = Annotated[
    Path | None,
    typer.Option(help="The store's file, whether or not a collector holds it.", dir_okay=False),
]
Url = Annotated[
    str | None,
    typer.Option(help="A collector's HTTP address. TRACEJURY_TOKEN holds its token."),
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
All = Annotated[bool, typer.Option("--all", help="Cut nothing short.")]
SaveBaseline = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE", dir_okay=False, help="Write the results here, for `diff` and --baseline."
    ),
]
