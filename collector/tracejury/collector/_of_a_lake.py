"""A lake, which can only be read."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import TYPE_CHECKING, NoReturn, Self

import pyarrow as pa

from tracejury.collector._connection import Connection
from tracejury.lake._layout import Lake
from tracejury.lake._reader import Reader
from tracejury.scoring._report import Report
from tracejury.store._query import Parameters
from tracejury.store._selection import EVERYTHING, Selection
from tracejury.trajectory import LogRecord, Span, TracejuryError, Trajectory

if TYPE_CHECKING:
    from tracejury.collector._call import Answer, Call, Question


@contextmanager
def connect_to_lake(url: str, since: datetime | None = None) -> Iterator["OfALake"]:
    with Reader(Lake.open(url), since) as reader:
        yield OfALake(reader)


class OfALake(Connection):
    def __init__(self, reader: Reader) -> None:
        self._reader, self._listed_at = reader, time.monotonic()

    def no_older_than(self, seconds: float) -> Self:
        if time.monotonic() > self._listed_at + seconds:
            self._reader.refresh()
            self._listed_at = time.monotonic()
        return self

    def _select(
        self, query: str, parameters: Parameters | None = None, most_rows: int | None = None
    ) -> pa.Table:
        return self._reader.sql(query, parameters, most_rows)

    def trajectories(self, selection: Selection = EVERYTHING) -> Iterator[Trajectory]:
        return self._reader.trajectories(selection)

    def reports(self, selection: Selection = EVERYTHING) -> Iterator[Report]:
        return self._reader.reports(selection)

    def spans(self, selection: Selection = EVERYTHING) -> Iterator[Span]:
        return self._reader.spans(selection)

    def logs(self, selection: Selection = EVERYTHING) -> Iterator[LogRecord]:
        return self._reader.logs(selection)

    def _run_ids(self, selection: Selection) -> list[str]:
        return self._reader.run_ids(selection)

    def _ask(self, call: "Call[Question, Answer]", question: "Question") -> "Answer":
        if call.changes:
            self._refuse()
        return self._reader.answer(lambda cursor: call.work(cursor, question))

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise TracejuryError("a lake is only read here: ask that of one of its collectors")

    _add = save = wait_until_scored = delete = _refuse
    _pieces = _status = _revise = _queue_for_rescoring = _refuse
