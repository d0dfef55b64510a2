"""`tracejury sql`."""

import sys
from enum import StrEnum
from typing import Annotated

import typer

from tracejury.cli._lake import Lake, require_one_source
from tracejury.cli._options import Db, Output, Url
from tracejury.cli._output import print_bytes, stdout
from tracejury.cli._selecting import Since


class TableFormat(StrEnum):
    TEXT = "text"
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    PARQUET = "parquet"


def sql(
    query: Annotated[str, typer.Argument(help="One SELECT, DESCRIBE, SUMMARIZE or SHOW TABLES.")],
    db: Db = None,
    url: Url = None,
    lake: Lake = None,
    since: Since = None,
    form: Annotated[
        TableFormat,
        typer.Option(
            "--format", case_sensitive=False, help="text is a table; json is one object a line."
        ),
    ] = TableFormat.TEXT,
    output: Output = None,
) -> None:
    """Query a store or a lake: spans, runs, steps, scores, claims, findings and decisions."""
    form = TableFormat.TABLE if form is TableFormat.TEXT else form
    if form is TableFormat.PARQUET and not output and sys.stdout.isatty():
        raise typer.BadParameter("Parquet is not for a terminal", param_hint="--output")
    require_one_source(lake, db, url, since)
    from tracejury.workflows._sources import opened
    from tracejury.workflows._sql_output import encoded, lines, write_result
    from tracejury.writers._table import write_table

    with opened(db, url, lake, since) as store:
        table = store.sql(query)
    if output:
        write_result(table, form, output)
    elif form is TableFormat.PARQUET:
        print_bytes(encoded(table, form))
    elif form is TableFormat.TABLE:
        write_table(table, stdout)
    else:
        sys.stdout.writelines(lines(table, form))
