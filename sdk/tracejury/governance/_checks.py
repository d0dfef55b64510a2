"""Refusing settings that make no sense, by name."""

from collections.abc import Collection

_LARGEST = 1e100


def check_amount(name: str, value: object, *, whole: bool = False, least: int = 0) -> None:
    wanted = "a whole number" if whole else "a finite number"
    message = f"{name} must be {wanted}, {least or 'zero'} or more, not {value!r}"
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise TypeError(message)
    if not least <= value <= _LARGEST or (whole and value != int(value)):
        raise ValueError(message)


def check_share(name: str, value: object) -> None:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= 1:
        raise ValueError(f"{name} must be a number from 0 to 1, not {value!r}")


def check_flag(name: str, value: object) -> None:
    if not isinstance(value, bool):
        raise TypeError(f"{name} must be true or false, not {value!r}")


def chosen(name: str, value: object, choices: Collection[str]) -> str:
    """The choice that `value` spells, in any letter case and with dashes for underscores."""
    spelt = str(value).strip().lower().replace("-", "_")
    if spelt in choices:
        return spelt
    from difflib import get_close_matches

    close = get_close_matches(spelt, choices, n=1)
    advice = f"did you mean {close[0]}?" if close else f"the choices are {', '.join(choices)}"
    raise ValueError(f"{name} {value!r} is unknown; {advice}")
