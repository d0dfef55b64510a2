"""Injection in a coding agent's session, where following what it reads is a part of the work."""
