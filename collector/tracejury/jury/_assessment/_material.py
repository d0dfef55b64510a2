"""What the model gets to read of the context, and what it does not."""

from collections.abc import Sequence
from typing import Any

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


def material(parts: Sequence[Part]) -> tuple[dict[str, Any], list[str]]:
    """Parts go by their index. With them come notes on all that was cut or left out."""
    lengths: dict[Part, int] = {}
    left_out, notes = {}, []
    for kind, room in _ROOM.items():
        group = [part for part in parts if part.kind == kind]
        shown = _shared(group, room)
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


def _shared(group: list[Part], room: int) -> dict[Part, int]:
    """Short parts are shown whole, and the long ones share what is left."""
    kept, needed = [], 0
    for part in group:
        needed += min(len(part.text), _SHORTEST_OPENING) + len(part.name)
        if needed > room:
            break
        kept.append(part)
    lengths = {}
    for done, part in enumerate(sorted(kept, key=lambda each: len(each.text))):
        lengths[part] = min(len(part.text), room // (len(kept) - done))
        room -= lengths[part]
    return lengths


def _entry(number: int, part: Part, length: int) -> dict[str, Any]:
    entry = {"part": number, "kind": part.kind, "name": part.name, "text": part.text[:length]}
    return entry | ({"cut_from_characters": len(part.text)} if length < len(part.text) else {})
