"""Whether what the next agent needs really crosses each handoff."""

from tracejury.scoring._handoffs._scorer import handoff_integrity

__all__ = ["handoff_integrity"]
