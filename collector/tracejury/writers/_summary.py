"""Statistics for the terminal. Nothing is told by colour alone."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from tracejury.scoring._statistics._change import Change
from tracejury.scoring._statistics._comparison import Comparison, Side, TaskChange
from tracejury.scoring._statistics._intervals import Estimate
from tracejury.scoring._statistics._summary import RepeatedTask, Summary
from tracejury.writers._plain import counted, one_line

_MOST_LISTED = 10
_USUAL_TRIES = 5
_NAME = 60
_MEASURES = {"pass_rate": "pass rate", "score": "score", "tasks": "pass rate of some tasks"}
_STYLES = {
    "better": "green",
    "worse": "red",
    "too few runs to tell": "yellow",
    "RELIABLE": "green",
    "FLAKY": "yellow",
    "UNRELIABLE": "red",
}


def rate_text(rate: Estimate, method: str = "") -> str:
    """Such as `82.0% (69.2% to 90.2%)`."""
    return f"{percent(rate.value)} ({method}{percent(rate.low)} to {percent(rate.high)})"


def percent(share: float) -> str:
    """Never 0% or 100% by rounding."""
    digits = next((d for d in range(1, 9) if 0 < round(share * 100, d) < 100), 1)
    return f"{share:.{digits}%}"


def summary_text(summary: Summary, *, whole: bool = False) -> Text:
    """The tasks that do worst come first, and only the first few unless `whole`."""
    counts = ", ".join(f"{count:,} {verdict}" for verdict, count in summary.verdicts.items())
    of_tasks = f" of {counted(summary.tasks, 'task')}" if summary.repeated_tasks else ""
    method = "95% interval" if summary.interval == "wilson" else "95% interval, clustered by task:"
    lines = [
        Text(f"{counted(summary.runs, 'run')}{of_tasks}: {counts}", "bold"),
        Text(f"  pass rate    {rate_text(summary.pass_rate, method + ' ')}"),
    ]
    if score := summary.mean_score:
        lines.append(
            Text(f"  mean score   {score.value:.1f} ({score.low:.1f} to {score.high:.1f})")
        )
    if summary.consistency is not None:
        lines.append(Text(f"  consistency  {summary.consistency:.2f}"))
    lines += _tries(summary, whole)
    lines += _repeated_tasks(summary.repeated_tasks, whole)
    lines += [Text(f"  {one_line(note)}", "dim") for note in summary.notes]
    return Text("\n").join(lines)


def _tries(summary: Summary, whole: bool) -> Iterator[Text]:
    if len(summary.tries) < 2:
        return
    for row in summary.tries:
        if whole or row.k <= _USUAL_TRIES or row is summary.tries[-1]:
            any_passes, all_pass = (
                f"{each.value:.3f} ({each.low:.3f} to {each.high:.3f})"
                for each in (row.pass_at_k, row.pass_hat_k)
            )
            some = f"   of {counted(row.tasks, 'task')}" if row.tasks < summary.tasks else ""
            yield Text(f"  pass@{row.k:<3} {any_passes}   pass^{row.k:<3} {all_pass}{some}")


def _repeated_tasks(tasks: Sequence[RepeatedTask], whole: bool) -> Iterator[Text]:
    for label in ("FLAKY", "UNRELIABLE", "RELIABLE"):
        alike = sorted(
            (task for task in tasks if task.reliability == label), key=lambda t: t.pass_rate.value
        )
        if alike:
            yield Text.assemble("  ", (label, _STYLES[label]), f": {counted(len(alike), 'task')}")
        if whole or label != "RELIABLE":
            yield from _listed([_repeated_task(task) for task in alike], whole)


def _repeated_task(task: RepeatedTask) -> str:
    passed = f"{task.passed} of {task.trials} passed"
    if task.reliability == "FLAKY" and task.passed == task.trials:
        passed += f", with a consistency of {task.consistency:.2f}"
    return f"{one_line(task.task_id, _NAME)}  {passed}{_see(task.failed_run)}"


def _see(run_id: str | None) -> str:
    return f"; see run {one_line(run_id, _NAME)}" if run_id else ""


def _listed(entries: Sequence[str], whole: bool) -> Iterator[Text]:
    shown = entries if whole else entries[:_MOST_LISTED]
    yield from (Text(f"    {entry}") for entry in shown)
    if left := len(entries) - len(shown):
        yield Text(f"    and {left:,} more, which --all lists", "dim")


def comparison_text(comparison: Comparison, *, whole: bool = False) -> Text:
    decision = comparison.decision
    lines = [
        Text.assemble((decision, f"bold {_STYLES[decision]}"), reason_text(comparison)),
        Text(f"  before: {side_text(comparison.before)}"),
        Text(f"  after:  {side_text(comparison.after)}"),
        Text(f"  {design_text(comparison)}"),
        *_changes(comparison),
    ]
    for title, tasks in (
        ("From pass to fail", comparison.broken_tasks),
        ("From fail to pass", comparison.mended_tasks),
    ):
        if tasks:
            lines.append(Text(f"  {title}: {counted(len(tasks), 'task')}"))
            lines += _listed([_flip(task) for task in tasks], whole)
    lines += [Text(f"  {each}") for each in advice(comparison)]
    lines += [Text(f"  {one_line(note)}", "dim") for note in comparison.notes]
    return Text("\n").join(lines)


def reason_text(comparison: Comparison) -> str:
    if not comparison.decided_by:
        return ""
    what = " and the ".join(_MEASURES[name] for name in comparison.decided_by)
    way = "fell" if comparison.decision == "worse" else "rose"
    return f": the {what} {way} by more than chance explains"


def side_text(side: Side) -> str:
    incomplete = f", {side.incomplete:,} incomplete" if side.incomplete else ""
    of_tasks = f" of {counted(side.tasks, 'task')}" if side.tasks < side.runs else ""
    return f"{counted(side.runs, 'run')}{of_tasks}, {side.passed:,} passed{incomplete}"


def design_text(comparison: Comparison) -> str:
    if comparison.paired:
        return f"Paired on {counted(comparison.shared_tasks, 'task')}."
    return "Unpaired, and clustered by task." if comparison.clustered else "Unpaired."


def _changes(comparison: Comparison) -> Iterator[Text]:
    rows = [("pass rate, %", _change(comparison.pass_rate, 100, 1))]
    if comparison.score:
        rows.append(("score", _change(comparison.score, 1, 1)))
    rows += [(one_line(name, _NAME), _change(c, 1, 2)) for name, c in comparison.metrics.items()]
    width = max(len(name) for name, _ in rows)
    yield Text(f"  {'':{width}}  before   after  change (95% interval)", "dim")
    yield from (Text(f"  {name:{width}}  {figures}") for name, figures in rows)


def _change(change: Change, scale: int, digits: int) -> str:
    value, low, high = (
        f"{each * scale:+z.{digits}f}"
        for each in (change.difference.value, change.difference.low, change.difference.high)
    )
    before, after = (f"{each * scale:6.{digits}f}" for each in (change.before, change.after))
    return f"{before}  {after}  {value:>6} ({low} to {high})"


def _flip(task: TaskChange) -> str:
    return (
        f"{one_line(task.task_id, _NAME)}  {task.passed_before} of {task.trials_before} passed, "
        f"now {task.passed_after} of {task.trials_after}{_see(task.failed_run)}"
    )


def advice(comparison: Comparison) -> Iterator[str]:
    if comparison.decided_by:
        return
    if 0 < (drop := -comparison.pass_rate.difference.low) < comparison.pass_rate.before:
        yield f"A fall in the pass rate of more than {drop * 100:.1f} points is ruled out."
    if comparison.more_runs:
        where = ", on further tasks," if comparison.clustered else ""
        yield (
            f"If the change is real, about {counted(comparison.more_runs, 'more run')} "
            f"on each side{where} should show it."
        )
