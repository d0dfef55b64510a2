"""What leaves the collector: forwarded telemetry, scores, and word of failed runs."""

from tracejury.collector._outlets._destinations import Destinations
from tracejury.collector._outlets._outlets import Outlets, OutletStatus

__all__ = ["Destinations", "OutletStatus", "Outlets"]
