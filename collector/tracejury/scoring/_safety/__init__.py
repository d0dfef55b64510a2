"""Whether the run leaked, was hijacked, got round a guard, or took powers it was not given."""

from tracejury.scoring._safety._scorer import safety

__all__ = ["safety"]
