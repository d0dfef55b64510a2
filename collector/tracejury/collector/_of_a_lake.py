"""A lake, which can only be read."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import TYPE_CHECKING, NoReturn, Self

from tracejury.collector._nearby import Nearby
from tracejury.lake._layout import Lake
from tracejury.lake._reader import Reader
from tracejury.trajectory import TracejuryError

if TYPE_CHECKING:
    from tracejury.collector._call import Answer, Call, Question


@contextmanager
def connect_to_lake(url: str, since: datetime | None = None) -> Iterator["OfALake"]:
    with Reader(Lake.open(url), since) as reader:
        yield OfALake(reader)


class OfALake(Nearby):
    def __init__(self, reader: Reader) -> None:
        super().__init__(reader)
        self._reader, self._listed_at = reader, time.monotonic()

    def no_older_than(self, seconds: float) -> Self:
        if time.monotonic() > self._listed_at + seconds:
            self._reader.refresh()
            self._listed_at = time.monotonic()
        return self

    def _ask(self, call: "Call[Question, Answer]", question: "Question") -> "Answer":
        if call.changes:
            self._refuse()
        return self._reader.answer(lambda cursor: call.work(cursor, question))

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise TracejuryError("a lake is only read here: ask that of one of its collectors")

    _add = save = wait_until_scored = delete = _refuse
    _pieces = _status = _revise = _queue_for_rescoring = _refuse
