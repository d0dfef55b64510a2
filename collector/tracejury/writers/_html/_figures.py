"""How templates write numbers, times and short texts. What is unknown is never a zero."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from markupsafe import Markup, escape

from tracejury.writers._context import token_effect, token_lines
from tracejury.writers._html._exhibits import arguments_of
from tracejury.writers._plain import counted, one_line
from tracejury.writers._summary import (
    advice,
    design_text,
    percent,
    rate_text,
    reason_text,
    side_text,
)

UNKNOWN = "–"
_UNITS = ((86_400_000, "d"), (3_600_000, "h"), (60_000, "min"), (1_000, "s"))


def number(value: float | None, digits: int = 1) -> str:
    if value is None:
        return UNKNOWN
    return f"{value:,.{digits}f}".removesuffix(f".{'0' * digits}")


def usd(value: float | None) -> str:
    if value is None:
        return UNKNOWN
    if 0 < value < 0.0001:
        return "<$0.0001"
    return f"${value:,.{4 if 0 < value < 1 else 2}f}"


def duration(milliseconds: float | None) -> str:
    if milliseconds is None:
        return UNKNOWN
    if 0 < milliseconds < 0.1:
        return "<0.1 ms"
    size, unit = next((each for each in _UNITS if milliseconds >= each[0]), (1, "ms"))
    return f"{number(milliseconds / size, int(milliseconds / size < 100))} {unit}"


def moment(time: datetime | None) -> str:
    """One with no zone comes from the store, and is in UTC already."""
    if time is None:
        return UNKNOWN
    return f"{time.astimezone(UTC) if time.tzinfo else time:%Y-%m-%d %H:%M:%S}"


def line(text: str | None, limit: int = 200) -> str:
    """Cut first, so that a long text costs no more than a short one."""
    text = text or ""
    return one_line(text[: 8 * limit] + "…" * (len(text) > 8 * limit), limit)


def exactly(text: str) -> Markup:
    """For a form's value, which must come back as it is. Half a surrogate pair cannot be sent."""
    return escape(text.encode(errors="replace").decode())


def share(value: float) -> str:
    """A place in a drawing, from 0 to 1."""
    return f"{min(1, max(0, value)) * 100:.2f}%"


FILTERS: dict[str, Callable[..., Any]] = {
    each.__name__: each
    for each in (
        *(number, usd, duration, moment, line, exactly, share, counted, percent, arguments_of),
        *(advice, design_text, rate_text, reason_text, side_text, token_effect, token_lines),
    )
}
