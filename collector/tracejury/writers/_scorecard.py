"""A report for the terminal. No verdict is told by colour alone."""

from collections.abc import Iterator

from rich.text import Text

from tracejury.scoring._jury_report import JuryResult
from tracejury.scoring._report import Claim, Evidence, Finding, LlmUsage, Metric, Report
from tracejury.trajectory import Trajectory
from tracejury.writers._context import context_lines
from tracejury.writers._plain import one_line
from tracejury.writers._styles import EXCERPT, MOST_LISTED, SEVERITY_STYLES

VERDICT_STYLES = {"pass": "green", "warn": "yellow", "fail": "red", "incomplete": "magenta"}


def scorecard(report: Report, trajectory: Trajectory, *, whole: bool = False) -> Text:
    """The first fault, the metrics, then findings and claims: a few of each, unless `whole`."""
    most = None if whole else MOST_LISTED
    lines = [_headline(report, trajectory)]
    if first := report.first_fault():
        lines.append(_where(first, trajectory))
        lines += _finding(first, trajectory)
    lines += [Text(f"  {one_line(reason)}") for reason in report.reasons]
    lines += _metrics(report, whole=whole)
    if report.jury:
        lines += jury_lines(report.jury)

    others = (finding for finding in report.findings if finding is not first)
    by_gravity = sorted(others, key=lambda f: list(SEVERITY_STYLES).index(f.severity))
    for finding in by_gravity[:most]:
        lines += _finding(finding, trajectory)
    supported = [claim for claim in report.claims if claim.verdict == "supported"]
    for claim in supported[-(most or 0) :]:
        lines += _claim(claim, trajectory)
    if most and max(len(by_gravity), len(supported)) > most:
        totals = f"{len(report.findings)} findings and {len(supported)} supported claims"
        lines.append(Text(f"  --all lists all {totals}.", "dim"))
    if report.context:
        lines += context_lines(report.context, whole=whole)
    lines += [Text(f"  {one_line(note)}", "dim") for note in report.notes]
    if report.llm_usage and (report.llm_usage.calls or report.llm_usage.cached):
        lines.append(cost_line(report.llm_usage))
    return Text("\n").join(lines)


def _headline(report: Report, trajectory: Trajectory) -> Text:
    score = "no score"
    if report.score is not None:
        score = f"score {report.score:g}, on {report.measured:.0%} of the weight"
    return Text.assemble(
        (report.verdict.upper(), f"bold {VERDICT_STYLES[report.verdict]}"),
        f"  {score}  ",
        (one_line(f"{trajectory.agent or ''} run {report.run_id}", EXCERPT), "dim"),
    )


def _where(first: Finding, trajectory: Trajectory) -> Text:
    if first.step is None:
        return Text("  What went wrong:", "bold")
    where = one_line(first.source or _step(first.step, trajectory))
    return Text(f"  First went wrong at {where}:", "bold")


def _metrics(report: Report, *, whole: bool) -> Iterator[Text]:
    idle = [name for name, each in report.metrics.items() if each.status == "not_applicable"]
    for name, metric in report.metrics.items():
        if whole or name not in idle:
            yield _metric(name, metric)
    if idle and not whole:
        yield Text(f"  Not applicable: {one_line(', '.join(idle))}.", "dim")


def _metric(name: str, metric: Metric) -> Text:
    value = metric.status.replace("_", " ") if metric.score is None else f"{metric.score:.2f}"
    reason = f"  weight {metric.weight:<2g}  {one_line(metric.reason or '', EXCERPT)}".rstrip()
    return Text.assemble(f"  {one_line(name):<17} ", (value, "bold"), (reason, "dim"))


def _step(index: int, trajectory: Trajectory) -> str:
    step = trajectory.steps[index]
    return f"step {index}, {one_line(step.role or step.name or step.kind, 60)}"


def jury_lines(jury: JuryResult) -> Iterator[Text]:
    score = "" if jury.score is None else f"  {jury.score:g}/10"
    reason = f"  {one_line(jury.reason)}" if jury.reason else ""
    yield Text.assemble("  jury ", (jury.certification, "bold"), score, (reason, "dim"))
    for name, metric in jury.metrics.items():
        cap = f"  capped by {metric.capped_by}" if metric.capped_by else ""
        figures = f"{metric.score:>4.1f}/10  confidence {metric.confidence:.2f}"
        yield Text(f"    {name:<26}{figures}  {metric.severity}{cap}")


def cost_line(usage: LlmUsage) -> Text:
    tokens = "tokens unknown"
    if usage.input_tokens is not None and usage.output_tokens is not None:
        tokens = f"{usage.input_tokens:,} tokens in and {usage.output_tokens:,} out"
    cost = "cost unknown" if usage.cost_usd is None else f"${usage.cost_usd:.4f}"
    calls = f"{usage.calls} model call{'s' * (usage.calls != 1)}"
    cached = f" and {usage.cached} from the cache" if usage.cached else ""
    return Text(f"  Judging took {calls}{cached}: {tokens}, {cost}.", "dim")


def _finding(finding: Finding, trajectory: Trajectory) -> Iterator[Text]:
    where = (
        "" if finding.step is None else f" at {one_line(finding.source or f'step {finding.step}')}"
    )
    yield Text.assemble(
        (f"  {finding.severity} ", f"bold {SEVERITY_STYLES[finding.severity]}"),
        (one_line(finding.rule), "bold"),
        where,
    )
    yield Text(f"    {one_line(finding.message, 2 * EXCERPT)}")
    yield from _quotes(finding.evidence, trajectory)
    yield Text.assemble(("    fix: ", "dim"), one_line(finding.fix, 2 * EXCERPT))


def _claim(claim: Claim, trajectory: Trajectory) -> Iterator[Text]:
    yield Text.assemble(("  supported ", "bold green"), f'"{one_line(claim.text, EXCERPT)}"')
    yield from _quotes(claim.evidence, trajectory)


def _quotes(evidence: list[Evidence], trajectory: Trajectory) -> Iterator[Text]:
    shown: list[Evidence] = []
    for each in evidence[:MOST_LISTED]:
        if not any(
            each.step == other.step and each.quote in other.quote[:EXCERPT] for other in shown
        ):
            shown.append(each)
            yield _evidence(each, trajectory)


def _evidence(evidence: Evidence, trajectory: Trajectory) -> Text:
    if evidence.source:
        source = one_line(evidence.source)
    elif evidence.step is not None:
        source = _step(evidence.step, trajectory)
    elif evidence.reference is not None:
        source = f"reference {evidence.reference}"
    else:
        source = "an earlier turn"
    return Text.assemble((f"    {source}: ", "dim"), (one_line(evidence.quote, EXCERPT), "italic"))
