"""`tracejury stats`."""

import re
from os.path import lexists
from typing import Annotated

import typer

from tracejury.cli import _selecting as selecting
from tracejury.cli._options import All, Db, Format, OutputFormat, SaveBaseline, Url
from tracejury.cli._output import print_block, print_json, stdout


def stats(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="PASSED RUNS | FILE...",
            help="Two counts, or files of baselines, reports or labels.",
            show_default=False,
        ),
    ] = None,
    save_baseline: SaveBaseline = None,
    output: Format = OutputFormat.TEXT,
    whole: All = False,
    db: Db = None,
    url: Url = None,
    agent: selecting.Agent = None,
    agent_version: selecting.AgentVersion = None,
    env: selecting.Env = None,
    since: selecting.Since = None,
) -> None:
    """Give a pass rate its 95% interval. For repeated trials, also pass@k and pass^k."""
    names = selecting.require_a_source(names, db, url)
    from tracejury.scoring._results import write_baseline
    from tracejury.scoring._statistics import summarise
    from tracejury.store._selection import EVERYTHING
    from tracejury.workflows._results import counts_in, results_named, stored_results
    from tracejury.writers._summary import summary_text

    selection = selecting.selection(agent, agent_version, env, since)
    if selection != EVERYTHING and not (db or url):
        raise typer.BadParameter("only stored runs can be selected: give --db or --url")
    if not save_baseline and (counts := counts_in("/".join(names))):
        _print_rate(*counts, output)
        return
    if names and all(re.fullmatch(r"[\d.,%-]+", name) and not lexists(name) for name in names):
        raise typer.BadParameter("give two whole numbers: the passes, then the runs")
    results = [each for name in names for each in results_named(name, db, url, selection)]
    results = results if names else stored_results(db, url, selection)
    summary = summarise(results)
    if output is OutputFormat.JSON:
        print_json(summary.model_dump(mode="json"))
    else:
        print_block(summary_text(summary, whole=whole))
    if save_baseline:
        write_baseline(save_baseline, results)


def _print_rate(passed: int, runs: int, output: OutputFormat) -> None:
    from tracejury.scoring._statistics._intervals import Estimate, wilson_interval
    from tracejury.writers._summary import rate_text

    try:
        low, high = wilson_interval(passed, runs)
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None
    rate = Estimate(value=passed / runs, low=low, high=high)
    if output is OutputFormat.JSON:
        print_json({"passed": passed, "runs": runs, "pass_rate": rate.model_dump()})
    else:
        stdout.print(f"{passed:,} of {runs:,}: {rate_text(rate, '95% Wilson interval ')}")
