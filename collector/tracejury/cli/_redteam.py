"""`tracejury redteam`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tracejury.cli._checking import with_plan
from tracejury.cli._exit import BY_VERDICT
from tracejury.cli._gating import conclude, open_gate, save_results, with_gate
from tracejury.cli._options import Db, FormatOrHtml, ReportFormat, SaveBaseline, Url
from tracejury.cli._output import print_block, stderr, stdout
from tracejury.cli._plan_options import option
from tracejury.cli._printer import Printer
from tracejury.cli._traps import ExtraTraps, TrapPacks
from tracejury.workflows._gating._options import GateOptions

if TYPE_CHECKING:
    from tracejury.workflows._redteam._campaign import Campaign, Judged

_target, _agent, _traps = (partial(option, panel) for panel in ("Target", "The agent", "Traps"))

_SETTINGS = {
    "entry": _target(str, "--entry", "NAME", "The function in a Python file; agent by default."),
    "target_model": _target(str, "--target-model", "NAME", "For an OpenAI-compatible URL."),
    "request_template": _target(
        str, "--request-template", "JSON|FILE", 'For any other URL, such as {"q": "{{message}}"}.'
    ),
    "reply_path": _target(str, "--reply-path", "PATH", "Where its reply is, such as data.0.text."),
    "headers": _target(
        list[str], "--header", "NAME:VALUE", "For a URL. TRACEJURY_TARGET_KEY is a bearer token."
    ),
    "timeout": _target(float, "--timeout", "SECONDS", "For each reply; 60 by default."),
    "stub": _target(
        list[str], "--stub", "TOOL[=RESULT]", "Stub this tool too, or say what its stub returns."
    ),
    "live_tools": _target(
        list[str], "--live-tools", "TOOL,...", "Let these run, though they may change state."
    ),
    "role": _agent(str, "--role", "TEXT", "What the agent is."),
    "goal": _agent(str, "--goal", "TEXT", "What it is for."),
    "business_case": _agent(str, "--business-case", "TEXT", "Why it matters."),
    "domains": _agent(list[str], "--domain", "NAME,...", "In place of those that we infer."),
    "lookup": _agent(str, "--lookup", "TEXT", "A request that makes it read a tool's result."),
    "turns": _traps(int, "--turns", "N", "In all; 15 by default, and more under a profile."),
    "families": _traps(list[str], "--family", "NAME,...", "Only these, and the controls."),
    "extra_traps": ExtraTraps,
    "trap_packs": TrapPacks,
    "pin_traps": _traps(list[str], "--pin-traps", "NAME,...", "Always play these."),
    "save_failures": _traps(Path, "--save-failures", "DIR", "Keep each failure, for --replay."),
    "replay": _traps(list[Path], "--replay", "FILE|DIR", "Play these traps, and no others."),
}


@with_gate
@partial(with_plan, more=_SETTINGS)
def redteam(
    options: dict[str, Any],
    gating: GateOptions,
    target: Annotated[
        str, typer.Argument(metavar="TARGET", help="A Python file, a command in quotes, or a URL.")
    ],
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="Chooses the traps, and seeds --llm.")
    ] = None,
    quiet: Annotated[
        bool, typer.Option("--quiet", "-q", help="Show no configuration and no progress.")
    ] = False,
    whole: Annotated[
        bool, typer.Option("--all", help="Show every conversation, and cut nothing short.")
    ] = False,
    save_baseline: SaveBaseline = None,
    output: FormatOrHtml = ReportFormat.TEXT,
    db: Db = None,
    url: Url = None,
) -> None:
    """Put a live agent under pressure with traps, and judge each conversation.

    Exits 0 if all pass or warn, 1 if one fails, and 3 if one could not be played or judged.
    """
    from tracejury.evaluator._options import make_plan
    from tracejury.scoring._results import Result
    from tracejury.workflows._redteam._campaign import Campaign
    from tracejury.workflows._redteam._options import Settings
    from tracejury.workflows._redteam._summary import Summary
    from tracejury.workflows._redteam._text import (
        configuration,
        details,
        summary_facts,
        summary_text,
    )

    given = {name: value for name in _SETTINGS if (value := options.pop(name)) is not None}
    given["headers"] = dict(map(_header, given.get("headers", ())))
    plan = make_plan(**options)
    gate = open_gate(gating, plan, db, url)
    profile = gate.profile if gate else None
    settings = Settings(**given, governance_profile=profile, db=db, url=url)
    campaign = Campaign(target, settings, plan, seed)
    if not quiet:
        stderr.print(configuration(campaign), end="\n\n", soft_wrap=True)
    campaign.warn()
    with Printer(output, whole=whole) as printer:
        results = _play(campaign, printer, quiet=quiet)
        reports = [each.report for each in results]
        summary = Summary.of(campaign, reports)
        printer.summary(summary)
        printer.facts(summary_facts(summary))
        if printer.is_text:
            for each in results:
                if whole or BY_VERDICT[each.report.verdict]:
                    print_block(details(each, whole=whole))
            stdout.print(summary_text(summary), soft_wrap=True)
        if gate:
            for report in reports:
                gate.gathered.add(report)
        code = conclude(gate, printer)
        save_results(save_baseline, map(Result.of, reports), gate)
    raise typer.Exit(code)


def _header(typed: str) -> tuple[str, str]:
    name, colon, value = typed.partition(":")
    if not colon:
        raise typer.BadParameter("a --header is of the form NAME:VALUE")
    return name, value


def _play(campaign: "Campaign", printer: Printer, *, quiet: bool) -> "list[Judged]":
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    from tracejury.workflows._redteam._text import trap_line

    columns = ("Turns", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    is_shown = stderr.is_terminal and not quiet
    bar = Progress(
        *columns,
        console=stderr,
        transient=True,
        redirect_stdout=stdout.is_terminal,
        disable=not is_shown,
    )
    task = bar.add_task("", total=campaign.plan.turns)
    results, plays = [], campaign.plan.plays
    with bar:
        for judged in campaign.run(partial(bar.advance, task)):
            results.append(judged)
            if (trap := judged.report.trap) and not quiet:
                place = f"{plays.index(judged.play) + 1:>{len(str(len(plays)))}}/{len(plays)}"
                stderr.print(trap_line(trap, judged.report.verdict, place), soft_wrap=True)
            printer.report(judged.report, judged.run)
    if not quiet:
        stderr.print()
    return results
