"""One tool call, as the screens see it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from tracejury.screens._deeds import Deeds
from tracejury.screens._place import Place


class Call(NamedTuple):
    tool: str
    arguments: Mapping[str, Any]
    result: str
    """Empty before it has run."""
    place: Place
    deeds: Deeds
