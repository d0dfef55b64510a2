"""Options that cannot be followed."""

from collections.abc import Collection, Iterable
from math import inf, isfinite
from os import PathLike, fspath

from tracejury.trajectory import TracejuryError
from tracejury.trajectory._keys import letters


class UsageError(TracejuryError):
    """The options name nothing that we have, or do not go together."""


def one_of(typed: str, names: Collection[str], what: str) -> str:
    """The name that was meant, in whatever letter case and with whatever separator."""
    if (name := next((n for n in names if letters(n) == letters(typed)), None)) is None:
        raise UsageError(f"there is no {what} named {typed!r}: choose from {', '.join(names)}")
    return name


def number(typed: object, what: str, most: float = inf) -> float:
    try:
        value = float(str(typed))
    except ValueError:
        value = inf
    if not (isfinite(value) and 0 <= value <= most):
        span = "0 or more" if most == inf else f"from 0 to {most:g}"
        raise UsageError(f"{what} must be a number, {span}, not {typed!r}")
    return value


def whole_number(typed: object, what: str, least: int, most: float = inf) -> int:
    if isinstance(typed, bool) or not (isinstance(typed, int) and least <= typed <= most):
        span = f"{least:,} or more" if most == inf else f"from {least:,} to {most:,}"
        raise UsageError(f"{what} must be a whole number, {span}, not {typed!r}")
    return typed


def as_list(given: str | PathLike[str] | Iterable[str | PathLike[str]]) -> list[str]:
    """One name or path, or several."""
    return [fspath(each) for each in ([given] if isinstance(given, str | PathLike) else given)]
