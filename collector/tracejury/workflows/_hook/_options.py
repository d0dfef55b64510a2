"""What the user asks of the hook."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tracejury.screens._alarm import Severity
    from tracejury.screens._policy import Policy

AGENTS = ("claude-code", "codex", "cursor", "gemini")


class HookError(Exception):
    """One line that names the cause, and quotes nothing of the call."""


class Options(NamedTuple):
    """Each is named as its flag is."""

    rules: Sequence[str] = ()
    screen: Sequence[str] = ()
    scope: Sequence[str] = ()
    deny: Sequence[str] = ()
    allow_host: Sequence[str] = ()
    waive: Sequence[str] = ()
    workspace: str | None = None
    refuse_on: "Severity" = "high"
    budget: str | None = None
    tool: str | None = None

    def policy(self) -> "Policy":
        from tracejury.screens._policy_file import PolicyError, make_policy

        try:
            policy = make_policy(
                self.rules,
                screens=self.screen,
                scope=self.scope,
                deny=self.deny,
                allow_hosts=self.allow_host,
                waive=self.waive,
            )
        except PolicyError as error:
            raise HookError(str(error)) from None
        return policy._replace(is_local=True)

    def words(self) -> list[str]:
        """The flags that give these options. With `=`, as a value may start with a dash."""
        return [
            f"--{name.replace('_', '-')}={each}"
            for name, value in self._asdict().items()
            if value and value != self._field_defaults[name]
            for each in ([value] if isinstance(value, str) else value)
        ]
