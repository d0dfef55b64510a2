"""`tracejury rescore`."""

from dataclasses import asdict, replace
from typing import Annotated, Any

import typer

from tracejury.cli import _selecting as selecting
from tracejury.cli._checking import with_plan
from tracejury.cli._exit import Exit
from tracejury.cli._options import Db, Format, OutputFormat, Url
from tracejury.cli._output import complain, print_json, stderr, stdout
from tracejury.writers._plain import one_line


@with_plan
def rescore(
    options: dict[str, Any],
    ids: Annotated[
        list[str] | None, typer.Argument(metavar="ID...", help="Only these runs, or traces.")
    ] = None,
    workers: Annotated[int, typer.Option(min=0, max=256, help="Processes that score.")] = 2,
    output: Format = OutputFormat.TEXT,
    db: Db = None,
    url: Url = None,
    agent: selecting.Agent = None,
    agent_version: selecting.AgentVersion = None,
    env: selecting.Env = None,
    since: selecting.Since = None,
) -> None:
    """Score stored runs again, and replace their reports.

    Given no option of an evaluation, a running collector does it with its own.
    """
    from tracejury.cli._progress import progress_bar
    from tracejury.collector import connect
    from tracejury.collector._settings import Settings, gather_settings
    from tracejury.evaluator._options import make_plan
    from tracejury.trajectory import TracejuryError
    from tracejury.workflows._rescore import rescore_here, rescore_there

    chosen = replace(selecting.selection(agent, agent_version, env, since), ids=ids or ())
    plan = make_plan(**options)
    has_options = any(
        value not in (None, {}, []) for k, value in options.items() if k != "env_file"
    )
    settings = Settings.of(gather_settings(options["config"], {}))
    db = db or (None if url else settings.db)
    with connect(db, url=url) as store, progress_bar("Scoring") as advance:
        collector = store._status().collector
        if settings.mask and not collector:
            raise TracejuryError("`mask` is set, and only the collector masks: start it first")
        if collector and collector.scoring and not has_options:
            stderr.print(f"The collector scores, {one_line(collector.scoring)}.", soft_wrap=True)
            done = rescore_there(store, chosen, advance)
        else:
            stderr.print(f"Scoring here, {one_line(str(plan))}.", soft_wrap=True)
            done = rescore_here(store, chosen, plan, workers, advance)
    for run_id, reason in done.failures.items():
        complain(f"{run_id} keeps its report: {reason}")
    if output is OutputFormat.JSON:
        print_json(asdict(done))
    else:
        retried = f"; failed traces queued again: {done.retried_traces:,}" * bool(
            done.retried_traces
        )
        stdout.print(f"Runs scored again: {done.runs:,}{retried}.")
    raise typer.Exit(Exit.NOT_EVALUATED if done.failures else 0)
