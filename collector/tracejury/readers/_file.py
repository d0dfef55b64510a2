"""The records of one file, and what is wrong with those that cannot be read."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count

from tracejury.readers._format import Record
from tracejury.readers._recognise import UNKNOWN, recognise
from tracejury.readers._sources import Source
from tracejury.readers._transcripts._kind import Kind
from tracejury.readers._transcripts._recognise import Sized, peek
from tracejury.readers._transcripts._session import masked
from tracejury.readers._transcripts._subagents import is_read_with_its_session
from tracejury.readers._transcripts._transcript import Transcript
from tracejury.trajectory import TracejuryError

# A file that starts with this many unreadable records is some other kind of file.
_MOST_PROBLEMS_BEFORE_A_RECORD = 1000


@dataclass(frozen=True, slots=True)
class Placed:
    record: Record
    place: str
    size: int
    """Bytes of the file since the record before."""


@dataclass(frozen=True, slots=True)
class _Problem:
    text: str
    of_a_trace: bool
    """There is reason to think that the file was meant to be read."""


def records(
    source: Source, report: Callable[[str], None], note: Callable[[str], None]
) -> Iterator[Placed]:
    """A bad record is reported by its place. A file with no good one is reported just once."""
    if source.in_folder and source.path and is_read_with_its_session(source.path):
        return
    held: list[_Problem] = []
    found = False
    for item in _attempts(source, note):
        if isinstance(item, _Problem):
            held.append(item)
        found = found or isinstance(item, Placed)
        if found:
            for problem in held:
                report(problem.text)
            held.clear()
        elif len(held) >= _MOST_PROBLEMS_BEFORE_A_RECORD:
            break
        if isinstance(item, Placed):
            yield item
    if held and source.in_folder and not any(problem.of_a_trace for problem in held):
        note(f"{source.name}: skipped, since it is not a trace")
    elif held:
        report(held[0].text + ("; nothing else in the file could be read" if held[1:] else ""))


def _attempts(source: Source, note: Callable[[str], None]) -> Iterator[Placed | _Problem]:
    try:
        kind, documents = peek(source.documents())
        yield from _session(source, kind, documents, note) if kind else _traces(source, documents)
    except OSError as error:
        yield _Problem(f"{source.name}: {error.strerror or error}", True)
    except TracejuryError as error:
        yield _Problem(f"{source.name}: {error}", source.named_like_a_trace)


def _traces(source: Source, documents: Sized) -> Iterator[Placed | _Problem]:
    positions = count()
    unclaimed = 0
    for document, size in documents:
        unclaimed += size
        within = f"{source.name}, {document.place}" if document.place else source.name
        if document.problem:
            yield _Problem(f"{within}: {document.problem}", source.named_like_a_trace)
            continue
        for item, found, value in recognise(document.value):
            place = within + item
            try:
                if found is None:
                    raise TracejuryError(UNKNOWN)
                record = found.read(value, next(positions))
            except TracejuryError as error:
                yield _Problem(f"{place}: {error}", found is not None)
                continue
            yield from (_Problem(f"{place}: {each}", True) for each in record.problems)
            if record.telemetry or not record.problems:
                yield Placed(record, place, unclaimed)
                unclaimed = 0


def _session(
    source: Source, kind: type[Kind], documents: Sized, note: Callable[[str], None]
) -> Iterator[Placed | _Problem]:
    """A coding agent's transcript was never meant to be shared, so it is masked as it is read."""
    problems: list[str] = []
    transcript = Transcript(kind, source.name, source.path, problems.append, note)
    spans = list(transcript.read(document for document, _ in documents))
    if spans := [masked(span) for span in (*transcript.agent_spans(), *spans)]:
        yield Placed(Record(spans, whole=True), source.name, source.size)
    yield from (_Problem(problem, True) for problem in problems)
