"""Dates and times of day, in their common spellings."""

import re
from datetime import UTC, datetime

from tracejury.scoring._text._languages import WEEKDAYS, phrase
from tracejury.scoring._text._memo import per_text
from tracejury.scoring._text._sieve import Sieved

Date = tuple[int | None, int, int | None]
"""Year, month and day."""

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = r"""(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?
    |sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])"""
_DAY = r"(?:3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?(?!\w|[:.]\d)"
_YEAR = r"(?:1[5-9]|2[01])\d\d(?!\d)"
_HALF = r"[ap](?:\.m\.|m\b)"

DATE = rf"""
    {_YEAR}[-/.]\d\d?[-/.]\d\d?(?!\d)
  | \d\d?[-/.]\d\d?[-/.]{_YEAR} | \d\d?/\d\d?/\d\d(?!\d)
  | {_MONTH}\.?\s(?:the\s)?{_DAY}(?:,?\s{_YEAR})?
  | {_DAY}[\s-](?:of\s)?(?!(?-i:may)\s[a-z]){_MONTH}(?:\.?,?[\s-]{_YEAR})?
  | {_MONTH},?\s{_YEAR}
"""
TIME = rf"""
    (?:2[0-4]|[01]?\d):[0-5]\d(?::[0-5]\d(?:\.\d{{1,9}})?(?:[+-]\d\d:\d\d)?)?(?!\d)(?:z\b|\s?{_HALF})?
  | (?:1[0-2]|0?[1-9])(?:\.[0-5]\d)?\s?{_HALF} | noon\b | midnight\b
  | (?:2[0-4]|[01]?\d):0(?![\d:.]\d|\d)
"""
_RELATIVE_DATE = Sieved(
    r"""\b(?:today|tonight|tomorrow|yesterday|(?:mon|tues|wednes|thurs|fri|satur|sun)day
      |(?:next|last|following|previous|this)\ (?:day|week|month|year)
      |(?:day|week|month)s?\ (?:after|before|later|earlier|ago|from))\b""",
    re.IGNORECASE | re.VERBOSE,
)
TIME_ZONE = Sieved(
    r"""\b(?:(?:[PMCE]|A[ECW]|NZ|[BIJKH])[SD]T|[CEW]ES?T|[PMCE]T|UTC|GMT|Eastern|Central|Pacific
        |(?:your|local)\ time)\b|(?<=:\d\d)Z\b""",
    re.VERBOSE,
)
_TIMESTAMP = re.compile(r"[12]\d{9}(?:\d{3}){0,3}(?:\.\d+)?")


@per_text
def names_a_relative_date(text: str) -> bool:
    if _RELATIVE_DATE.search(text) or phrase("relative").search(text):
        return True
    return any(word in WEEKDAYS for word in re.findall(r"[\w-]+", text.lower()))


def read_date(text: str) -> list[Date]:
    """Each date that the text can mean: 03/04/2024 has two readings."""
    numbers = [int(digits) for digits in re.findall(r"\d+", text)]
    named = re.search("|".join(_MONTHS), text.casefold())
    if named:
        year = next((each for each in numbers if each > 31), None)
        day = next((each for each in numbers if each <= 31), None)
        return [(year, _MONTHS.index(named[0]) + 1, day)]
    if len(numbers) != 3:
        return []
    first, second, last = numbers
    if first > 99:
        return [(first, second, last)]
    year = last if last > 99 else 2000 + last
    return [(year, first, second), (year, second, first)]


def read_time(text: str) -> list[int]:
    """The minutes after midnight that the text can mean, the likeliest first."""
    text = text.lower()
    numbers = [int(digits) for digits in re.findall(r"\d+", text)]
    if not numbers:
        return [720 if text == "noon" else 0]
    hour, minute = [*numbers, 0][:2]
    if "m" in text:
        return [(hour % 12 + (12 if "p" in text else 0)) * 60 + minute]
    minutes = hour % 24 * 60 + minute
    may_be_afternoon = hour < 12 and len(numbers) == 2 and not text.startswith("0")
    return [minutes, minutes + 720] if may_be_afternoon else [minutes]


def spell_timestamp(number: str) -> str | None:
    """The UTC date and time that a count of seconds or milliseconds since 1970 stands for."""
    if not _TIMESTAMP.fullmatch(number):
        return None
    return f"{datetime.fromtimestamp(int(number[:10]), UTC):%Y-%m-%d %H:%M:%S}"
