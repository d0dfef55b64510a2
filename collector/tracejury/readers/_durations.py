"""Lengths of time, as people type them."""

import re
from datetime import timedelta

_DURATION = re.compile(r"(\d{1,6}(?:\.\d+)?)\s*([a-z]+)", re.IGNORECASE)
_UNITS = {
    spelling: f"{unit}s"
    for unit in ("second", "minute", "hour", "day", "week")
    for spelling in (unit[0], unit, f"{unit}s")
}


def read_duration(text: str) -> timedelta | None:
    """Such as 90s, 2h or 30 days. None if the text is not one."""
    found = _DURATION.fullmatch(text.strip())
    unit = found and _UNITS.get(found[2].lower())
    return timedelta(**{unit: float(found[1])}) if found and unit else None
