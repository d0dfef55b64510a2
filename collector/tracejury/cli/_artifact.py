"""`tracejury artifact`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tracejury.cli._checking import with_plan
from tracejury.cli._gating import conclude, open_gate, with_gate
from tracejury.cli._options import All, Db, FormatOrHtml, ReportFormat, Url
from tracejury.cli._plan_options import JURY_OPTIONS, MODEL_OPTIONS
from tracejury.cli._printer import Printer
from tracejury.workflows._gating._options import GateOptions

if TYPE_CHECKING:
    from tracejury.evaluator._options import Options

_CHECKS = (
    "config",
    "thresholds",
    "verifier",
    "entailment_model",
    "domain_knowledge_dir",
    "baseline",
)


@with_gate
@partial(with_plan, only=(*_CHECKS, *JURY_OPTIONS, *MODEL_OPTIONS))
def artifact(
    options: "Options",
    gating: GateOptions,
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="A file, or a bundle's files or folder.")
    ],
    kind: Annotated[
        str,
        typer.Option(
            "--type",
            metavar="TYPE|FILE",
            help="Such as report, brd, code or runbook, or a rubric pack of your own.",
        ),
    ],
    role: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Who wrote it, for the jury.")
    ] = None,
    business_case: Annotated[
        str | None, typer.Option(metavar="TEXT", help="What it is for, for the jury.")
    ] = None,
    domain_knowledge_dir: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The ground truth: a folder, or one file.")
    ] = None,
    compare: Annotated[
        list[Path] | None,
        typer.Option(metavar="OLD", help="An earlier version: show what is fixed, new and left."),
    ] = None,
    output: FormatOrHtml = ReportFormat.TEXT,
    whole: All = False,
    db: Db = None,
    url: Url = None,
) -> None:
    """Grade a finished document against its ground truth. With --db or --url it is also stored.

    Exits 0 if it passes or warns, 1 if it fails, and 3 if it could not be evaluated.
    """
    from tracejury.workflows._artifact import Grader
    from tracejury.writers._scorecard import scorecard

    grader = Grader(kind, role, business_case, options)
    gate = open_gate(gating, grader.plan, db, url)
    versions = [grader.read(each) for each in (compare, paths) if each]
    graded = [grader.grade(each, *versions) for each in versions]
    latest, run = graded[-1].report, graded[-1].trajectory
    with Printer(output, whole=whole) as printer:
        if compare:
            printer.versions(*graded)
        else:
            printer.report(latest, run, partial(scorecard, latest, run))
        for each in graded if db or url else ():
            each.store(db, url)
        if gate:
            gate.gathered.add(latest, str(paths[0]) if len(paths) == 1 else None)
        code = conclude(gate, printer)
    raise typer.Exit(code)
