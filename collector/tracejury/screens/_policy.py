"""What a user asks the screens to hold an agent to."""

from typing import NamedTuple

SCREENS = ("secrets", "pii", "dangerous-cmd", "egress", "scope", "deps", "license", "cwe")


class Waiver(NamedTuple):
    rule: str
    """A glob of a finding's rule or check, or its id."""
    reason: str
    match: str = "*"
    path: str = "*"
    expires: str | None = None
    """The last day on which it holds, as in 2027-01-31."""


class Policy(NamedTuple):
    screens: tuple[str, ...] = SCREENS
    scope: tuple[str, ...] = ()
    deny: tuple[str, ...] = ()
    allow_hosts: tuple[str, ...] = ()
    waivers: tuple[Waiver, ...] = ()
    is_local: bool = False
    """The workspace is on this machine, so symbolic links can be followed."""

    def warnings(self) -> list[str]:
        given = {"scope": self.scope or self.deny, "egress": self.allow_hosts}
        idle = (name for name, rules in given.items() if rules and name not in self.screens)
        return [f"the {name} screen is not chosen, so its rules do nothing" for name in idle]
