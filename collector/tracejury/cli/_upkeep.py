"""`tracejury status`, `delete` and `backup`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from tracejury.cli._options import Db, Format, OutputFormat, Url
from tracejury.cli._output import complain, print_json, stdout
from tracejury.writers._plain import one_line


def status(db: Db = None, url: Url = None, output: Format = OutputFormat.TEXT) -> None:
    """Count what the store holds, and what is pending, skipped or failed, with the reasons."""
    from tracejury.collector import connect
    from tracejury.workflows._status_text import status_text

    with connect(db, url=url) as store:
        found = store._status()
    if output is OutputFormat.JSON:
        print_json(asdict(found))
    else:
        stdout.print(status_text(found), soft_wrap=True)


def delete(
    ids: Annotated[
        list[str] | None, typer.Argument(metavar="ID...", help="Of runs, or of their traces.")
    ] = None,
    conversation: Annotated[
        str | None, typer.Option(metavar="ID", help="Every run of this conversation.")
    ] = None,
    db: Db = None,
    url: Url = None,
    output: Format = OutputFormat.TEXT,
) -> None:
    """Delete runs or a conversation, with their spans, logs and reports."""
    if bool(ids) == bool(conversation):
        raise typer.BadParameter("give either the ids of runs, or --conversation")
    from tracejury.collector import connect
    from tracejury.store import Selection
    from tracejury.trajectory import TracejuryError

    with connect(db, url=url) as store:
        unknown = [each for each in ids or () if not store._holds(each)]
        gone = store.delete(Selection(ids or (), conversation_id=conversation or None))
    if not gone:
        raise TracejuryError(f"nothing is stored under {conversation or ', '.join(ids or ())}")
    if unknown:
        complain(f"nothing was stored under {', '.join(map(repr, unknown))}")
    if output is OutputFormat.JSON:
        print_json(asdict(gone))
    else:
        stdout.print(f"Deleted runs: {gone.runs:,}; spans: {gone.spans:,}; logs: {gone.logs:,}.")


def backup(
    path: Annotated[Path, typer.Argument(metavar="FILE", help="The new file.", dir_okay=False)],
    db: Db = None,
    url: Url = None,
) -> None:
    """Copy the store, also while a collector writes to it. The copy is a store like any other."""
    from tracejury.collector import connect

    with connect(db, url=url) as store:
        store.backup(path)
    stdout.print(f"Wrote {one_line(str(path))}.", soft_wrap=True)
