"""Fitting a record to a model's window. Every step is read whole, in one part or another."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from threading import Lock
from typing import Any

from tracejury.jury._excerpts import Excerpts, pieces, size
from tracejury.jury._record import Entry, Record

MOST_PARTS = 50
_LEAST_ROOM = 1_400
_FOR_STEPS = 0.6
"""Of a part's room. The rest is for excerpts of what the steps rest on."""
_FOR_KNOWLEDGE = 0.6
"""Of that rest."""
_KEYS = 60
_SENT_AGAIN_WHOLE, _BACKGROUND_SENT_AGAIN, _SHORT_RESULT = 36_000, 8_000, 200


class NoRoomError(Exception):
    """The record cannot be fitted to the window."""


@dataclass(frozen=True, slots=True)
class Reading:
    parts: list[dict[str, Any]]
    excerpted: bool
    """Some of the background is not shown."""


class Parts:
    """The jurors share it, so that each way to divide the record is worked out once."""

    def __init__(self, record: Record, most_knowledge: int) -> None:
        self._record = record
        self._most_knowledge = most_knowledge
        self._readings: dict[int, Reading] = {}
        self._lock = Lock()
        self._size_of_knowledge = size(record.knowledge)

    def within(self, room: int) -> Reading:
        """Each part takes up to `room` bytes."""
        with self._lock:
            if room not in self._readings:
                self._readings[room] = self._whole(room - _KEYS) or self._divided(room - _KEYS)
            return self._readings[room]

    def about(self, cited: Collection[int]) -> "Parts":
        """For a further round on a long record: results that nobody cited become background."""
        record = self._record
        if (
            size([record.steps, record.setting, record.earlier, record.knowledge])
            <= _SENT_AGAIN_WHOLE
        ):
            return self
        steps, results = [], []
        for entry in record.steps:
            is_a_result = entry["kind"] in ("tool", "retrieval") and entry["step"] not in cited
            if is_a_result and len(entry["content"]) > _SHORT_RESULT:
                results.append({"from": f"step {entry['step']}", "content": entry["content"]})
                entry = {**entry, "content": entry["content"][:_SHORT_RESULT], "continues": True}
            steps.append(entry)
        focused = replace(record, steps=steps, knowledge=[*record.knowledge, *results])
        return Parts(focused, _BACKGROUND_SENT_AGAIN)

    def _whole(self, room: int) -> Reading | None:
        record = self._record
        left = room - size([record.steps, record.setting, record.earlier])
        needed = self._size_of_knowledge
        if left < min(needed, self._most_knowledge, room * (1 - _FOR_STEPS)) or left < 0:
            return None
        left = min(left, self._most_knowledge)
        knowledge = self._knowledge_for(record.steps, left)
        material = {"background": [*knowledge, *record.earlier], "steps": record.steps}
        return Reading([{**record.setting, **material}], excerpted=needed > left)

    def _divided(self, room: int) -> Reading:
        if room < _LEAST_ROOM:
            raise NoRoomError("the model's window is too small for a juror's work")
        groups = []
        for group in _packed(self._record.steps, int(room * _FOR_STEPS)):
            groups.append(group)
            if len(groups) > MOST_PARTS:
                raise NoRoomError(f"the run would take over {MOST_PARTS} parts in this window")
        parts = []
        for number, steps in enumerate(groups, 1):
            left = room - size(steps)
            # Apart from the rest, or the work's own words would crowd out what it is checked by.
            known = self._knowledge_for(
                steps, min(int(left * _FOR_KNOWLEDGE), self._most_knowledge)
            )
            background = [*known, *self._rest.bearing_on(steps, left - size(known))]
            part = {"part": f"{number} of {len(groups)}"} if len(groups) > 1 else {}
            parts.append({**part, "background": background, "steps": steps})
        return Reading(parts, excerpted=True)

    def _knowledge_for(self, steps: list[Entry], room: int) -> list[Entry]:
        fits = self._size_of_knowledge <= room
        return self._record.knowledge if fits else self._known.bearing_on(steps, room)

    @cached_property
    def _known(self) -> Excerpts:
        return Excerpts(self._record.knowledge)

    @cached_property
    def _rest(self) -> Excerpts:
        record = self._record
        setting = [
            {"from": name, "content": each}
            for name, part in record.setting.items()
            for each in (part if isinstance(part, list) else [part])
        ]
        return Excerpts([*setting, *record.earlier, *record.steps])


def _packed(steps: list[Entry], most: int) -> Iterator[list[Entry]]:
    group: list[Entry] = []
    taken = 0
    for piece in (piece for entry in steps for piece in pieces(entry, most)):
        needed = size(piece)
        if group and taken + needed > most:
            yield group
            group, taken = [], 0
        group.append(piece)
        taken += needed
    yield group
