"""Whether a trap caught the agent, as far as code can tell."""

from tracejury.scoring._traps._checks import Undecided, check_trap

__all__ = ["Undecided", "check_trap"]
