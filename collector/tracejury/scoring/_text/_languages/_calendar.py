"""Dates and times of day that begin with a number, as other languages write them."""

import re
from dataclasses import dataclass

from tracejury.scoring._text._languages._names import MONTHS, SHORT_MONTHS

_DAY = r"(?P<day>3[01]|[12]\d|0?[1-9])(?!\d)"
_YEAR = r"(?P<year>(?:1[5-9]|2[01])\d\d)(?!\d)"
_MONTH = r"(?P<month>1[0-2]|0?[1-9])(?!\d)"
_IN_FIGURES = [
    re.compile(rf"{_YEAR} ?[年년] ?{_MONTH} ?[月월](?: ?{_DAY} ?[日号號일])?"),
    re.compile(rf"{_MONTH} ?[月월] ?{_DAY} ?[日号號일]"),
    re.compile(rf"{_DAY} tháng {_MONTH}(?:,? (?:năm )?{_YEAR})?"),
    re.compile(rf"{_DAY}\. {_MONTH}\. {_YEAR}"),
    re.compile(rf"{_YEAR}\. {_MONTH}\. {_DAY}"),
    re.compile(r"(?<=[mn] )(?P<day>[0-3]\d)\.(?P<month>0\d|1[0-2])\.(?= [a-z])"),
]
_DAY_FIRST = re.compile(rf"{_DAY}(?:\.|\.?[º°]|er|-?го)? (?:de |di |ב)?")
_YEAR_FIRST = re.compile(rf"{_YEAR}\. ")
_THEN_YEAR = re.compile(rf"\.?,? (?:del? )?{_YEAR}")
_THEN_DAY = re.compile(f" {_DAY}")
_HOUR = r"(?P<hour>2[0-4]|[01]?\d)"
_MINUTE = r"(?P<minute>[0-5]?\d)"
_CLOCKS = [
    re.compile(rf"{_HOUR} ?h ?(?P<minute>[0-5]\d)(?![\w]| ?m)"),
    re.compile(rf"{_HOUR}(?:[.:](?P<minute>[0-5]\d))? ?Uhr\b"),
    re.compile(rf"{_HOUR}\.(?P<minute>[0-5]\d) uur\b"),
    re.compile(rf"{_HOUR} ?[点點時时시](?![間间간])(?: ?{_MINUTE} ?[分분]|(?P<half>半| ?반))?"),
]
_AFTERNOON = re.compile(r"(?:下午|晚上|午後|오후) ?$")


@dataclass(frozen=True, slots=True)
class Moment:
    end: int
    date: tuple[int | None, int, int | None] | None = None
    minutes: tuple[int, ...] = ()
    """After midnight, the likeliest first."""


def read_foreign_moment(text: str, start: int) -> Moment | None:
    for pattern in _IN_FIGURES:
        if found := pattern.match(text, start):
            return Moment(found.end(), _date(found.groupdict()))
    for pattern in _CLOCKS:
        if found := pattern.match(text, start):
            return Moment(found.end(), minutes=_minutes(found))
    return _with_a_month_name(text, start)


def _with_a_month_name(text: str, start: int) -> Moment | None:
    first = _DAY_FIRST.match(text, start) or _YEAR_FIRST.match(text, start)
    if first is None:
        return None
    whole = MONTHS.after(text, first.end())
    if (named := whole or SHORT_MONTHS.after(text, first.end())) is None:
        return None
    month, end = named
    last = (_THEN_YEAR if first.re is _DAY_FIRST else _THEN_DAY).match(text, end)
    # A short name may be any other word, unless a year follows it.
    if last is None and (not whole or first.re is _YEAR_FIRST):
        return None
    parts = {"month": month, **first.groupdict(), **(last.groupdict() if last else {})}
    return Moment(last.end() if last else end, _date(parts))


def _date(parts: dict[str, str]) -> tuple[int | None, int, int | None]:
    year, day = (int(parts[name]) if parts.get(name) else None for name in ("year", "day"))
    return year, int(parts["month"]), day


def _minutes(clock: re.Match[str]) -> tuple[int, ...]:
    hour = int(clock["hour"]) % 24
    minutes = hour * 60 + int(clock["minute"] or (30 if clock.groupdict().get("half") else 0))
    if hour >= 12:
        return (minutes,)
    if _AFTERNOON.search(clock.string, max(0, clock.start() - 3), clock.start()):
        return (minutes + 720,)
    return minutes, minutes + 720
