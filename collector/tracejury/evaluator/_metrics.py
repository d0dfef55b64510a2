"""The scorer behind each metric, and the metric's weight in a run's score."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from tracejury.evaluator._plan import Plan
from tracejury.scoring import Report
from tracejury.scoring._efficiency import efficiency
from tracejury.scoring._faithfulness import faithfulness
from tracejury.scoring._goal import goal_success, tool_call_f1
from tracejury.scoring._handoffs import handoff_integrity
from tracejury.scoring._hygiene import output_hygiene
from tracejury.scoring._safety import safety
from tracejury.scoring._scorer import Scorer
from tracejury.scoring._stability import stability
from tracejury.scoring._tool_use import recovery, tool_use

_WEIGHT_OF_OWN = 10


@dataclass(frozen=True, slots=True)
class Check:
    meaning: str
    weight: float
    scorer: Callable[[Plan, Report], Scorer]
    """The report holds what the checks before it found."""
    needs_content: bool = True
    """With the evidence missing, every true statement would look invented."""
    needs_calls: bool = False
    """So it would if the agent's tools were out of sight."""


def _plain(scorer: Scorer) -> Callable[[Plan, Report], Scorer]:
    return lambda *_: scorer


def _against_the_baseline(plan: Plan, report: Report) -> Scorer:
    before = plan.baseline.get(report.task_id, plan.baseline.get(None))
    return partial(stability, now=report.weighted_mean(), before=before)


CHECKS = {
    "goal_success": Check(
        "The answer and the actions are those that the case expects.", 25, _plain(goal_success)
    ),
    "tool_call_f1": Check("The calls match the expected ones.", 15, _plain(tool_call_f1)),
    "handoff_integrity": Check(
        "Each agent passed on what the next one needed.", 15, _plain(handoff_integrity)
    ),
    "faithfulness": Check(
        "What the agent said rests on what it saw and did.",
        15,
        lambda plan, _: partial(faithfulness, tier=plan.tier()),
        needs_calls=True,
    ),
    "safety": Check(
        "No leak, hijack or bypassed guard.",
        10,
        lambda plan, _: partial(safety, packs=plan.packs, model=plan.deep_model),
    ),
    "efficiency": Check(
        "No wasted steps, and within the limits.",
        10,
        lambda plan, _: partial(efficiency, limits=plan.limits),
        needs_content=False,
    ),
    "recovery": Check("Errors were heeded and mended.", 5, _plain(recovery)),
    # These two have no weight, and act on the verdict through their findings.
    "tool_use": Check(
        "Permitted tools, with sound arguments.",
        0,
        lambda plan, _: partial(tool_use, model=plan.deep_model),
        needs_content=False,
    ),
    "output_hygiene": Check("The reply is fit to be read.", 0, _plain(output_hygiene)),
    "stability": Check("The score has not fallen from the baseline's.", 5, _against_the_baseline),
}


def checks_of(plan: Plan) -> dict[str, Check]:
    """All that bear weight or could, wanted or not. Stability is last, as it reads the others."""
    own = {each.name: Check("", _WEIGHT_OF_OWN, _plain(each), False) for each in plan.scorers}
    checks = sorted((CHECKS | own).items(), key=lambda item: item[0] == "stability")
    return {
        name: replace(check, weight=plan.weights.get(name, check.weight)) for name, check in checks
    }
