"""`tracejury rescore`."""

import sys
from contextlib import redirect_stdout
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tracejury.cli import _selecting as selecting
from tracejury.cli._checking import with_plan
from tracejury.cli._exit import Exit
from tracejury.cli._lake import Dask, Lake, Workers, require_one_source
from tracejury.cli._options import Db, Format, OutputFormat, Url
from tracejury.cli._output import complain, print_json, stderr, stdout
from tracejury.writers._plain import one_line

if TYPE_CHECKING:
    from tracejury.collector._settings import Settings
    from tracejury.store import Selection
    from tracejury.workflows._rescore import Rescored


@with_plan
def rescore(
    options: dict[str, Any],
    ids: Annotated[
        list[str] | None, typer.Argument(metavar="ID...", help="Only these runs, or traces.")
    ] = None,
    workers: Workers = 2,
    output: Format = OutputFormat.TEXT,
    db: Db = None,
    url: Url = None,
    lake: Lake = None,
    dask: Dask = None,
    force: Annotated[
        bool, typer.Option("--force", help="With a lake: also the runs that have not changed.")
    ] = False,
    agent: selecting.Agent = None,
    agent_version: selecting.AgentVersion = None,
    env: selecting.Env = None,
    since: selecting.Since = None,
) -> None:
    """Score stored runs again, and replace their reports.

    Given no option of an evaluation, a running collector does it with its own.
    In a lake it scores the runs that are new or have changed, each one whole.
    """
    require_one_source(lake, db, url)
    from tracejury.collector._settings import Settings, gather_settings

    chosen = replace(selecting.selection(agent, agent_version, env, since), ids=ids or ())
    settings = Settings.of(gather_settings(options["config"], {}))
    if lake is not None:
        done = _in_a_lake(lake, dask, workers, chosen, options, settings, force=force)
    elif dask or force:
        raise typer.BadParameter("--dask and --force are for a lake: give --lake")
    else:
        done = _in_a_store(
            db or (None if url else settings.db), url, workers, chosen, options, settings
        )
    for run_id, reason in done.failures.items():
        complain(f"{run_id} was not scored, and keeps any earlier report: {reason}")
    if output is OutputFormat.JSON:
        print_json(asdict(done))
    else:
        retried = f"; failed traces queued again: {done.retried_traces:,}" * bool(
            done.retried_traces
        )
        stdout.print(f"Runs scored again: {done.runs:,}{retried}.")
    raise typer.Exit(Exit.NOT_EVALUATED if done.failures else 0)


def _in_a_store(
    db: Path | None,
    url: str | None,
    workers: int,
    chosen: "Selection",
    options: dict[str, Any],
    settings: "Settings",
) -> "Rescored":
    from tracejury.cli._progress import progress_bar
    from tracejury.collector import connect
    from tracejury.evaluator._options import make_plan
    from tracejury.trajectory import TracejuryError
    from tracejury.workflows._rescore import rescore_here, rescore_there

    plan = make_plan(**options)
    has_options = any(
        value not in (None, {}, []) for k, value in options.items() if k != "env_file"
    )
    with connect(db, url=url) as store, progress_bar("Scoring") as advance:
        collector = store._status().collector
        if settings.mask and not collector:
            raise TracejuryError("`mask` is set, and only the collector masks: start it first")
        if collector and collector.scoring and not has_options:
            stderr.print(f"The collector scores, {one_line(collector.scoring)}.", soft_wrap=True)
            return rescore_there(store, chosen, advance)
        stderr.print(f"Scoring here, {one_line(str(plan))}.", soft_wrap=True)
        return rescore_here(store, chosen, plan, workers, advance)


def _in_a_lake(
    lake: str,
    dask: str | None,
    workers: int,
    chosen: "Selection",
    options: dict[str, Any],
    settings: "Settings",
    *,
    force: bool,
) -> "Rescored":
    from tracejury.cli._progress import progress_bar
    from tracejury.evaluator._options import make_plan
    from tracejury.store import Selection
    from tracejury.workflows._fleet._rescoring import rescore_lake

    if chosen != Selection(since=chosen.since):
        raise typer.BadParameter("in a lake, runs are chosen by --since alone")
    plan = make_plan(**options)
    stderr.print(f"Scoring {'on Dask' if dask else 'here'}, {one_line(str(plan))}.", soft_wrap=True)
    with redirect_stdout(sys.stderr), progress_bar("Scoring") as advance:  # A scorer may print.
        return rescore_lake(
            lake,
            dask,
            workers,
            plan,
            settings,
            chosen.since,
            advance,
            force=force,
            on_note=complain,
        )
