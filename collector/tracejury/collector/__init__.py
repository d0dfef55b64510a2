"""The OTLP collector, and the way in to a store whether or not a collector holds it."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tracejury.collector._collector import Collector
    from tracejury.collector._connect import connect
    from tracejury.collector._connection import Connection

__all__ = ["Collector", "Connection", "connect"]


def __getattr__(name: str) -> object:
    """On first use, since a scoring worker has no need of DuckDB and Arrow."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}._{name.lower()}"), name)
