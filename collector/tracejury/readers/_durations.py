"""Lengths of time, and moments, as people type them."""

import re
from datetime import UTC, datetime, timedelta, tzinfo

_DURATION = re.compile(r"(\d{1,6}(?:\.\d+)?)\s*([a-z]+)", re.IGNORECASE)
_UNITS = {
    spelling: timedelta(seconds=seconds)
    for seconds, spellings in {
        1: "s sec secs second seconds",
        60: "m min mins minute minutes",
        3_600: "h hr hrs hour hours",
        86_400: "d day days",
        7 * 86_400: "w week weeks",
        365 * 86_400: "y year years",
    }.items()
    for spelling in spellings.split()
}


def read_duration(text: str) -> timedelta | None:
    """Such as 90s, 2h or 30 days. None if the text is not one."""
    found = _DURATION.fullmatch(text.strip())
    unit = _UNITS.get(found[2].lower()) if found else None
    return unit * float(found[1]) if found and unit else None


def read_moment(text: str, zone: tzinfo | None = None) -> datetime:
    """An age or an ISO date. One that names no zone is in `zone`, or else local."""
    try:
        if (age := read_duration(text)) is not None:
            return datetime.now(UTC) - age
        moment = datetime.fromisoformat(text.strip().upper())
        return moment.replace(tzinfo=moment.tzinfo or zone).astimezone(zone)
    except (ValueError, OverflowError):
        raise ValueError(
            f"{text!r} is neither an age such as 2h or 7d, nor a date written 2026-01-31"
        ) from None
