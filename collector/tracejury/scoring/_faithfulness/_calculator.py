"""A calculator proves only as much as the figures that were put into it."""

import re
from collections.abc import Iterator

from tracejury.scoring._text._values import Value, find_values
from tracejury.scoring._text._words import term_set

_EXPRESSION = re.compile(r"[\d.,\s()]+(?:[-+*/%^][\d.,\s()]*)+")
_NOT_ONLY_A_DASH = re.compile(r"[+*/%^]| - ")
_CALCULATES = term_set("calculate calculator calc add subtract multiply divide sum")
_LARGEST_FACTOR = 31
_CONSTANTS = frozenset({52, 60, 100, 360, 365, 1000, 1024, 3600})


def operands(tool: str, arguments: list[tuple[str, str]]) -> Iterator[Value]:
    """Those that must come from somewhere, unlike a count or the days of a year."""
    is_calculator = term_set(tool) <= _CALCULATES
    for _, text in arguments:
        is_expression = _NOT_ONLY_A_DASH.search(text) and _EXPRESSION.fullmatch(text[:2000])
        for value in find_values(text) if is_calculator or is_expression else ():
            if value.number and value.number > _LARGEST_FACTOR and value.number not in _CONSTANTS:
                yield value
