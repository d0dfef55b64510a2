"""Screening a coding agent's session, once or as it goes on."""
