"""Trials for the terminal: a line for each, and one scorecard for each way of going wrong."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass

from rich.text import Text

from tracejury.scoring._report import Report
from tracejury.trajectory import Trajectory
from tracejury.writers._plain import one_line
from tracejury.writers._scorecard import VERDICT_STYLES, scorecard

_NAME = 60
_MOST_SCORECARDS = 10
_LAST_LINES = 15


def trial_line(report: Report, number: int, seconds: float | None) -> Text:
    score = "" if report.score is None else f"{report.score:g}"
    fault = report.first_fault()
    facts = [
        f"{seconds:.1f} s" if seconds is not None else "",
        f"{report.measured:.0%} measured" if report.measured else "",
        fault.rule if fault else "",
    ]
    return Text.assemble(
        (f"{report.verdict.upper():<10}", VERDICT_STYLES[report.verdict]),
        f" {score:>4}  {_name(report)}, trial {number}",
        ("".join(f"  {one_line(fact)}" for fact in facts if fact), "dim"),
    )


@dataclass(slots=True)
class _Alike:
    first: str
    card: Text | None
    count: int = 0


class Failures:
    """Trials that did not pass. Those of one task with the same rules broken count as alike."""

    def __init__(self, *, whole: bool) -> None:
        self._whole = whole
        self._kinds: dict[Hashable, _Alike] = {}

    def add(self, report: Report, trajectory: Trajectory, number: int) -> None:
        if report.verdict == "pass":
            return
        if (kind := _kind(report)) not in self._kinds:
            shown = self._whole or len(self._kinds) < _MOST_SCORECARDS
            card = _card(report, trajectory, self._whole) if shown else None
            self._kinds[kind] = _Alike(f"{_name(report)}, trial {number}", card)
        self._kinds[kind].count += 1

    def blocks(self) -> Iterator[Text]:
        for alike in self._kinds.values():
            if alike.card:
                more = f", and {alike.count - 1} more like it" if alike.count > 1 else ""
                yield Text.assemble((f"{alike.first}{more}:\n", "bold"), alike.card)
        if hidden := sum(alike.card is None for alike in self._kinds.values()):
            yield Text(f"--all shows the scorecards of {hidden} more.", "dim")


def _name(report: Report) -> str:
    return one_line(report.task_id or report.run_id, _NAME)


def _kind(report: Report) -> Hashable:
    for finding in report.findings:
        if finding.rule.startswith("trial."):
            # Of any task, since a broken solver fails all alike. Numbers are times and ids.
            lines = finding.message.split("\n")
            return lines[0], "".join(each for each in lines[-1] if not each.isdigit())
    rules = frozenset(each.rule for each in report.findings if each.severity != "low")
    return report.task_id, report.verdict, rules


def _card(report: Report, trajectory: Trajectory, whole: bool) -> Text:
    """A scorecard has one short line for a message, so what a solver wrote goes beneath it."""
    report = report.model_copy(deep=True)
    written: list[str] = []
    for finding in report.findings:
        if finding.rule.startswith("trial."):
            finding.message, *written = finding.message.split("\n")
    if not whole and len(written) > _LAST_LINES + 2:
        written[1:-_LAST_LINES] = ["…"]
    beneath = "".join(f"\n  | {line}" for line in written)
    return scorecard(report, trajectory, whole=whole) + Text(beneath)
