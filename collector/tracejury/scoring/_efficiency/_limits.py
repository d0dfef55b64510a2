"""What a run used, against what it may."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate
from math import sqrt

from tracejury.scoring._report import Finding
from tracejury.semconv._content import Severity
from tracejury.trajectory import Case, Trajectory


@dataclass(frozen=True, slots=True)
class _Limit:
    case_key: str
    usual: float
    """For each of the user's requests, where nobody set a limit."""
    form: str


LIMITS = {
    "steps": _Limit("max_steps", 20, "{:,.0f} steps"),
    "tool_calls": _Limit("max_tool_calls", 20, "{:,.0f} tool calls"),
    "seconds": _Limit("max_latency_seconds", 120, "{:,.2f} s"),
    "tokens": _Limit("max_tokens", 200_000, "{:,.0f} tokens"),
    "usd": _Limit("max_cost_usd", 1, "${:,.4f}"),
}
_RUNAWAY, _HEAVY = 10, 3
"""Times the usual. Long work may be right, so only a vast excess keeps a run from passing."""


@dataclass(frozen=True, slots=True)
class Use:
    name: str
    used: float | None
    limit: float
    is_set: bool
    step: int | None
    """The first one past the limit."""

    @property
    def spent(self) -> str:
        return self._amount(self.used or 0)

    @property
    def credit(self) -> float:
        if self.used is None or self.used <= self.limit:
            return 1
        share = self.limit / self.used
        return share if self.is_set else sqrt(sqrt(share))

    def finding(self) -> Finding | None:
        key, limit = LIMITS[self.name].case_key, self._amount(self.limit)
        if self.used is None and self.is_set:
            message = f"The limit of {limit} was not checked: the trace lacks the figure."
            return self._finding("unmeasured", "medium", message, "Record it in the spans.")
        if self.used is None or self.used <= self.limit:
            return None
        if self.is_set:
            message = f"The run took {self.spent}, and its limit is {limit}."
            return self._finding(
                "over_limit", "high", message, f"Shorten the work, or raise {key}."
            )
        if self.used < _HEAVY * self.limit:
            return None
        return self._finding(
            "heavy",
            "high" if self.used >= _RUNAWAY * self.limit else "medium",
            f"The run took {self.spent}, where up to {limit} is usual.",
            f"Give the agent a budget. If the work needs this much, set --limit {self.name}=N.",
        )

    def _amount(self, amount: float) -> str:
        text = LIMITS[self.name].form.format(amount)
        return text.removesuffix("s") if text.startswith("1 ") else text

    def _finding(self, rule: str, severity: Severity, message: str, fix: str) -> Finding:
        rule = f"efficiency.{rule}"
        return Finding(rule=rule, severity=severity, step=self.step, message=message, fix=fix)


def measure(run: Trajectory, case: Case, limits: Mapping[str, float]) -> list[Use]:
    """The case's limit outranks one in the options."""
    calls = [index for index, step in enumerate(run.steps) if step.kind == "tool"]
    # A step is a call to a model, as in agent frameworks. Where none was traced, a tool call.
    rounds = [index for index, step in enumerate(run.steps) if step.kind == "model"] or calls
    counted = {"steps": rounds, "tool_calls": calls}
    tokens = (run.usage.input_tokens, run.usage.output_tokens)
    used: dict[str, float | None] = {
        "steps": len(rounds),
        "tool_calls": len(calls),
        "seconds": _seconds(run),
        "tokens": None if None in tokens else sum(filter(None, tokens)),
        "usd": run.usage.cost_usd,
    }
    requests = [*accumulate(step.role == "user" and not step.internal for step in run.steps)]
    uses = []
    for name, kind in LIMITS.items():
        by_case: float | None = getattr(case, kind.case_key)
        given = limits.get(name) if by_case is None else by_case
        # Small talk earns no calls.
        served = {requests[index] for index in counted.get(name, range(len(requests)))} - {0}
        limit = kind.usual * (len(served) or 1) if given is None else given
        first_past = next(iter(counted.get(name, [])[int(limit) :]), None)
        uses.append(Use(name, used[name], limit, given is not None, first_past))
    return uses


def _seconds(run: Trajectory) -> float | None:
    if run.made_up_times or run.start_ns is None or run.end_ns is None:
        return None
    return max(0, run.end_ns - run.start_ns) / 1e9
