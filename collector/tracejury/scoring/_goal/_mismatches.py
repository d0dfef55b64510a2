"""What to say of a call that is not as the case expects."""

import json
from collections.abc import Sequence
from typing import Any

from tracejury.scoring._goal._matching import Match
from tracejury.scoring._tool_use._faults import Fault, opening, short
from tracejury.semconv._content import Severity
from tracejury.trajectory import Step

_FIXES = {
    "missing": "Offer the tool, and say in the prompt or its description when to use it.",
    "failed": "Mend the tool or the call, or have the agent try again.",
    "wrong": "Find where the agent took the value from, and have it check that before it calls.",
    "doubtful": "Compare the two yourself. Leave the argument out of the case if any will do.",
    "extra": "Tell the agent when not to make this call, or add it to the case if it is right.",
}
_MOST_SHOWN = 3


def mismatch(match: Match, rule: str, severity: Severity, steps: Sequence[Step]) -> Fault:
    """A call that was never made is placed at the run's last step, where that became final."""
    at = match.call.index if match.call else len(steps) - 1 if steps else None
    evidence = opening(steps, match.call.index) if match.call else []
    tool = match.step.name or ""
    return Fault(rule, severity, at, tool, _message(match), _FIXES[match.outcome], evidence)


def shown(value: Any, limit: int = 120) -> str:
    return short(json.dumps(value, ensure_ascii=False, default=str), limit)


def _message(match: Match) -> str:
    tool = short(match.step.name or "")
    arguments = (match.expected or match.step).arguments
    call = f"{tool} with {shown(arguments)}" if arguments else tool
    if match.outcome == "extra":
        return f"The agent called {call}, which the case does not expect."
    if match.outcome == "missing":
        return f"The case expects {call}, and the run ended without that call."
    if match.outcome == "failed":
        return f"The case expects {call}, and the call did not succeed."
    listed = "; ".join(
        f"{short(each.path)} is {'absent' if each.kind == 'absent' else shown(each.actual)}"
        f" where the case expects {shown(each.expected)}"
        for each in match.differences[:_MOST_SHOWN]
    )
    doubt = " The trace does not show whether that matters." * (match.outcome == "doubtful")
    return f"In the call to {tool}, {listed}.{doubt}"
