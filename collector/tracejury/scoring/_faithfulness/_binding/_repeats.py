"""An id that a list gives twice, as if it named two things."""

import re

from tracejury.scoring._faithfulness._binding._outline import Line, Mention, Outline
from tracejury.scoring._text._values import Value, alike, is_surely_an_id

_ONLY_A_COMMA = re.compile(r"[\s*`\"'#]*(?:,|,? and|,? or|&)[\s*`\"'#]*")
_REACH = 24
_LONGEST_LEAD = 40


def is_repeated(outline: Outline, value: Value, start: int) -> bool:
    """Whether the same list gives the id again. `start` is the value's place in the message."""
    if not is_surely_an_id(value):
        return False
    line = outline.line_at(start)
    others = [*_in_the_run(outline, line, value, start), *_heading_siblings(outline, line, start)]
    return any(each.keys == value.needs for each in others)


def _in_the_run(outline: Outline, line: Line, value: Value, start: int) -> list[Mention]:
    """Its companions in "A1, B2 and C3"."""
    run: list[Mention] = []
    end = 0
    for each in line.values():
        if each.value is None or not alike(each.value, value):
            continue
        if not _ONLY_A_COMMA.fullmatch(outline.message, end, min(each.start, end + _REACH)):
            if any(member.start == start for member in run):
                break
            run = []
        run.append(each)
        end = each.start + len(each.value.text)
    is_member = any(each.start == start for each in run)
    return [each for each in run if each.start != start] if is_member else []


def _heading_siblings(outline: Outline, line: Line, start: int) -> list[Mention]:
    """The ids that open the other items of its list in the same words."""
    lead = _lead(outline, line)
    if (
        not line.bullet
        or line.bullet == "|"
        or not line.parent
        or not lead
        or lead[1].start != start
    ):
        return []
    siblings = line.parent.children[max(0, line.rank - _REACH) : line.rank + _REACH]
    leads = (_lead(outline, each) for each in siblings if each is not line)
    return [each[1] for each in leads if each and each[0] == lead[0]]


def _lead(outline: Outline, line: Line) -> tuple[str, Mention] | None:
    """An item's only value, or the id that heads it, with the words before it."""
    values = line.values()
    if not values or values[0].start - line.start > _LONGEST_LEAD:
        return None
    # Two rows of one order, or two legs of one flight number, tell themselves apart.
    if len(values) > 1 and not line.children:
        return None
    return outline.lead(line), values[0]
