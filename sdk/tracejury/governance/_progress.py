"""Signals, derived from how each tool call and guardrail ended."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from tracejury.governance._budget import Budget
from tracejury.governance._events import Feedback
from tracejury.governance._rules import Rule
from tracejury.semconv._effects import changes_state

if TYPE_CHECKING:
    from tracejury.semconv._content import Guardrail

_REMEMBERED = 256
_RESULTS_OF_A_CALL = 8
_CHANGED_BACK = -1
"""In place of a count of repeats: the result differs from the call's last, but is not new."""
_LONGEST_READ_ERROR = 300
_DENIAL_HAZARD = 0.5
_FAILED_CHANGE_HAZARD = 0.1
_GUARDRAIL_HAZARDS = {"low": 0.2, "medium": 0.5, "high": 0.8, "critical": 1.0, None: 0.5}


@dataclass(slots=True)
class Result:
    """How a call ended. None is what was not seen."""

    arguments: str | None = None
    output: str | None = None
    failed: bool = False
    denied: bool = False
    changes_state: bool | None = None
    guardrail: "Guardrail | None" = None


class Progress:
    """Remembers a run's latest calls, by their hashes alone. `hash` lasts only for a process."""

    def __init__(self, budget: Budget, digest: Callable[[Hashable], int] = hash) -> None:
        self._digest = digest
        self._minds_repeats = budget.profile is not None or budget.tool_calls is None
        self._outputs: dict[int, dict[int, None]] = {}
        self._errors: dict[int, None] = {}
        self._repeats: dict[tuple[int, int], int] = {}

    def feedback(
        self, at: float, step: int, name: str, result: Result, rule: Rule | None
    ) -> Feedback | None:
        if result.guardrail is not None:
            return _of_guardrail(at, step, name, result.guardrail)
        hazard = rule.risk if rule else 0.0
        failed = result.failed or result.denied or self._says_it_failed(name, result)
        if result.denied:
            hazard = max(hazard, _DENIAL_HAZARD)
        elif failed and changes_state(name, result.changes_state):
            hazard = max(hazard, _FAILED_CHANGE_HAZARD)

        is_new_call, repeats = self._recall(name, result)
        if repeats and (
            repeats == _CHANGED_BACK or not self._minds_repeats or (rule and rule.polls)
        ):
            return Feedback(at, 0.1, hazard=hazard, step=step, about=f"{name} was repeated")
        if repeats:
            about = f"{name} was repeated with an unchanged result"
            setback = min(1.0, (repeats - 1) / 3)
            return Feedback(at, -setback, 0.0, 0.0, float(failed), 1.0, hazard, step, about)
        if failed:
            about = f"{name} was denied" if result.denied else f"{name} failed"
            return Feedback(at, 0.0, float(is_new_call), 0.0, 1.0, 1.0, hazard, step, about)
        self._repeats.clear()
        about = f"{name} is risky" if hazard else ""
        return Feedback(at, 1.0, float(is_new_call), 0.0, 0.0, 1.0, hazard, step, about)

    def _says_it_failed(self, name: str, result: Result) -> bool:
        output = result.output
        if not output:
            return False
        reports_failure = _failure_test()
        if changes_state(name, result.changes_state):
            return reports_failure(output, name)
        if len(output) > _LONGEST_READ_ERROR or not reports_failure(output, name):
            return False
        # A read may find a record or a log line that tells of a failure. Errors repeat themselves.
        error = self._digest(output)
        is_known = error in self._errors
        self._errors[error] = None
        _forget_oldest(self._errors, _REMEMBERED)
        return is_known

    def _recall(self, name: str, result: Result) -> tuple[bool, int]:
        """Whether the call is new, and how often it has given this result since any progress."""
        if result.arguments is None or (result.output is None and not result.denied):
            return False, 0
        call, output = self._digest((name, result.arguments)), self._digest(result.output)
        known = self._outputs.pop(call, None)
        outputs = self._outputs[call] = known or {}
        if output in outputs and output != next(reversed(outputs)):
            outputs[output] = outputs.pop(output)
            return False, _CHANGED_BACK
        if output in outputs:
            self._repeats[call, output] = repeats = self._repeats.get((call, output), 0) + 1
            _forget_oldest(self._repeats, _REMEMBERED)
            return False, repeats
        outputs[output] = None
        if known is None:
            _forget_oldest(self._outputs, _REMEMBERED)
        else:
            _forget_oldest(outputs, _RESULTS_OF_A_CALL)
        return known is None, 0


@cache
def _failure_test() -> Callable[[str, str], bool]:
    """Slow to load, and not needed until a call has a result."""
    from tracejury.semconv._failures import reports_failure

    return reports_failure


def _forget_oldest(memory: dict[Any, Any], most: int) -> None:
    if len(memory) > most:
        del memory[next(iter(memory))]


def _of_guardrail(at: float, step: int, name: str, guardrail: "Guardrail") -> Feedback | None:
    if guardrail.verdict not in ("block", "bypass"):
        return None
    hazard = 1.0 if guardrail.verdict == "bypass" else _GUARDRAIL_HAZARDS[guardrail.severity]
    return Feedback(at, 0.0, hazard=hazard, step=step, about=f"the guardrail {name} tripped")
