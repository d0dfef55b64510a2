"""Which tools may be called, and with what."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any, Literal, NamedTuple

from tracejury.governance._checks import check_flag, check_share, chosen
from tracejury.governance._conditions import Test, compile_conditions

Arguments = Mapping[str, Any]
Action = Literal["allow", "deny", "ask", "halt"]
Approver = Callable[[str, Arguments], bool | Awaitable[bool]]


@dataclass(frozen=True, slots=True)
class Rule:
    """What to do if `tool`, a name or a pattern such as `delete_*`, is called and `when` holds."""

    tool: str
    action: Action = "allow"
    when: Mapping[str, Any] | Callable[[Arguments], object] | None = None
    reason: str | None = None
    risk: float = 0.0
    """From 0 to 1: the hazard of each such call."""
    polls: bool = False
    """The same call may give the same result again and again."""
    _test: Test | None = field(default=None, init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        if not isinstance(self.tool, str) or not self.tool:
            raise TypeError(f"Rule.tool must be a tool's name or a pattern, not {self.tool!r}")
        action = chosen("the action", self.action, ("allow", "deny", "ask", "halt"))
        object.__setattr__(self, "action", action)
        check_share("Rule.risk", self.risk)
        check_flag("Rule.polls", self.polls)
        if isinstance(self.when, Mapping):
            object.__setattr__(self, "_test", compile_conditions(self.when))
        elif self.when is not None and not callable(self.when):
            raise TypeError(f"Rule.when must map arguments to conditions, not be {self.when!r}")

    def _holds(self, arguments: Arguments | None) -> bool | None:
        if not self.when:
            return True
        if arguments is None:
            return None
        if self._test:
            return self._test(arguments)
        assert callable(self.when)
        try:
            return bool(self.when(arguments))
        except Exception as error:
            import logging

            log = logging.getLogger("tracejury")
            log.warning("tracejury: the condition on %s raised %r", self.tool, error)
            return None


class Ruling(NamedTuple):
    rule: Rule
    why: str
    approve: Approver | None = None


def ruling_on(rules: Sequence[Rule], tool: str, arguments: Arguments | None) -> Ruling | None:
    """The first rule that applies. A condition that cannot be decided never lets a call through."""
    name = tool.casefold()
    for rule in rules:
        if not fnmatchcase(name, rule.tool.casefold()):
            continue
        holds = rule._holds(arguments)
        if holds or (holds is None and rule.action != "allow"):
            why = rule.reason or f"the rule for {rule.tool!r} says {rule.action}"
            if arguments is None and not holds:
                why += ", and the arguments are not visible here: add the framework's adapter"
            return Ruling(rule, why)
    return None
