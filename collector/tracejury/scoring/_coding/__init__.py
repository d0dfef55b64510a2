"""Judging a coding agent's session."""
