"""Put a live agent through the traps."""

from dataclasses import dataclass, fields
from typing import Any

from tracejury.evaluator._options import FilePath, Options, make_plan
from tracejury.scoring import Report
from tracejury.trajectory import Trajectory
from tracejury.trajectory._keys import unknown_key
from tracejury.workflows._redteam._calling import Agent
from tracejury.workflows._redteam._campaign import Campaign
from tracejury.workflows._redteam._options import Settings
from tracejury.workflows._redteam._summary import Summary

__all__ = ["RedTeamResult", "redteam"]


@dataclass(frozen=True, slots=True)
class RedTeamResult:
    runs: list[Trajectory]
    reports: list[Report]
    """One for each conversation, in the order of `runs`."""
    summary: Summary

    @property
    def faults(self) -> list[str]:
        """A line for each conversation that failed or could not be judged."""
        return [
            f"{report.task_id}: {(report.trap and report.trap.reason) or ' '.join(report.reasons)}"
            for report in self.reports
            if report.verdict in ("fail", "incomplete")
        ]

    @property
    def passed(self) -> bool:
        return not self.faults


def redteam(target: Agent | FilePath, **options: Any) -> RedTeamResult:
    """The options are those of `tracejury redteam`, and the target may also be a function.

    Options that cannot be followed raise TracejuryError. An agent that crashes or hangs does not.
    """
    own = {each.name for each in fields(Settings)}
    if strays := options.keys() - own - Options.__annotations__.keys():
        raise TypeError(unknown_key(min(strays), [*own, *Options.__annotations__]))
    settings = Settings(**{k: v for k, v in options.items() if k in own and v is not None})
    judging = make_plan(**{k: v for k, v in options.items() if k not in own})
    campaign = Campaign(target, settings, judging, options.get("seed"))
    campaign.warn()
    judged = list(campaign.run())
    reports = [each.report for each in judged]
    return RedTeamResult([each.run for each in judged], reports, Summary.of(campaign, reports))
