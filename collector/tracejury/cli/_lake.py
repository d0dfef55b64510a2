"""`tracejury lake`, and the options by which other commands are pointed at one."""

from dataclasses import asdict
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from tracejury.cli._options import Format, OutputFormat
from tracejury.cli._output import print_json, stdout
from tracejury.cli._selecting import Since
from tracejury.writers._plain import one_line

lake = typer.Typer(no_args_is_help=True, help="Make and compact the Parquet files of a fleet.")

_WHERE = "A folder, or s3://BUCKET/PREFIX"
Lake = Annotated[
    str | None, typer.Option("--lake", metavar="URL", help=f"{_WHERE}, in place of a store.")
]
Dask = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="With a lake: the Dask scheduler that does the work."),
]
Workers = Annotated[int, typer.Option(metavar="N", min=0, max=256, help="Processes that work.")]
_Address = Annotated[str, typer.Argument(metavar="URL", help=f"{_WHERE}.")]


class Period(StrEnum):
    DAY = "day"
    HOUR = "hour"


def require_one_source(
    lake: str | None, db: Path | None, url: str | None, since: datetime | None = None
) -> None:
    if lake is not None and (db or url):
        raise typer.BadParameter("give a lake or a store, not both", param_hint="--lake")
    if since and lake is None:
        raise typer.BadParameter("here it is for a lake: give --lake", param_hint="--since")


@lake.command()
def create(
    address: _Address,
    period: Annotated[
        Period, typer.Option(case_sensitive=False, help="The time that a partition covers.")
    ] = Period.DAY,
    buckets: Annotated[
        int, typer.Option(metavar="N", min=1, max=4096, help="Partitions in each period.")
    ] = 8,
) -> None:
    """Make a lake. `serve --lake` also makes one, with the usual partitions."""
    from tracejury.lake import _layout
    from tracejury.trajectory import TracejuryError

    wanted = _layout.Layout(period=period.value, buckets=buckets)
    made = _layout.Lake.open(address, create=wanted)
    said = f"{made.files.url} has {made.layout.buckets} buckets for each {made.layout.period}"
    if (made.layout.period, made.layout.buckets) != (period, buckets):
        raise TracejuryError(f"{said} already, which cannot be changed")
    stdout.print(f"{one_line(said)}.", soft_wrap=True)


@lake.command()
def compact(
    address: _Address,
    dask: Dask = None,
    workers: Workers = 2,
    since: Since = None,
    output: Format = OutputFormat.TEXT,
) -> None:
    """Merge small files, and drop replaced results. `rescore --lake` also does this."""
    from tracejury.workflows._fleet._rescoring import fleet

    with fleet(address, dask, workers) as hands:
        done = hands.compact(since)
    if output is OutputFormat.JSON:
        print_json(asdict(done))
    else:
        stdout.print(f"Files compacted: from {done.files_before:,} to {done.files_after:,}.")
