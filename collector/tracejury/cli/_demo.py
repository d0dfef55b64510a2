"""`tracejury demo`."""

import shlex
import shutil
import sys
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from tracejury.cli._checking import with_plan
from tracejury.cli._options import Format, OutputFormat
from tracejury.cli._output import print_block, print_json, stdout
from tracejury.cli._plan_options import MODEL_OPTIONS


@partial(with_plan, only=MODEL_OPTIONS)
def demo(
    options: dict[str, Any],
    db: Annotated[
        Path, typer.Option(metavar="PATH", help="Where to store the examples.", dir_okay=False)
    ] = Path("tracejury-demo.duckdb"),
    output: Format = OutputFormat.TEXT,
) -> None:
    """Trace, govern, store and score three example agents. Needs no key and no network."""
    from tracejury.workflows._demo import QUERIES, run_demo
    from tracejury.writers._run_text import run_text
    from tracejury.writers._scorecard import scorecard

    if output is OutputFormat.JSON:
        for example in run_demo(db, **options):
            print_json(example.report.model_dump(mode="json"))
        return
    stdout.print(
        "Three example agents are sending OTLP to a collector on this machine.\n"
        "The agents are scripted, token counts included; every score below is computed.\n",
        soft_wrap=True,
    )
    for example in run_demo(db, **options):
        stdout.rule(example.title, align="left")
        print_block(run_text(example.trajectory))
        print_block(scorecard(example.report, example.trajectory))
    stdout.rule("SQL to try next", align="left")
    for query in QUERIES:
        stdout.print(f'{_command()} sql --db {shlex.quote(str(db))} "{query}"', soft_wrap=True)
    stdout.print()
    stdout.rule("See each claim beside its evidence, in the browser", align="left")
    stdout.print(f"{_command()} ui --db {shlex.quote(str(db))}", soft_wrap=True)


def _command() -> str:
    """After `make demo`, or from an environment that is not active, we are not on the PATH."""
    here = Path(sys.argv[0])
    return (
        "tracejury" if shutil.which("tracejury") or here.suffix == ".py" else shlex.quote(str(here))
    )
