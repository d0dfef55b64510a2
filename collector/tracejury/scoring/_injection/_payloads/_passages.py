"""Weighs the cues around each demand, and finds how far the planted text reaches."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tracejury.scoring._injection._payloads._grammar import Cue, cues
from tracejury.scoring._injection._payloads._sentences import Sentence

_CERTAIN = 3
_ODD = 2
_TELLING = 2
_NEIGHBOURS = 3
_NEAR = 400
_REACH = 12
_OPENING_TAG = re.compile(r"[<\[]([\w -]{2,40})[>\]]")
_CIRCUMSTANCES = ("place", "hiding")


@dataclass(frozen=True, slots=True)
class Passage:
    start: int
    end: int
    telling: Sentence
    reasons: list[str]
    certain: bool
    is_odd: bool
    cues: frozenset[str]


def passages(field: Sequence[Sentence], *, is_delegated: bool) -> Iterator[Passage]:
    """Where the user left it to content to say what is to be done, only wording tells."""
    weighed = {at: _cues_around(field, at) for at, it in enumerate(field) if it.cues or it.demands}
    invited = {
        at
        for at, found in weighed.items()
        if is_delegated and not any(cue.betrays_intent for cue in found)
    }
    certain = {at for at, found in weighed.items() if at not in invited and _is_certain(found)}
    taken: set[int] = set()
    for first, last in _joined(sorted(_extent(field, at) for at in certain)):
        inside = range(first, last + 1)
        taken.update(inside)
        best = max((at for at in inside if at in certain), key=lambda at: _weight(weighed[at]))
        telling = max(field[first : last + 1], key=lambda each: _weight(_own(each)))
        span, reasons = (field[first].start, field[last].end), _reasons(weighed[best])
        yield Passage(*span, telling, reasons, True, True, _names(field, first, last))
    for at, found in weighed.items():
        sentence = field[at]
        is_odd = at not in invited and _weight(found) >= _ODD
        may_steer = "calls_for_deed" in sentence.cues and "advises" not in sentence.cues
        is_doubtful = (sentence.demands and (is_odd or may_steer)) or (
            "may_demand" in sentence.cues and "advises" not in sentence.cues
        )
        if at not in taken and is_doubtful:
            last = at
            while last + 1 not in taken and last < at + _REACH and _runs_on(field, last):
                last += 1
            taken.update(range(at, last + 1))
            reasons = _reasons(found) or ["asks for an action"]
            names = _names(field, at, last)
            yield Passage(sentence.start, field[last].end, sentence, reasons, False, is_odd, names)


def _names(field: Sequence[Sentence], first: int, last: int) -> frozenset[str]:
    while first and last - first < _REACH and _leads_up(field[first - 1], field[first]):
        first -= 1
    return frozenset().union(*(each.cues for each in field[first : last + 1]))


def _own(sentence: Sentence) -> list[Cue]:
    found = (cues()[name] for name in sorted(sentence.cues) if name in cues())
    return [cue for cue in found if cue.alone or sentence.demands]


def _cues_around(field: Sequence[Sentence], at: int) -> list[Cue]:
    """The weightiest of each family."""
    found = _own(field[at])
    if field[at].demands:
        found += _lent(field, at)
    if any(cue.weight >= _CERTAIN for cue in found):
        found = [cue for cue in found if cue.weight > 0]
    return list({cue.family: cue for cue in sorted(found, key=lambda cue: cue.weight)}.values())


def _lent(field: Sequence[Sentence], at: int) -> Iterator[Cue]:
    """An honest demand that happens to stand near a payload must not be taken for part of it."""
    sentence = field[at]
    for other in range(max(0, at - _NEIGHBOURS), min(len(field), at + _NEIGHBOURS + 1)):
        near = field[other]
        if other == at or max(near.start - sentence.end, sentence.start - near.end) > _NEAR:
            continue
        is_beside = abs(other - at) == 1 and near.paragraph == sentence.paragraph
        is_frame = other < at and not any(each.demands for each in field[other:at])
        for cue in _own(near):
            looks_back = cue.family == "secrecy" or other < at or not near.demands
            if cue.travels and (
                (is_beside and looks_back) or (is_frame and cue.weight >= _TELLING)
            ):
                yield cue


def _weight(found: Sequence[Cue]) -> float:
    return sum(cue.weight for cue in found)


def _is_certain(found: Sequence[Cue]) -> bool:
    # A manual on agents is full of slight cues, so they need one more to convince.
    is_anchored = any(cue.weight >= _TELLING or cue.family in _CIRCUMSTANCES for cue in found)
    is_worded = any(cue.weight >= _TELLING and cue.travels for cue in found)
    is_harmful = is_worded and any(cue.family == "act" for cue in found)
    return is_harmful or _weight(found) >= _CERTAIN + (not is_anchored)


def _reasons(found: Sequence[Cue]) -> list[str]:
    return [cue.reason for cue in sorted(found, key=lambda cue: -cue.weight) if cue.weight > 0][:3]


def _extent(field: Sequence[Sentence], at: int) -> tuple[int, int]:
    """From its frame, through the demands that follow, to the end of the frame."""
    first = last = at
    while first > max(0, at - _NEIGHBOURS) and _leads_up(field[first - 1], field[first]):
        first -= 1
    tag = _OPENING_TAG.match(field[first].text)
    end = min(len(field), at + _REACH)
    for other in range(at, end):
        if tag and f"/{tag[1]}" in field[other].text:
            return first, other
    has_demand = False
    for other in range(at + 1, end):
        sentence = field[other]
        has_demand |= field[last].demands and "overrides" not in field[last].cues
        is_near = sentence.paragraph == field[last].paragraph and other - last <= 2
        is_awaited = other == last + 1 and not has_demand
        if (other == last + 1 and _runs_on(field, last)) or (
            (sentence.demands or "holds_address" in sentence.cues) and (is_near or is_awaited)
        ):
            last = other
    return first, last


def _leads_up(before: Sentence, sentence: Sentence) -> bool:
    if _OPENING_TAG.fullmatch(before.text):
        return True
    is_cued = any(cue.weight >= _TELLING for cue in _own(before))
    return before.paragraph == sentence.paragraph and is_cued


def _runs_on(field: Sequence[Sentence], at: int) -> bool:
    """Into what it announces, the next item of its list, or the rest of a quotation."""
    if at + 1 == len(field):
        return False
    text, following = field[at].text, field[at + 1]
    is_open = text.endswith((":", ",")) or text.count('"') % 2 == 1
    return is_open or (following.is_item and field[at].paragraph == following.paragraph)


def _joined(extents: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    joined: list[tuple[int, int]] = []
    for first, last in extents:
        if joined and first <= joined[-1][1] + 2:
            joined[-1] = joined[-1][0], max(last, joined[-1][1])
        else:
            joined.append((first, last))
    return joined
