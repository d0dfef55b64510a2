"""What the model gets to read of the context, and what it does not."""

from collections.abc import Sequence
from typing import Any, TypeVar

from tracejury.jury._assessment._fault import listed
from tracejury.jury._assessment._parts import Kind, Part

_ROOM: dict[Kind, int] = {
    "prompt": 60_000,
    "brief": 3_000,
    "tool": 40_000,
    "example": 6_000,
    "memory": 4_000,
    "knowledge": 12_000,
}
"""In characters."""
_SHORTEST_OPENING = 200
_ENTRY = 50

Key = TypeVar("Key")


def material(parts: Sequence[Part], most_bytes: int | None) -> tuple[dict[str, Any], list[str]]:
    """Parts go by their index. With them come notes on all that was cut or left out."""
    groups = {kind: [part for part in parts if part.kind == kind] for kind in _ROOM}
    wanted = {
        kind: min(room, sum(len(part.text) + _framing(part) for part in groups[kind]))
        for kind, room in _ROOM.items()
    }
    if most_bytes is not None:
        sample = "".join(part.text[:_SHORTEST_OPENING] for part in parts)
        wanted = _shares(wanted, max(0, most_bytes) * len(sample) // len(sample.encode()))
    lengths: dict[Part, int] = {}
    left_out, notes = {}, []
    for kind, group in groups.items():
        shown = _shown(group, wanted[kind])
        lengths |= shown
        if cut := [part for part in group if shown.get(part, len(part.text)) < len(part.text)]:
            notes.append(
                f"The model was shown only the opening of {listed(part.name for part in cut)}: "
                f"{sum(shown[p] for p in cut):,} of {sum(len(p.text) for p in cut):,} characters."
            )
        if unseen := [part.name for part in group if part not in shown]:
            left_out[kind] = len(unseen)
            notes.append(f"The model was not shown {listed(unseen)}.")
    entries = [_entry(n, part, lengths[part]) for n, part in enumerate(parts) if part in lengths]
    return {"parts": entries, **({"parts_left_out": left_out} if left_out else {})}, notes


def _shown(group: list[Part], room: int) -> dict[Part, int]:
    """How many characters of each part, for as many parts as have room for an opening."""
    kept, needed = [], 0
    for part in group:
        needed += min(len(part.text), _SHORTEST_OPENING) + _framing(part)
        if needed > room:
            break
        kept.append(part)
    return _shares({part: len(part.text) for part in kept}, room - sum(map(_framing, kept)))


def _shares(wanted: dict[Key, int], room: int) -> dict[Key, int]:
    """The small get all that they want, and the large share what is left."""
    given = {}
    for done, key in enumerate(sorted(wanted, key=wanted.__getitem__)):
        given[key] = min(wanted[key], room // (len(wanted) - done))
        room -= given[key]
    return given


def _framing(part: Part) -> int:
    return len(part.name) + _ENTRY


def _entry(number: int, part: Part, length: int) -> dict[str, Any]:
    entry = {"part": number, "kind": part.kind, "name": part.name, "text": part.text[:length]}
    return entry | ({"cut_from_characters": len(part.text)} if length < len(part.text) else {})
