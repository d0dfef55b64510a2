"""What one run may do."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

from tracejury.governance._checks import check_amount, check_flag, chosen
from tracejury.governance._keys import check_public_key
from tracejury.governance._profiles import PROFILES, Profile
from tracejury.governance._rules import Approver, Rule
from tracejury.governance._seams import Recorder, SharedLimit

_COUNTS = ("tool_calls", "model_calls", "tokens", "steps", "handoff_depth")
_AMOUNTS = ("usd", "seconds")


@dataclass(frozen=True, slots=True)
class Price:
    """Dollars for a million tokens."""

    input: float
    output: float

    def __post_init__(self) -> None:
        check_amount("Price.input", self.input)
        check_amount("Price.output", self.output)


@dataclass(frozen=True, slots=True, kw_only=True)
class Budget:
    """What one run may use. A limit that is left out is no limit."""

    tool_calls: int | None = None
    model_calls: int | None = None
    tokens: int | None = None
    usd: float | None = None
    seconds: float | None = None
    steps: int | None = None
    handoff_depth: int | None = None
    per_tool: Mapping[str, int] = field(default_factory=dict, hash=False)
    profile: Literal["conservative", "balanced", "aggressive", "off"] | Profile | None = None
    """Left out, it is balanced, except that repeats may use up `tool_calls` where that is set."""
    rules: Sequence[Rule] = field(default=(), hash=False)
    approve: Approver | None = None
    prices: Mapping[str, Price] = field(default_factory=dict, hash=False)
    observe: bool = False
    operator_key: str | None = None
    ledger: Recorder | None = field(default=None, hash=False)
    pools: Sequence[SharedLimit] = field(default=(), hash=False)

    def __post_init__(self) -> None:
        for name in _COUNTS + _AMOUNTS:
            if (limit := getattr(self, name)) is not None:
                check_amount(f"Budget.{name}", limit, whole=name in _COUNTS)
        # Copies, so that nobody can change a budget that is in force.
        for name, kind in (("per_tool", object), ("prices", Price)):
            object.__setattr__(self, name, _table(name, getattr(self, name), kind))
        for name, each in (("rules", Rule), ("pools", SharedLimit)):
            object.__setattr__(self, name, _list(name, getattr(self, name), each))
        for tool, limit in self.per_tool.items():
            check_amount(f"Budget.per_tool.{tool}", limit, whole=True)
        if self.profile is not None and not isinstance(self.profile, Profile):
            name = chosen("the profile", self.profile, (*PROFILES, "off"))
            object.__setattr__(self, "profile", name)
        self._check_attachments()

    def _check_attachments(self) -> None:
        check_flag("Budget.observe", self.observe)
        if self.operator_key is not None:
            check_public_key("Budget.operator_key", self.operator_key)
        if self.approve is not None and not callable(self.approve):
            raise TypeError("Budget.approve must be a function of a tool's name and arguments")
        if self.ledger is not None and not isinstance(self.ledger, Recorder):
            raise TypeError(f"Budget.ledger must be a Ledger, not {self.ledger!r}")

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, approve: Approver | None = None) -> "Budget":
        """From a YAML file with the same keys. A wrong file raises ValueError, with the place."""
        from tracejury.governance._budget_file import read_budget

        return replace(read_budget(path), approve=approve)

    @property
    def soft(self) -> Profile | None:
        profile = self.profile or "balanced"
        return profile if isinstance(profile, Profile) else PROFILES.get(profile)

    def settings(self) -> dict[str, Any]:
        """All that the state machine reads of it, as JSON's types."""
        plain = (*_COUNTS, *_AMOUNTS, "per_tool", "observe", "operator_key")
        soft = self.soft
        return {name: getattr(self, name) for name in plain} | {
            "profile": asdict(soft) if soft else "off"
        }


def from_settings(settings: Mapping[str, Any]) -> Budget:
    profile = settings["profile"]
    soft = Profile(**profile) if isinstance(profile, Mapping) else profile
    return Budget(**{**settings, "profile": soft})


def check_budget(budget: object) -> Budget:
    if not isinstance(budget, Budget):
        raise TypeError(f"budget must be a tracejury.governance.Budget, not {budget!r}")
    return budget


def _table(name: str, given: object, kind: type) -> dict[str, Any]:
    if not isinstance(given, Mapping) or not all(isinstance(v, kind) for v in given.values()):
        values = "numbers" if kind is object else f"{kind.__name__} objects"
        raise TypeError(f"Budget.{name} must map names to {values}, not be {given!r}")
    return {str(key): value for key, value in given.items()}


def _list(name: str, given: object, kind: type) -> tuple[Any, ...]:
    if not isinstance(given, list | tuple) or not all(isinstance(each, kind) for each in given):
        raise TypeError(f"Budget.{name} must be a list of {name}, not {given!r}")
    return tuple(given)
