"""`tracejury case`."""

from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from tracejury.cli._exit import worst
from tracejury.cli._options import Db, Url
from tracejury.cli._output import Outcome, complain, print_bytes

case = typer.Typer(no_args_is_help=True, help="Make a test case from a run.")


@case.command("from")
def case_from(
    run: Annotated[str, typer.Argument(help="A stored run's id, or a file that holds one run.")],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            dir_okay=False,
            help="A new file, not standard output.",
        ),
    ] = None,
    db: Db = None,
    url: Url = None,
) -> None:
    """Turn a run into a regression case in YAML, for `eval --case` or `run --task`."""
    from tracejury.collector._connect import store_path
    from tracejury.readers._saving import write_file
    from tracejury.workflows._runs import Runs
    from tracejury.writers._case import regression_case

    if output and output.is_file():
        raise typer.BadParameter(f"{output} exists, and may hold your edits", param_hint="--output")
    if output and output.suffix.lower() == ".json":
        raise typer.BadParameter("a case is written in YAML", param_hint="--output")
    outcome = Outcome()
    db = db if url else store_path(db)
    with Runs([run], outcome.problem, on_note=complain, db=db, url=url) as runs:
        found = list(islice(runs, 2))
        if len(found) > 1:
            raise typer.BadParameter(f"{run} holds several runs: import it, and name one by its id")
        for each in found:
            text = regression_case(each.trajectory, runs.report(each)).encode()
            if output:
                write_file([text], output)
            else:
                print_bytes([text])
    raise typer.Exit(worst(outcome.codes))
