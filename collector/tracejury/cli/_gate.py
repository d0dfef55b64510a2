"""`tracejury gate`."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from tracejury.cli import _selecting as selecting
from tracejury.cli._checking import with_plan
from tracejury.cli._gating import exit_on, with_gate
from tracejury.cli._lake import Lake, require_one_source
from tracejury.cli._options import All, Db, FormatOrHtml, ReportFormat, Url
from tracejury.cli._plan_options import MODEL_OPTIONS
from tracejury.cli._printer import Printer
from tracejury.workflows._gating._options import GateOptions

if TYPE_CHECKING:
    from tracejury.evaluator._plan import Plan


@with_gate
@partial(with_plan, only=("baseline", *MODEL_OPTIONS))
def gate(
    plan: "Plan",
    gating: GateOptions,
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="FILE...",
            help="Reports, baselines or proof reports. With --db or --url, also stored runs' ids.",
            show_default=False,
        ),
    ] = None,
    output: FormatOrHtml = ReportFormat.TEXT,
    whole: All = False,
    db: Db = None,
    url: Url = None,
    lake: Lake = None,
    since: selecting.Since = None,
) -> None:
    """Judge a release by its results: pass, review or block.

    With no file it judges the stored runs of --agent, --agent-version, --env and --since.
    --llm only adds explanations to --assess-compliance.

    Exits 0 on a pass, 2 on a block, 1 on a review under --fail-on review, and 3 with no decision.
    """
    require_one_source(lake, db, url)
    has_store = bool(db or url) or lake is not None
    names = names or [] if gating.proof or has_store else selecting.require_a_source(names, db, url)
    from tracejury.workflows._gating._gate import Gate
    from tracejury.workflows._runs import files_and_ids

    files, ids = files_and_ids(names, has_store=has_store)
    judging = Gate(gating, plan, db, url)
    judging.gathered.read(files)
    if ids or (has_store and not judging.gathered.runs):
        from tracejury.workflows._gating._stored import add_stored

        selection = selecting.selection(gating.agent, gating.agent_version, gating.env, since)
        add_stored(judging, db, url, lake, replace(judging.of_the_store(selection), ids=ids))
    elif since:
        raise typer.BadParameter("--since selects stored runs, and files are judged whole")

    with Printer(output, whole=whole) as printer:
        code = exit_on(judging, printer.outcome, printer.decision)
    raise typer.Exit(code)
