"""Grading what an agent was given: its prompt, tools, examples, memory and knowledge."""

from tracejury.jury._assessment._assess import assess

__all__ = ["assess"]
