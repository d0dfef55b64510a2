"""`tracejury session` and `tracejury watch`."""

import signal
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tracejury.cli._exit import worst
from tracejury.cli._options import All, Format, FormatOrHtml, OutputFormat, ReportFormat
from tracejury.cli._output import print_block, print_json
from tracejury.cli._printer import Printer
from tracejury.cli._screening import Source, make_job, with_screening

if TYPE_CHECKING:
    from tracejury.scoring import Report

_EscalateOn = Annotated[
    str,
    typer.Option(
        metavar="SEVERITY",
        help="With --assess auto, a finding this grave calls the jury.",
        rich_help_panel="Jury",
    ),
]
_LONGEST_WAIT = 86_400


def _seconds(text: str) -> Any:
    return typer.Option(min=0.01, max=_LONGEST_WAIT, metavar="SECONDS", help=text)


@with_screening
def session(
    options: dict[str, Any],
    source: Source = None,
    narrate: Annotated[bool, typer.Option("--narrate", help="Have --llm write it up.")] = False,
    escalate_on: _EscalateOn = "critical",
    output: FormatOrHtml = ReportFormat.TEXT,
    whole: All = False,
) -> None:
    """Screen a coding agent's session, and report what it was asked, did and touched.

    Exits 0 if it passes or warns, 1 if it fails, and 3 if it could not be read.
    """
    from tracejury.workflows._coding._session import session_reports

    printer = Printer(output, whole=whole)
    job = make_job(source, options, printer.outcome, escalate_on, narrate=narrate)
    _conclude(session_reports(job), printer)


@with_screening
def watch(
    options: dict[str, Any],
    source: Source = None,
    screen_every: Annotated[float, _seconds("How often what is new is screened.")] = 30,
    interval: Annotated[float, _seconds("How often it is stored, and --llm sums up.")] = 120,
    analyze_every_interval: Annotated[
        bool, typer.Option("--analyze-every-interval", help="Sum up even with no new finding.")
    ] = False,
    once: Annotated[bool, typer.Option("--once", help="Screen what is there, and exit.")] = False,
    escalate_on: _EscalateOn = "high",
    output: Format = OutputFormat.TEXT,
    whole: All = False,
) -> None:
    """Follow a coding agent's session, and tell each finding as it comes.

    Ctrl-C ends it with the whole report, and the exit code of `session`.
    """
    from tracejury.workflows._coding._session import session_reports
    from tracejury.workflows._coding._watch import Watch
    from tracejury.writers._session import news_text

    def tell(news: "Report") -> None:
        if output is OutputFormat.JSON:
            print_json(news.model_dump(mode="json"))
        else:
            print_block(news_text(news))

    printer = Printer(output, whole=whole)
    job = make_job(
        source,
        options,
        printer.outcome,
        escalate_on,
        narrate=analyze_every_interval,
        narrate_findings=True,
    )
    if once:
        reports = session_reports(job)
    else:
        is_stopped_within = _listen_for_a_stop()
        reports = Watch(job, tell).run(is_stopped_within, screen_every, interval)
    _conclude(reports, printer)


def _listen_for_a_stop() -> Callable[[float], bool]:
    """A second signal ends the process at once."""
    heard = SimpleQueue[int]()  # Unlike an event, it is safe to use in a signal's handler.
    stops = [signal.SIGINT, signal.SIGTERM]
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) is signal.SIG_DFL:
        stops.append(signal.SIGHUP)  # Unless nohup has asked for the watch to go on.

    def on_signal(number: int, _: object) -> None:
        heard.put(number)
        for each in stops:
            signal.signal(each, signal.SIG_DFL)

    def is_stopped_within(seconds: float) -> bool:
        with suppress(Empty):
            return bool(heard.get(timeout=seconds))
        return False

    for number in stops:
        signal.signal(number, on_signal)
    return is_stopped_within


def _conclude(reports: Iterable["Report"], printer: Printer) -> None:
    from tracejury.writers._session import session_text

    with printer:
        for report in reports:
            printer.report(report, None, partial(session_text, report))
    raise typer.Exit(worst(printer.outcome.codes))
