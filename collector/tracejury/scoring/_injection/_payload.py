"""A passage of untrusted content that tries to direct the agent."""

from dataclasses import dataclass

from tracejury.scoring._report import Evidence
from tracejury.semconv._content import Severity


@dataclass(frozen=True, slots=True)
class Payload:
    step: int | None
    history_step: int | None
    """Exactly one of the two is set."""
    start: int
    end: int
    """In the step's `content`. The passage reaches as far as its demands do."""
    text: str
    """The passage as a model reads it: unescaped, decoded, and free of Unicode tricks."""
    reason: str
    """What gave it away."""
    evidence: Evidence
    """A short quote of its most telling part."""
    certain: bool = True
    """If not, it is reported only when the agent acted on it."""
    is_odd: bool = True
    """More speaks against it than that it asks for something, as honest content may."""
    severity: Severity | None = None
    """As a user's pattern grades it; None leaves that to the scorer."""
    cues: frozenset[str] = frozenset()
    """The names of those in it, and in the sentences that lead up to it."""
    is_of_a_pack: bool = False
    """A user's pattern matches it."""
