"""A question to the store that is put alike to the file and through its collector."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from tracejury.collector._wire import Line
from tracejury.store._database import Database
from tracejury.store._statements import Cursor
from tracejury.store._store import storable

Question = TypeVar("Question")
Answer = TypeVar("Answer")


@dataclass(frozen=True, slots=True)
class Call(Generic[Question, Answer]):
    path: str
    questions: Line[Question]
    answers: Line[Answer]
    work: Callable[[Cursor, Question], Answer]
    changes: bool = False
    subject: str = "a release"
    """What an error calls the thing that is asked about."""

    def answer(self, database: Database, question: Question) -> Answer:
        opening = database.writing if self.changes else database.snapshot
        with storable(self.subject), opening() as cursor:
            return self.work(cursor, question)
