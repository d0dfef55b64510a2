"""What `tracejury status` tells."""

from dataclasses import dataclass

from tracejury.collector._outlets import OutletStatus
from tracejury.store._counts import Counts


@dataclass(frozen=True, slots=True)
class Running:
    """Of a collector. Its counts are since it started."""

    seconds: float
    problem: str | None
    """Why it is not ready."""
    scoring: str | None
    """What it checks. None if it only stores."""
    held_up: str | None
    """Why its scoring has stopped for now."""
    workers: int
    workers_lost: int
    refused_requests: dict[str, int]
    rejected_items: int
    outlets: list[OutletStatus]


@dataclass(frozen=True, slots=True)
class Status:
    store: Counts
    collector: Running | None = None
    format_version: int = 1
