"""What a coding agent's tool call does, and what is wrong with that.

The hook loads this before every call, so nothing here imports pydantic or OpenTelemetry.
"""
