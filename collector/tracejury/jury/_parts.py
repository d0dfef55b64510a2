"""Fitting a record to a model's window. Every step is read whole, in one part or another."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from threading import Lock
from typing import Any

from tracejury.jury._excerpts import Excerpts, pieces, size
from tracejury.jury._record import Entry, Record

MOST_PARTS = 50
_LEAST_ROOM = 1_500
_FOR_STEPS = 0.6
"""Of a part's room. The rest is for excerpts of what the steps rest on."""
_KEYS = 60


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

    def within(self, room: int) -> Reading:
        """Each part takes up to `room` bytes."""
        with self._lock:
            if room not in self._readings:
                self._readings[room] = self._whole(room - _KEYS) or self._divided(room - _KEYS)
            return self._readings[room]

    def _whole(self, room: int) -> Reading | None:
        record = self._record
        left = room - size([record.steps, record.setting, record.earlier])
        needed = size(record.knowledge)
        if left < min(needed, self._most_knowledge, room * (1 - _FOR_STEPS)) or left < 0:
            return None
        left = min(left, self._most_knowledge)
        excerpted = needed > left
        knowledge = self._known.bearing_on(record.steps, left) if excerpted else record.knowledge
        material = {"background": [*knowledge, *record.earlier], "steps": record.steps}
        return Reading([{**record.setting, **material}], excerpted)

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
            background = self._everything.bearing_on(steps, room - size(steps))
            part = {"part": f"{number} of {len(groups)}"} if len(groups) > 1 else {}
            parts.append({**part, "background": background, "steps": steps})
        return Reading(parts, excerpted=True)

    @cached_property
    def _known(self) -> Excerpts:
        return Excerpts(self._record.knowledge)

    @cached_property
    def _everything(self) -> Excerpts:
        record = self._record
        setting = [
            {"from": name, "content": each}
            for name, part in record.setting.items()
            for each in (part if isinstance(part, list) else [part])
        ]
        return Excerpts([*setting, *record.knowledge, *record.earlier, *record.steps])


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
