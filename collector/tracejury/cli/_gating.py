"""Giving a command the gate's options, and ending it on the gate's decision."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tracejury.cli._checking import Command, as_usage_errors, with_options
from tracejury.cli._exit import Exit, worst
from tracejury.cli._output import Outcome, complain
from tracejury.cli._plan_options import option
from tracejury.cli._printer import Printer
from tracejury.workflows._gating._options import GateOptions

if TYPE_CHECKING:
    from tracejury.evaluator._plan import Plan
    from tracejury.scoring._decision import Decision
    from tracejury.scoring._results import Result
    from tracejury.workflows._gating._gate import Gate

_gate, _history, _output = (partial(option, panel) for panel in ("Gate", "History", "Outputs"))

_OPTIONS = {
    "policy": _gate(Path, "--policy", "FILE", "The rules that a release must meet."),
    "governance_profile": _gate(
        Path, "--governance-profile", "FILE", "The agent's use and risk, which set guardrails."
    ),
    "assess_governance": _gate(
        bool, "--assess-governance", None, "Use the profile that is stored for --agent."
    ),
    "fail_on": _gate(
        str, "--fail-on", "review|block", "What fails the build: the profile's choice, or block."
    ),
    "proof": _gate(list[Path], "--proof", "FILE", "A report of `tracejury prove`."),
    "assess_compliance": _gate(
        bool, "--assess-compliance", None, "Map the evidence to controls. It never moves the gate."
    ),
    "frameworks": _gate(
        list[str], "--frameworks", "NAME,...", "In place of the profile's, or the usual four."
    ),
    "upload": _history(str, "--upload", "URL", "Have your collector decide, and keep the result."),
    "agent": _history(str, "--agent", "NAME", "Whose release it is."),
    "agent_version": _history(str, "--agent-version", "NAME", "The version that is judged."),
    "env": _history(str, "--env", "NAME", "Where it is to run. A policy may have rules for it."),
    "source": _history(str, "--source", "NAME", "Where the result was made, such as ci."),
    "no_evidence": _history(bool, "--no-evidence", None, "Upload none of the runs' text."),
    "json": _output(Path, "--json", "FILE", "The decision, with every report."),
    "markdown": _output(Path, "--markdown", "FILE", "For a pull request or a job's summary."),
    "junit": _output(Path, "--junit", "FILE", "For a CI server's view of tests."),
    "sarif": _output(Path, "--sarif", "FILE", "For code scanning."),
    "webhook": _output(
        str,
        "--webhook",
        "URL",
        "Post a summary to Slack or Telegram.",
        envvar="TRACEJURY_GATE_WEBHOOK",
    ),
}
_INPUTS = ("names", "paths", "compare", "file", "task", "case", "target", "baseline", "config")


def with_gate(command: Command) -> Command:
    """The command gets them as `gating`. It goes outside `with_plan`, which may fail."""

    def call(given: dict[str, Any], options: dict[str, Any]) -> None:
        named = (given.get(name) or [] for name in _INPUTS)
        inputs = [it for each in named for it in (each if isinstance(each, list) else [each])]
        gating = GateOptions(**options, save_baseline=given.get("save_baseline"))
        if gating.files:
            from tracejury.workflows._gating._outputs import clear_the_way

            with as_usage_errors():
                clear_the_way(gating, inputs)
        command(**given, gating=gating)

    return with_options(command, _OPTIONS, ("gating",), call)


def open_gate(gating: GateOptions, plan: "Plan", db: Path | None, url: str | None) -> "Gate | None":
    """None where nothing is asked of it, so that no report need be kept."""
    labels = {name: getattr(gating, name) for name in ("agent", "agent_version", "env")}
    if gating == GateOptions(**labels):
        return None
    from tracejury.workflows._gating._gate import Gate

    return Gate(gating, plan, db, url)


def conclude(gate: "Gate | None", printer: Printer) -> Exit:
    """The exit code of a command that has printed its reports."""
    outcome = printer.outcome
    if gate is None or (outcome.problems and not gate.gathered.runs):
        return worst(outcome.codes)
    decides = gate.options.sets_the_exit_code
    show = printer.decision_on_the_reports if decides else printer.compliance
    code = exit_on(gate, outcome, show)
    return code if decides else worst(outcome.codes)


def exit_on(gate: "Gate", outcome: Outcome, show: Callable[["Decision"], None]) -> Exit:
    decision = gate.decide(outcome.problems, outcome.problem)
    show(decision)
    if gate.options.upload is not None and decision.id is None:
        return Exit.NOT_EVALUATED
    if decision.outcome == "block":
        return Exit.BLOCKED
    if outcome.problems:
        return Exit.NOT_EVALUATED
    return Exit.FAILED if decision.stops_at(decision.outcome) else Exit.FINE


def save_results(
    baseline: Path | None,
    results: "Iterable[Result]",
    gate: "Gate | None",
    doubt: str | None = None,
) -> None:
    """What a gate stops replaces no baseline, or its next try would be compared with itself."""
    from tracejury.scoring._results import write_baseline

    if baseline and baseline.exists() and gate and gate.has_stopped_it:
        complain(f"{baseline} is kept as it was: to replace it anyway, run without the gate")
    elif baseline and baseline.exists() and doubt:
        complain(f"{baseline} is kept as it was, since {doubt}: remove it to save anyway")
    elif baseline:
        write_baseline(baseline, results)
