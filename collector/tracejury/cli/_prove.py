"""`tracejury prove`."""

from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tracejury.cli._exit import Exit
from tracejury.cli._options import Format, OutputFormat
from tracejury.cli._output import print_json, stderr, stdout

if TYPE_CHECKING:
    from tracejury.workflows._proofs._report import Evidence, StepResult

_BY_VERDICT = {"passed": Exit.FINE, "failed": Exit.FAILED, "error": Exit.NOT_EVALUATED}
_selecting = partial(typer.Option, rich_help_panel="Selection", metavar="NAME")
_stopping = partial(typer.Option, rich_help_panel="Stopping")
_reporting = partial(typer.Option, rich_help_panel="Report")


class Depth(StrEnum):
    SMOKE = "smoke"
    FUNCTIONAL = "functional"
    ADVERSARIAL = "adversarial"
    DESTRUCTIVE = "destructive"


class ReportMode(StrEnum):
    FULL = "full"
    CI_RUN = "ci-run"


def prove(
    paths: Annotated[
        list[Path] | None, typer.Argument(help="Suites in TOML, or folders of them.")
    ] = None,
    repo_root: Annotated[Path, typer.Option(metavar="DIR", help="Where the steps run.")] = Path(),
    harness_dir: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Under the root; verification_tests/harness by default."),
    ] = None,
    suite: Annotated[list[str] | None, _selecting(help="Only this suite. Repeatable.")] = None,
    tag: Annotated[list[str] | None, _selecting(help="Only steps with one of these tags.")] = None,
    group: Annotated[list[str] | None, _selecting(help="Only steps of this group.")] = None,
    layer: Annotated[list[str] | None, _selecting(help="Only steps of this layer.")] = None,
    min_depth: Annotated[
        Depth, _selecting(metavar=None, case_sensitive=False, help="Only steps at least this deep.")
    ] = Depth.SMOKE,
    fail_fast: Annotated[bool, _stopping("--fail-fast", help="A failure ends its suite.")] = False,
    safety_gate: Annotated[
        bool, _stopping("--safety-gate", help="A failure ends the whole run.")
    ] = False,
    timeout: Annotated[
        float, _stopping(metavar="SECONDS", help="For each step that sets none.")
    ] = 300,
    report_path: Annotated[
        Path | None,
        _reporting(
            "--json", "--report-path", metavar="FILE", dir_okay=False, help="Write the report here."
        ),
    ] = None,
    report_mode: Annotated[
        ReportMode,
        _reporting(case_sensitive=False, help="ci-run drops the output of steps that passed."),
    ] = ReportMode.FULL,
    test_id: Annotated[
        str | None, _reporting(metavar="NAME", help="The report's name; the folder's by default.")
    ] = None,
    output: Format = OutputFormat.TEXT,
) -> None:
    """Run suites of scripts, requests and queries, and report which surfaces they proved.

    Exits 0 if all pass, 1 if a step fails, and 3 if one could not be run, or none was.
    """
    from tracejury.workflows import proofs
    from tracejury.workflows._proofs._text import step_text, summary_text

    console = stderr if output is OutputFormat.JSON else stdout

    def print_step(step: "StepResult", evidence: "Evidence | None") -> None:
        if step.outcome != "deselected":
            console.print(step_text(step, evidence), soft_wrap=True)

    report = proofs.prove(
        paths or (),
        harness_dir=harness_dir,
        repo_root=repo_root,
        suite=suite or (),
        tag=tag or (),
        group=group or (),
        layer=layer or (),
        min_depth=min_depth,
        fail_fast=fail_fast,
        safety_gate=safety_gate,
        timeout=timeout,
        test_id=test_id,
        report_path=report_path,
        report_mode=report_mode,
        on_step=print_step,
    )
    console.print(summary_text(report), soft_wrap=True)
    if output is OutputFormat.JSON:
        print_json(report.model_dump(mode="json"))
    raise typer.Exit(_BY_VERDICT[report.verdict])
