"""`tracejury diff`."""

from typing import Annotated

import typer

from tracejury.cli import _selecting as selecting
from tracejury.cli._exit import Exit
from tracejury.cli._options import All, Db, FormatOrHtml, ReportFormat, Url
from tracejury.cli._printer import Printer

_SIDE = "A file of results, counts such as 41/50, or with --db or --url a service.version."


def diff(
    before: Annotated[str, typer.Argument(help=_SIDE)],
    after: Annotated[str, typer.Argument(help="The same, for what is to be judged.")],
    output: FormatOrHtml = ReportFormat.TEXT,
    whole: All = False,
    db: Db = None,
    url: Url = None,
    agent: selecting.Agent = None,
    env: selecting.Env = None,
    since: selecting.Since = None,
) -> None:
    """Compare two versions or baselines: better, worse, or too few runs to tell.

    Exits 1 if it is worse.
    """
    from tracejury.scoring._statistics import compare
    from tracejury.store._selection import EVERYTHING
    from tracejury.workflows._results import results_named

    selection = selecting.selection(agent, None, env, since)
    if selection != EVERYTHING and not (db or url):
        raise typer.BadParameter("only stored runs can be selected: give --db or --url")
    comparison = compare(*(results_named(name, db, url, selection) for name in (before, after)))
    with Printer(output, whole=whole) as printer:
        printer.comparison(comparison)
    raise typer.Exit(Exit.FAILED if comparison.decision == "worse" else Exit.FINE)
