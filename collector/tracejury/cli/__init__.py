"""The `tracejury` command."""

from tracejury.cli._start import main

__all__ = ["main"]
