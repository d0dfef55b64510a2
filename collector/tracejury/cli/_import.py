"""`tracejury import`."""

from dataclasses import asdict
from typing import Annotated

import typer

from tracejury.cli._exit import worst
from tracejury.cli._options import Db, Format, OutputFormat, Url
from tracejury.cli._output import Outcome, complain, print_json, stdout


def import_runs(
    names: Annotated[
        list[str],
        typer.Argument(metavar="FILE...", help="Files or folders, or - for standard input."),
    ],
    db: Db = None,
    url: Url = None,
    no_score: Annotated[
        bool, typer.Option("--no-score", help="Only store, and leave scoring to a collector.")
    ] = False,
    output: Format = OutputFormat.TEXT,
) -> None:
    """Store traces and chats, and score their runs. Importing a file twice changes nothing.

    Exits 0 whatever the verdicts, and 3 if something could not be read, stored or scored.
    """
    from tracejury.readers._inputs import Inputs
    from tracejury.workflows._importing import import_files

    outcome = Outcome()
    read = import_files(Inputs(names, outcome.problem, complain), db, url, score=not no_score)
    if output is OutputFormat.JSON:
        print_json(asdict(read))
    elif read.spans or read.log_records:
        done = "Stored" if no_score else "Stored and scored"
        stdout.print(f"{done}: spans {read.spans}, log records {read.log_records}")
    raise typer.Exit(worst(outcome.codes))
