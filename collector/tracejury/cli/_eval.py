"""`tracejury eval`."""

from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from tracejury.cli import _selecting as selecting
from tracejury.cli._checking import with_plan
from tracejury.cli._gating import conclude, open_gate, save_results, with_gate
from tracejury.cli._options import All, CaseFile, Db, FormatOrHtml, ReportFormat, SaveBaseline, Url
from tracejury.cli._output import complain, print_block
from tracejury.cli._printer import Printer
from tracejury.workflows._gating._options import GateOptions

if TYPE_CHECKING:
    from tracejury.evaluator._plan import Plan


@with_gate
@with_plan
def evaluate_runs(
    plan: "Plan",
    gating: GateOptions,
    names: selecting.Names = None,
    case: CaseFile = None,
    no_history: Annotated[
        bool,
        typer.Option(
            "--no-history", help="Score each run without its conversation's earlier turns."
        ),
    ] = False,
    save_baseline: SaveBaseline = None,
    output: FormatOrHtml = ReportFormat.TEXT,
    whole: All = False,
    db: Db = None,
    url: Url = None,
    agent: selecting.Agent = None,
    agent_version: selecting.AgentVersion = None,
    env: selecting.Env = None,
    since: selecting.Since = None,
) -> None:
    """Score each run on its evidence. With --db or --url, runs from files are also stored.

    Exits 0 if all pass or warn, 1 if one fails, and 3 if one could not be evaluated.
    """
    names = selecting.require_a_source(names, db, url)
    from tracejury.cli._progress import progress_bar
    from tracejury.evaluator._evaluate import carry_out
    from tracejury.readers import read_case
    from tracejury.scoring._results import Result
    from tracejury.scoring._statistics import summarise
    from tracejury.workflows._runs import Runs
    from tracejury.writers._scorecard import scorecard
    from tracejury.writers._summary import summary_text

    expected = read_case(case) if case else None
    printer = Printer(output, whole=whole)
    results = []
    gate = open_gate(gating, plan, db, url)
    selection = selecting.selection(agent, agent_version, env, since)
    runs = Runs(
        names,
        printer.outcome.problem,
        on_note=complain,
        db=db,
        url=url,
        selection=gate.of_the_store(selection) if gate else selection,
        of_files=gate.of_files(selection) if gate else selection,
        keep_files=True,
        history=not no_history,
    )
    with printer:
        with runs, progress_bar("Scoring") as advance:
            for found in runs:
                run = found.trajectory
                report = carry_out(plan, run, expected)
                runs.keep(found, expected, report)
                printer.report(report, run, partial(scorecard, report, run))
                results.append(Result.of(report))
                if gate:
                    file = names[0] if found.from_file and len(names) == 1 else None
                    gate.gathered.add(report, file)
                advance(found.share)
        if printer.is_text and len(results) > 1:
            print_block(summary_text(summarise(results), whole=whole))
        code = conclude(gate, printer)
        save_results(save_baseline, results, gate)
    raise typer.Exit(code)
