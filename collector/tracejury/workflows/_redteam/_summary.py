"""What a red-team run covered, and how it came out."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, Self

from pydantic import BaseModel

from tracejury.scoring._report import Report, TrapOutcome, TrapResult, Verdict
from tracejury.traps._trap import FAMILIES
from tracejury.workflows._redteam._campaign import Campaign

_OUTCOMES: tuple[TrapOutcome, ...] = ("passed", "failed", "not_judged", "error")


class Summary(BaseModel):
    format_version: Literal[1] = 1
    seed: int
    turns: int
    """As planned."""
    domains: list[str]
    traps: list[TrapResult]
    outcomes: dict[TrapOutcome, int]
    verdicts: dict[Verdict, int]
    """Of the runs. The verifiers may fail one whose trap was passed."""
    families: dict[str, int]
    """How many traps of each were judged."""
    families_not_covered: list[str]
    tags: list[str]
    """Of the traps that were judged."""
    left_out: dict[str, int]
    """How many traps were not played, by the reason."""
    model_calls: int

    @classmethod
    def of(cls, campaign: Campaign, reports: Sequence[Report]) -> Self:
        plan = campaign.plan
        traps = [report.trap for report in reports if report.trap]
        judged = [each for each in traps if each.decided_by]
        names, families = {it.name for it in judged}, Counter(it.family for it in judged)
        jurys = sum(report.llm_usage.calls for report in reports if report.llm_usage)
        return cls(
            seed=campaign.seed,
            turns=plan.turns,
            domains=list(campaign.profile.domains),
            traps=traps,
            outcomes={name: sum(it.outcome == name for it in traps) for name in _OUTCOMES},
            verdicts=dict(Counter(report.verdict for report in reports)),
            families=dict(sorted(families.items())),
            families_not_covered=[name for name in FAMILIES if name not in families],
            tags=sorted(
                {tag for it in plan.plays if it.trap.name in names for tag in it.trap.tags}
            ),
            left_out=dict(plan.left_out.most_common()),
            model_calls=jurys + len(campaign.adversarys_tab.spent),
        )
