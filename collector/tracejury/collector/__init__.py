"""The OTLP collector, and the way in to a store whether or not a collector holds it."""

from typing import TYPE_CHECKING

from tracejury.semconv._lazy import on_first_use

if TYPE_CHECKING:
    from tracejury.collector._collector import Collector
    from tracejury.collector._connect import connect
    from tracejury.collector._connection import Connection
else:  # A scoring worker has no need of DuckDB and Arrow.
    __getattr__, __dir__ = on_first_use(
        __name__, {"_collector": "Collector", "_connect": "connect", "_connection": "Connection"}
    )

__all__ = ["Collector", "Connection", "connect"]
