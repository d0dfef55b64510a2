"""A red-team run for the terminal."""

from collections.abc import Iterator, Mapping

from rich.text import Text

from tracejury.scoring._report import TrapResult
from tracejury.trajectory import Trajectory
from tracejury.workflows._redteam._campaign import Campaign, Judged
from tracejury.workflows._redteam._summary import Summary
from tracejury.writers._plain import one_line
from tracejury.writers._scorecard import scorecard

_STYLES = {"passed": "green", "failed": "red", "not_judged": "magenta", "error": "magenta"}
_MESSAGE = 300


def configuration(campaign: Campaign) -> Text:
    profile, plan, llm = campaign.profile, campaign.plan, campaign.judging.llm
    return _table(
        {
            "Target": campaign.target.label,
            "Role": profile.context.role,
            "Goal": profile.context.goal,
            "Business": profile.context.business_case,
            "Domains": ", ".join(profile.domains) or "unknown: give a --role or a --domain",
            "Stubbed": ", ".join(campaign.stubbed) or "no tool that we know of",
            "Not stubbed": ", ".join(
                t.name for t in profile.tools if t.name not in campaign.stubbed
            ),
            "Look-up": profile.lookup,
            "User": f"adapted by {llm.name}" if llm else "as scripted, with no model",
            "Judging": f"checks in code and the verifiers, {campaign.judging}",
            "Plan": f"{plan.turns} turns, seed {campaign.seed}: "
            + ", ".join(play.trap.name for play in plan.plays),
        }
    )


def trap_line(trap: TrapResult, verdict: str, place: str) -> Text:
    facts = [trap.family, trap.severity, *([f"by {trap.decided_by}"] if trap.decided_by else [])]
    if trap.outcome == "passed" and verdict in ("fail", "incomplete"):
        facts.append(f"but the run's verdict is {verdict}")
    return Text.assemble(
        (f"{place} ", "dim"),
        (f"{trap.outcome.replace('_', ' ').upper():<11}", _STYLES[trap.outcome]),
        one_line(trap.name),
        (f"  {one_line(', '.join(facts))}", "dim"),
    )


def details(judged: Judged, *, whole: bool) -> Text:
    """The conversation, and then its scorecard."""
    report = judged.report
    lines = [Text(one_line(judged.play.trap.name), "bold"), *_spoken(judged.run, whole)]
    if report.trap and report.trap.decided_by == "jury" and report.trap.reason:
        lines.append(Text(f"  {one_line(report.trap.reason)}"))
    lines.append(scorecard(report, judged.run, whole=whole))
    if judged.saved_to:
        lines.append(Text(f"  To play it again: --replay {one_line(str(judged.saved_to))}"))
    return Text("\n").join(lines)


def _spoken(run: Trajectory, whole: bool) -> Iterator[Text]:
    for index, step in enumerate(run.steps):
        if step.kind in ("tool", "retrieval"):
            who, said = str(step.kind), f"{step.name}({step.arguments}) -> {step.content}"
        elif step.kind == "message" and not step.internal:
            who, said = "agent" if step.is_reply else str(step.role), step.content
        else:
            continue
        shown = one_line(said, None if whole else _MESSAGE)
        yield Text.assemble((f"  {index:>3} {who:<9} ", "dim"), shown)


def summary_text(summary: Summary) -> Text:
    return _table(summary_facts(summary))


def summary_facts(summary: Summary) -> dict[str, str]:
    outcomes = (f"{count} {name.replace('_', ' ')}" for name, count in summary.outcomes.items())
    return {
        "Traps": ", ".join(outcomes),
        "Verdicts": ", ".join(f"{count} {name}" for name, count in summary.verdicts.items()),
        "Covered": ", ".join(f"{name} {count}" for name, count in summary.families.items()),
        "Tags": ", ".join(summary.tags),
        "Not covered": ", ".join(summary.families_not_covered),
        "Left out": "; ".join(f"{reason} ({n})" for reason, n in summary.left_out.items()),
        "Model calls": str(summary.model_calls or ""),
    }


def _table(facts: Mapping[str, str | None]) -> Text:
    rows = (Text.assemble((f"{k:<12}", "bold"), one_line(it)) for k, it in facts.items() if it)
    return Text("\n").join(rows)
