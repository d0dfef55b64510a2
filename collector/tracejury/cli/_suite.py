"""`tracejury suite`."""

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
def run_suite(
    plan: "Plan",
    gating: GateOptions,
    file: Annotated[Path, typer.Argument(help="A suite in YAML or JSON, or a folder of tasks.")],
    solver_cmd: Annotated[str | None, typer.Option(metavar="CMD", help=trials.SOLVER_HELP)] = None,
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
    """Score many cases: tasks that a solver runs, and traces that were recorded.

    Exits 1 if a trial fails or the baseline was better, and 3 if a case could not be evaluated.
    """
    from tracejury.readers._suite import read_suite
    from tracejury.workflows._trials._command import Command
    from tracejury.workflows._trials._series import Series
    from tracejury.workflows._trials._trial import Solver

    printer = Printer(output, whole=whole)
    suite = read_suite(file, printer.outcome.problem, complain)
    solver = None
    if solver_cmd is not None:
        solver = Solver(Command.parse(solver_cmd), timeout, seed or 0, docker_env or ())
    series = Series(solver, repeat, parallel, db, url)
    with printer:
        code = trials.try_and_print(suite, series, plan, gating, printer, save_to=save_baseline)
    raise typer.Exit(code)
