"""What is wrong with single calls, gathered into findings and a score."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from tracejury.scoring._report import Evidence, Finding
from tracejury.semconv._content import Severity
from tracejury.trajectory import Step

_LONGEST_QUOTE = 300
_CREDITS: dict[Severity, float] = {"low": 0.9, "medium": 0.7, "high": 0.25, "critical": 0}
_CEILINGS: dict[Severity, float] = {"low": 1, "medium": 0.95, "high": 0.75, "critical": 0.4}
"""So that many good calls cannot hide a bad one."""


@dataclass(frozen=True, slots=True)
class Fault:
    rule: str
    severity: Severity
    step: int | None
    tool: str
    message: str
    fix: str
    evidence: Sequence[Evidence] = ()
    is_opinion: bool = False

    @property
    def weight(self) -> Severity:
        """A model's opinion alone never fails a run."""
        return "medium" if self.is_opinion else self.severity


def opening(steps: Sequence[Step], index: int) -> list[Evidence]:
    """How a step's content starts, if it has any."""
    content = steps[index].content
    start = len(content) - len(content.lstrip())
    quote = content[start : start + _LONGEST_QUOTE].rstrip()
    return [Evidence(step=index, quote=quote, start=start, end=start + len(quote))] if quote else []


def short(text: str, limit: int = 80) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def findings(faults: Iterable[Fault]) -> list[Finding]:
    """One for each rule and tool, at its gravest call, so that a loop does not fill the report."""
    groups: dict[tuple[str, str], list[Fault]] = defaultdict(list)
    for fault in faults:
        groups[fault.rule, fault.tool].append(fault)
    return [_finding(group) for group in groups.values()]


def _finding(group: list[Fault]) -> Finding:
    worst = min(group, key=lambda fault: _CREDITS[fault.severity])
    others = [*dict.fromkeys(str(fault.step) for fault in group if fault.step != worst.step)]
    more = f" and {len(others) - 5} more" if len(others) > 5 else ""
    also = f" Likewise at step{'s' * (len(others) > 1)} {', '.join(others[:5])}{more}."
    return Finding(
        rule=worst.rule if "." in worst.rule else f"tool_use.{worst.rule}",
        severity=worst.severity,
        step=worst.step,
        message=worst.message + (also if others else ""),
        evidence=list(worst.evidence),
        fix=worst.fix,
    )


def grade(faults: Sequence[Fault], calls: Iterable[int]) -> tuple[float, str]:
    """The mean credit of the calls that were made or missed, under the gravest fault's ceiling."""
    earned: dict[int | str, float] = dict.fromkeys(calls, 1.0)
    for fault in faults:
        key = fault.tool if fault.step is None else fault.step
        earned[key] = min(earned.get(key, 1), _CREDITS[fault.weight])
    ceiling = min((_CEILINGS[fault.weight] for fault in faults), default=1)
    sound = sum(credit == 1 for credit in earned.values())
    score = round(ceiling * sum(earned.values()) / len(earned), 4)
    return score, f"{sound} of {len(earned)} calls without a fault."
