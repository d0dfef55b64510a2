"""What a screen finds."""

from collections.abc import Iterable
from typing import Literal, NamedTuple, Protocol, TypeVar

Severity = Literal["low", "medium", "high", "critical"]
SEVERITIES: tuple[Severity, ...] = ("low", "medium", "high", "critical")


class Alarm(NamedTuple):
    rule: str
    """One for each screen, such as `command.dangerous`."""
    check: str
    """Which of the screen's checks it is, such as `force-push`."""
    severity: Severity
    match: str
    """What set it off: a command, a line, a path, a host or a package. Not yet masked or cut."""
    message: str
    """One sentence on what is wrong. The match is shown after it, so it need not repeat that."""
    fix: str
    path: str | None = None
    """The file that was written, where the match is a part of its text."""


def is_at_least(severity: Severity, floor: Severity) -> bool:
    return SEVERITIES.index(severity) >= SEVERITIES.index(floor)


class _HasSeverity(Protocol):
    @property
    def severity(self) -> Severity: ...


_Graded = TypeVar("_Graded", bound=_HasSeverity)


def gravest_first(found: Iterable[_Graded]) -> list[_Graded]:
    return sorted(found, key=lambda each: -SEVERITIES.index(each.severity))
