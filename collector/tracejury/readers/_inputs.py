"""Several files read together."""

import logging
from collections import Counter, OrderedDict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from tracejury.readers._agent_otlp import with_sessions
from tracejury.readers._file import Placed, records
from tracejury.readers._openai_agents import date_traces
from tracejury.readers._sources import name_of, sources_of
from tracejury.semconv import attributes as ours
from tracejury.semconv._values import label
from tracejury.trajectory import Span, TracejuryError, Trajectory, rebuild
from tracejury.trajectory._conversation import (
    ConversationKey,
    Conversations,
    conversation_of,
    in_turn_order,
)
from tracejury.trajectory._span import Telemetry

OnError = Callable[[TracejuryError], None]
OnNote = Callable[[str], None]

MOST_OPEN_CONVERSATIONS = 10_000
"""Bounds the memory that a stream of chats takes. The one that was quiet longest is forgotten."""

_log = logging.getLogger("tracejury.readers")


@dataclass(frozen=True, slots=True)
class Batch:
    telemetry: Sequence[Telemetry]
    runs: Sequence[Trajectory]
    share: float
    """The part of the whole input that it stands for, from 0 to 1."""


def read_runs(
    *sources: object, on_error: OnError | None = None, history: bool = True
) -> Iterator[Trajectory]:
    """The runs in the sources, in their order.

    A source is the path of a file or a folder, "-" for standard input, or a value: one parsed from
    a file, a list of message objects, or a framework's result. What cannot be read raises
    TracejuryError. With `on_error`, that is called instead, and the other records are still read.
    With `history`, each run is given the earlier runs of its conversation as evidence.
    """
    for batch in Inputs(sources, on_error, history=history).batches():
        yield from batch.runs


def log_note(note: str) -> None:
    _log.warning("%s", note if note.isprintable() else ascii(note))


class Inputs:
    """Records that are whole runs stream. Spans wait, since any later record may add to a run."""

    def __init__(
        self,
        sources: Iterable[object],
        on_error: OnError | None = None,
        on_note: OnNote = log_note,
        *,
        history: bool = True,
    ) -> None:
        given = list(sources)
        self._names = ", ".join(map(name_of, given))
        self._sources = [source for each in given for source in sources_of(each)]
        self._on_error, self._on_note, self._history = on_error, on_note, history
        self._problems = 0
        self._conversations: OrderedDict[ConversationKey, Conversations] = OrderedDict()
        self._traces_by_id: dict[str, str] = {}
        self._repeats: Counter[str] = Counter()

    def batches(self) -> Iterator[Batch]:
        found = False
        unused: Sequence[Telemetry] = ()
        for telemetry, share in self._groups():
            runs = _in_input_order(rebuild(telemetry, history=False), telemetry)
            if self._history:
                self._add_histories(runs)
            found, unused = found or bool(runs), telemetry
            yield Batch(telemetry, runs, share)
        if not (found or self._problems):
            self._report(f"{self._names}: no runs; {_why_no_runs(unused)}")

    def telemetry(self) -> Iterator[Sequence[Telemetry]]:
        """Whole traces, whether or not they hold runs."""
        found = False
        for telemetry, _ in self._groups():
            found = True
            yield telemetry
        if not (found or self._problems):
            self._report(f"{self._names}: no spans, log records or chats")

    def _groups(self) -> Iterator[tuple[Sequence[Telemetry], float]]:
        size = sum(source.size for source in self._sources) or 1
        waiting: dict[str | None, list[Telemetry]] = {}
        waiting_share = 0.0
        for source in self._sources:
            for placed in records(source, self._report, self._on_note):
                record = placed.record
                if record.whole:
                    self._keep_id_apart(placed)
                if record.whole and not waiting:
                    yield record.telemetry, placed.size / size
                    continue
                waiting_share += placed.size / size
                for item in with_sessions(record.telemetry):
                    waiting.setdefault(item.trace_id, []).append(item)
        for trace in waiting.values():
            date_traces(trace)
        if waiting:
            yield [item for trace in waiting.values() for item in trace], waiting_share

    def _keep_id_apart(self, placed: Placed) -> None:
        """A store holds one run for each id, so a second run under it would replace the first."""
        root = placed.record.telemetry[0]
        if (given := label(root.attributes, ours.RUN_ID)) is None:
            return
        run_id, trace_id = given, str(root.trace_id)
        while self._traces_by_id.setdefault(run_id, trace_id) != trace_id:
            self._repeats[given] += 1
            run_id = f"{given}#{self._repeats[given] + 1}"
        if run_id != given:
            root.attributes[ours.RUN_ID] = run_id
            self._on_note(
                f"{placed.place}: an earlier run has the id {given!r}, so this one is {run_id!r}"
            )

    def _add_histories(self, runs: list[Trajectory]) -> None:
        for run in in_turn_order(runs):
            if key := conversation_of(run):
                self._conversations.setdefault(key, Conversations()).add_history(run)
                self._conversations.move_to_end(key)
        while len(self._conversations) > MOST_OPEN_CONVERSATIONS:
            self._conversations.popitem(last=False)

    def _report(self, problem: str) -> None:
        self._problems += 1
        if self._on_error is None:
            raise TracejuryError(problem)
        self._on_error(TracejuryError(problem))


def _why_no_runs(telemetry: Sequence[Telemetry]) -> str:
    if spans := sum(isinstance(item, Span) for item in telemetry):
        return f"none of the {spans} spans is agent activity"
    if telemetry:
        return "there are only log records, so give their traces file too"
    return "there are no spans or chats"


def _in_input_order(runs: list[Trajectory], telemetry: Sequence[Telemetry]) -> list[Trajectory]:
    traces = dict.fromkeys(item.trace_id for item in telemetry)
    place = {trace_id: number for number, trace_id in enumerate(traces)}
    return sorted(runs, key=lambda run: min(place[trace_id] for trace_id in run.trace_ids))
