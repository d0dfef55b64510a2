"""What `run` and `suite` share: their options, and how they print."""

import math
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tracejury.cli._exit import Exit
from tracejury.cli._gating import conclude, open_gate, save_results
from tracejury.cli._output import print_block, stderr, stdout
from tracejury.cli._printer import Printer
from tracejury.workflows._gating._options import GateOptions

if TYPE_CHECKING:
    from tracejury.evaluator._plan import Plan
    from tracejury.readers._suite import Suite
    from tracejury.scoring._results import Result
    from tracejury.workflows._trials._series import Series

DEFAULT_TIMEOUT = 120.0
SOLVER_HELP = "The agent. It reads the task as JSON, and prints a trace or exports OTLP."


def _positive(seconds: float) -> float:
    if not 0 < seconds < math.inf:
        raise typer.BadParameter("it must be a number of seconds above 0")
    return seconds


Repeat = Annotated[int, typer.Option(metavar="N", min=1, help="Trials of each task.")]
Parallel = Annotated[int, typer.Option(metavar="N", min=1, max=64, help="Trials at a time.")]
Timeout = Annotated[
    float, typer.Option(metavar="SECONDS", callback=_positive, help="For each trial.")
]
Seed = Annotated[
    int | None,
    typer.Option(metavar="N", help="Changes every trial's TRACEJURY_SEED, and seeds --llm."),
]
DockerEnv = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="A variable to pass into a docker sandbox."),
]


def try_and_print(
    suite: "Suite",
    series: "Series",
    plan: "Plan",
    gating: GateOptions,
    printer: Printer,
    *,
    save_to: Path | None,
) -> Exit:
    from tracejury.scoring._results import Result
    from tracejury.workflows._trials._series import earlier_results, judged_trials
    from tracejury.writers._trials import Failures, trial_line

    if save_to and not save_to.absolute().parent.is_dir():
        raise typer.BadParameter(f"there is no folder {save_to.parent} for the baseline")
    outcome = printer.outcome
    gate = open_gate(gating, plan, series.db, series.url)
    earlier = earlier_results(suite, plan, outcome.problem, to_be_saved=save_to)
    results, failures = [], Failures(whole=printer.whole)
    with judged_trials(suite, series, plan, earlier, outcome.problem) as trials:
        for trial, report in trials:
            line = trial_line(report, trial.number, trial.seconds)
            (stdout if printer.is_text else stderr).print(line, soft_wrap=True)
            printer.report(report, trial.trajectory)
            if printer.is_text:
                failures.add(report, trial.trajectory, trial.number)
            results.append(Result.of(report))
            if gate:
                gate.gathered.add(report)
    if not results:
        return conclude(gate, printer)
    if printer.is_text:
        stdout.print()
    for block in failures.blocks():
        print_block(block)
    fell = _print_statistics(results, earlier, printer)
    if gate and earlier:
        gate.baseline = earlier
    code = conclude(gate, printer)
    doubt = "some cases could not be tried" if outcome.problems else None
    save_results(save_to, results, gate, "fewer trials passed than before" if fell else doubt)
    return code


def _print_statistics(results: "list[Result]", earlier: "list[Result]", printer: Printer) -> bool:
    """Whether the pass rate fell."""
    from tracejury.scoring._statistics import compare, summarise
    from tracejury.writers._summary import summary_text

    summary = summarise(results)
    printer.summary(summary, partial(summary_text, summary))
    if not earlier:
        return False
    comparison = compare(earlier, results)
    printer.comparison(comparison, "comparison")
    if comparison.decision == "worse":
        printer.outcome.codes.add(Exit.FAILED)
    return comparison.pass_rate.difference.value < 0
