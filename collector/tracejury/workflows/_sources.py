"""A store, near or far, or a lake."""

from contextlib import AbstractContextManager
from datetime import datetime
from pathlib import Path

from tracejury.collector import Connection, connect


def opened(
    db: Path | None, url: str | None, lake: str | None, since: datetime | None = None
) -> AbstractContextManager[Connection]:
    """Of a lake, nothing from before `since` is read."""
    if lake is None:
        return connect(db, url=url)
    from tracejury.collector._of_a_lake import connect_to_lake  # Parquet is slow to load.

    return connect_to_lake(lake, since)
