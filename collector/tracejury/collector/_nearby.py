"""Reading what this process has opened itself: a store, or a lake."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pyarrow as pa

from tracejury.collector._connection import Connection
from tracejury.scoring._report import Report
from tracejury.store._query import Parameters
from tracejury.store._selection import EVERYTHING, Selection
from tracejury.store._store import Store
from tracejury.trajectory import LogRecord, Span, Trajectory

if TYPE_CHECKING:
    from tracejury.lake._reader import Reader


class Nearby(Connection):
    def __init__(self, source: "Store | Reader") -> None:
        self._source = source

    def _select(
        self, query: str, parameters: Parameters | None = None, most_rows: int | None = None
    ) -> pa.Table:
        return self._source.sql(query, parameters, most_rows=most_rows)

    def trajectories(self, selection: Selection = EVERYTHING) -> Iterator[Trajectory]:
        return self._source.trajectories(selection)

    def reports(self, selection: Selection = EVERYTHING) -> Iterator[Report]:
        return self._source.reports(selection)

    def spans(self, selection: Selection = EVERYTHING) -> Iterator[Span]:
        return self._source.spans(selection)

    def logs(self, selection: Selection = EVERYTHING) -> Iterator[LogRecord]:
        return self._source.logs(selection)

    def _run_ids(self, selection: Selection) -> list[str]:
        return self._source.run_ids(selection)
