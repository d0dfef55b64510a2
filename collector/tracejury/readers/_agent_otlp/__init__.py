"""The OTLP that coding agents export, as standard spans in one trace for each session."""

from tracejury.readers._agent_otlp._sessions import with_sessions

__all__ = ["with_sessions"]
