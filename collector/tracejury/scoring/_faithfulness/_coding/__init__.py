"""Faithfulness in a coding agent's session, where deeds are commands and results are code."""
