"""A command's results, in whichever format was asked for."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Self

from rich.text import Text

from tracejury.cli._exit import BY_VERDICT
from tracejury.cli._options import OutputFormat, ReportFormat
from tracejury.cli._output import Outcome, print_block, print_document, print_json

if TYPE_CHECKING:
    from pydantic import BaseModel

    from tracejury.scoring._decision import Decision
    from tracejury.scoring._report import Report
    from tracejury.scoring._statistics import Comparison
    from tracejury.trajectory import Trajectory
    from tracejury.workflows._artifact import Graded
    from tracejury.writers._html._file import Contents

_Describe = Callable[..., Text]
"""A writer of text that lacks only its `whole`."""


class Printer:
    """Text and JSON are printed as they come. HTML is gathered, and printed on leaving."""

    def __init__(self, output: OutputFormat | ReportFormat, *, whole: bool) -> None:
        self._format, self.whole = ReportFormat(output), whole
        self.is_text = self._format is ReportFormat.TEXT
        self._file: Contents | None = None
        if self._format is ReportFormat.HTML:
            from tracejury.writers._html import _file

            self._file = _file.Contents()
        self.outcome = Outcome(self._file.problems if self._file else None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        file = self._file
        if not (file and (file.runs or file.decision or file.comparison)):
            return
        from tracejury.trajectory import TracejuryError
        from tracejury.writers._html._file import report_file

        if isinstance(error, TracejuryError):
            file.problems.append(str(error))  # Such as a store that fails: the runs stay judged.
        elif error:
            return
        print_document(report_file(file, whole=self.whole))

    def report(
        self, report: "Report", trajectory: "Trajectory | None", describe: _Describe | None = None
    ) -> None:
        """Its verdict joins the outcome. With no `describe`, the text is the caller's to print."""
        self.outcome.codes.add(BY_VERDICT[report.verdict])
        self._print(report, describe)
        if self._file:
            self._file.runs.append((report, trajectory))

    def versions(self, before: "Graded", after: "Graded") -> None:
        """Only the later one's verdict joins the outcome."""
        from tracejury.scoring._revision import revision
        from tracejury.writers._revision import revision_text
        from tracejury.writers._scorecard import scorecard

        self.outcome.codes.add(BY_VERDICT[after.report.verdict])
        change = revision(before.report, after.report)
        for each in (before, after) if self.is_text else ():
            print_block(scorecard(each.report, each.trajectory, whole=self.whole))
        self._print(change, partial(revision_text, change))
        if self._file:
            self._file.runs.append((after.report, after.trajectory))
            self._file.revision = change

    def summary(self, summary: "BaseModel", describe: _Describe | None = None) -> None:
        """An HTML file sums up its own runs."""
        self._print(summary, describe, "summary")

    def comparison(self, comparison: "Comparison", key: str | None = None) -> None:
        from tracejury.writers._summary import comparison_text

        self._print(comparison, partial(comparison_text, comparison), key)
        if self._file:
            self._file.comparison = comparison

    def decision(self, decision: "Decision") -> None:
        from tracejury.writers._decision import decision_text

        self._print(decision, partial(decision_text, decision))
        if self._file:
            self._file.decision = decision

    def decision_on_the_reports(self, decision: "Decision") -> None:
        """JSON does not repeat the results, which it has printed."""
        from tracejury.writers._decision import decision_text

        self._print(decision.heading(), partial(decision_text, decision), "gate")
        if self._file:
            self._file.decision = decision

    def compliance(self, decision: "Decision") -> None:
        """Where no gate was asked for. Only JSON has the outcome, which moves nothing."""
        from tracejury.writers._decision import compliance_text

        if decision.compliance:
            self._print(decision.heading(), partial(compliance_text, decision.compliance), "gate")
        if self._file:
            self._file.compliance = decision.compliance

    def facts(self, facts: Mapping[str, str]) -> None:
        """For HTML alone: what the other formats have in their summary."""
        if self._file:
            self._file.facts = facts

    def _print(
        self, result: "BaseModel", describe: _Describe | None, key: str | None = None
    ) -> None:
        """In JSON, a `key` sets a line apart from the reports before it."""
        if self._format is ReportFormat.JSON:
            fields = result.model_dump(mode="json")
            print_json({key: fields} if key else fields)
        elif self.is_text and describe:
            print_block(describe(whole=self.whole))
