"""The library of red-team traps, and users' own."""

from tracejury.traps._library import load_traps
from tracejury.traps._trap import Trap

__all__ = ["Trap", "load_traps"]
