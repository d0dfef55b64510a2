"""`tracejury calibrate`."""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tracejury.cli import _selecting as selecting
from tracejury.cli._checking import with_plan
from tracejury.cli._exit import Exit, worst
from tracejury.cli._options import All, CaseFile, Db, Format, OutputFormat, Url
from tracejury.cli._output import Outcome, complain, print_block, print_json

if TYPE_CHECKING:
    from tracejury.evaluator._plan import Plan
    from tracejury.scoring._statistics._calibration import Calibration


class Warn(StrEnum):
    FAIL = "fail"
    PASS = "pass"


def _option(metavar: str | None, text: str, **more: Any) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel="Comparing", **more)


def _scale(typed: str) -> str:
    from tracejury.scoring._statistics._scales import scale_named
    from tracejury.trajectory import TracejuryError

    try:
        scale_named(typed)
    except TracejuryError as error:
        raise typer.BadParameter(str(error)) from None
    return typed


@with_plan
def calibrate(
    plan: "Plan",
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="JUDGED...",
            help="Reports, baselines, another judge's table, or traces to score first. "
            "With --db or --url, also stored runs' ids.",
            show_default=False,
        ),
    ] = None,
    labels: Annotated[
        str | None,
        _option(
            "FILE", "Your labels, by run_id: CSV, JSON or JSON Lines. By default, the store's."
        ),
    ] = None,
    judge: Annotated[
        list[str] | None,
        _option(
            "NAME,...",
            "verdict, score, a metric, jury, jury.score, jury.METRIC, juror.PERSONA, or a column.",
        ),
    ] = None,
    label_column: Annotated[
        str | None, _option("NAME", "Which of the labels to use. Of stored ones, whose.")
    ] = None,
    judge_scale: Annotated[
        str | None, _option("LOW-HIGH", "Of another judge's scores.", parser=_scale)
    ] = None,
    label_scale: Annotated[str | None, _option("LOW-HIGH", "Such as 1-5.", parser=_scale)] = None,
    pass_from: Annotated[
        float | None, _option("N", "The judge's pass mark. By default, four fifths of its top.")
    ] = None,
    label_pass_from: Annotated[float | None, _option("N", "The labels' pass mark.")] = None,
    warn: Annotated[
        Warn, _option(None, "What warn counts as, against pass or fail.", case_sensitive=False)
    ] = Warn.FAIL,
    min_kappa: Annotated[
        float | None, _option("N", "Exit 1 below this kappa, weighted if it can be.", min=-1, max=1)
    ] = None,
    rescore: Annotated[
        bool, typer.Option("--rescore", help="Score stored runs anew. Nothing is stored.")
    ] = False,
    case: CaseFile = None,
    output: Format = OutputFormat.TEXT,
    whole: All = False,
    db: Db = None,
    url: Url = None,
    agent: selecting.Agent = None,
    agent_version: selecting.AgentVersion = None,
    env: selecting.Env = None,
    since: selecting.Since = None,
) -> None:
    """Compare a judge with your own labels: agreement, kappa, confusion, and their intervals.

    Exits 0 whatever it finds, unless --min-kappa is given, and 3 if it could not compare.
    """
    if labels is None and not (db or url):
        raise typer.BadParameter(
            "give a file of labels, or with --db or --url a store whose runs are labelled",
            param_hint="--labels",
        )
    names = selecting.require_a_source(names, db, url)
    from tracejury.cli._progress import progress_bar
    from tracejury.readers import read_case
    from tracejury.workflows._calibration import Judging, calibrations, read_labels
    from tracejury.writers._calibration import calibration_text

    outcome = Outcome()
    if labels is None:
        from tracejury.workflows._calibration_store import stored_labels

        given, column = stored_labels(db, url, label_column), None
    else:
        given, column = read_labels(labels), label_column
    judges = [name.strip() for each in judge or () for name in each.split(",")]
    selection = selecting.selection(agent, agent_version, env, since)
    expected = read_case(case) if case else None
    judging = Judging(
        names,
        db,
        url,
        selection,
        rescore,
        plan,
        expected,
        outcome.problem,
        complain,
        labels_are_stored=labels is None,
    )
    with progress_bar("Scoring") as advance:
        judged = judging.read(given, judges, advance)
    options = {
        "judge_scale": judge_scale,
        "label_scale": label_scale,
        "pass_from": pass_from,
        "label_pass_from": label_pass_from,
        "warn": warn.value,
    }
    every = calibrations(judged, given, judges, column, options, outcome.problem, complain)
    for found in every:
        if labels is None and label_column:
            found.label = label_column
        if output is OutputFormat.JSON:
            print_json(found.model_dump(mode="json"))
        else:
            print_block(calibration_text(found, whole=whole))
        if min_kappa is not None:
            outcome.codes.add(_held_to(min_kappa, found))
    raise typer.Exit(worst(outcome.codes))


def _held_to(least: float, found: "Calibration") -> Exit:
    if (kappa := found.weighted_kappa or found.kappa) is None:
        complain(f"{found.judge} has no kappa: {found.undefined['kappa']}")
        return Exit.NOT_EVALUATED
    if failed := found.left_out.judge_failed:
        complain(f"{found.judge} is missing for {len(failed):,} labelled runs: the judge failed")
        return Exit.NOT_EVALUATED
    if kappa.value >= least:
        return Exit.FINE
    complain(f"{found.judge} has a kappa of {kappa.value:.3f}, which is below {least:g}")
    return Exit.FAILED
