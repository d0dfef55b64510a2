"""`tracejury run`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tracejury.cli import _trials as trials
from tracejury.cli._checking import with_plan
from tracejury.cli._gating import with_gate
from tracejury.cli._options import All, Db, FormatOrHtml, ReportFormat, SaveBaseline, Url
from tracejury.cli._output import complain
from tracejury.cli._printer import Printer
from tracejury.workflows._gating._options import GateOptions

if TYPE_CHECKING:
    from tracejury.evaluator._plan import Plan


@with_gate
@with_plan
def run_task(
    plan: "Plan",
    gating: GateOptions,
    task: Annotated[Path, typer.Option(metavar="FILE", help="What to ask, in YAML or JSON.")],
    solver_cmd: Annotated[str, typer.Option(metavar="CMD", help=trials.SOLVER_HELP)],
    repeat: trials.Repeat = 1,
    parallel: trials.Parallel = 1,
    timeout: trials.Timeout = trials.DEFAULT_TIMEOUT,
    seed: trials.Seed = None,
    docker_env: trials.DockerEnv = None,
    save_baseline: SaveBaseline = None,
    output: FormatOrHtml = ReportFormat.TEXT,
    whole: All = False,
    db: Db = None,
    url: Url = None,
) -> None:
    """Run an agent on one task, any number of times, and score each trial.

    Exits 0 if all pass or warn, 1 if one fails, and 3 if one could not be run or evaluated.
    """
    from tracejury.readers._suite import Suite, task_entry
    from tracejury.workflows._trials._command import Command
    from tracejury.workflows._trials._series import Series
    from tracejury.workflows._trials._trial import Solver

    printer = Printer(output, whole=whole)
    suite = Suite([task_entry(task, complain)])
    solver = Solver(Command.parse(solver_cmd), timeout, seed or 0, docker_env or ())
    series = Series(solver, repeat, parallel, db, url)
    with printer:
        code = trials.try_and_print(suite, series, plan, gating, printer, save_to=save_baseline)
    raise typer.Exit(code)
