"""What the API and its client say to each other: lines of the store's lossless JSON."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Annotated, Any, Generic, Literal, TypeVar

from pydantic import Field, TypeAdapter, ValidationError

from tracejury.collector._status import Status
from tracejury.scoring._report import Report
from tracejury.store import Selection
from tracejury.store._deleting import Deleted
from tracejury.store._json import dumps, loads
from tracejury.store._query import Parameters
from tracejury.store._rescoring import Queued
from tracejury.store._store import storable
from tracejury.trajectory import LogRecord, Span, TracejuryError, Trajectory

Item = TypeVar("Item")
_LENGTH_BYTES = 8


@dataclass(frozen=True, slots=True)
class Query:
    query: str
    format: Literal["json", "csv", "arrow", "parquet"] | None = None
    parameters: Parameters | None = None
    most_rows: Annotated[int, Field(ge=0, lt=2**31)] | None = None


@dataclass(frozen=True, slots=True)
class Result:
    trajectory: Trajectory
    report: Report


@dataclass(frozen=True, slots=True)
class Addition:
    """Either one. In a union they could not be told apart."""

    span: Span | None = None
    log: LogRecord | None = None


@dataclass(frozen=True, slots=True)
class Wait:
    up_to: int | None = None
    """The last arrival that matters to the caller. None is the latest."""


@dataclass(frozen=True, slots=True)
class Rescore:
    selection: Selection
    runs: bool


class Line(Generic[Item]):
    def __init__(self, kind: type[Item], name: str | None = None) -> None:
        self._adapter = TypeAdapter(kind)
        self._name = name or kind.__name__.lower()

    def write(self, item: Item) -> bytes:
        with storable(f"a {self._name}"):
            return dumps(self._adapter.dump_python(item)).encode() + b"\n"

    def read(self, line: bytes) -> Item:
        try:
            document: Any = loads(line.decode())
            return self._adapter.validate_python(document)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"])) or "top level"
            raise TracejuryError(f"not a valid {self._name}: {place}: {first['msg']}") from error
        except (ValueError, TypeError, RecursionError) as error:
            raise TracejuryError(f"not a valid {self._name}: {error}") from error


def framed(piece: bytes) -> bytes:
    return len(piece).to_bytes(_LENGTH_BYTES) + piece


def unframed(chunks: Iterable[bytes]) -> Iterator[bytes]:
    unread = bytearray()
    for chunk in chunks:
        unread += chunk
        while len(unread) >= (end := _LENGTH_BYTES + int.from_bytes(unread[:_LENGTH_BYTES])):
            yield bytes(unread[_LENGTH_BYTES:end])
            del unread[:end]


ADDITION = Line(Addition, "span or log record")
DELETED = Line(Deleted)
IDS = Line(list[str], "list of ids")
QUEUED = Line(Queued)
RESCORE = Line(Rescore)
STATUS = Line(Status)
LOG = Line(LogRecord, "log record")
QUERY = Line(Query)
REPORT = Line(Report)
RESULT = Line(Result)
SELECTION = Line(Selection)
SPAN = Line(Span)
TRAJECTORY = Line(Trajectory)
WAIT = Line(Wait)
