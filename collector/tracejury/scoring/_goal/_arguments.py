"""Where a structured value differs from the one expected, spelling aside."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any, Literal

from tracejury.scoring._text._figures import Figure, figures, same
from tracejury.scoring._text._memo import per_text
from tracejury.scoring._text._values import plain
from tracejury.scoring._text._words import UNSPACED, word_set, words

_MASK = re.compile(r"\[secret:[\w.-]{1,64}:[\w-]{1,128}\]")
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,60})(?:\.\d{1,40})?")
_FREE_TEXT = word_set(
    """body comment content context description explanation instructions justification memo message
    note notes prompt q query question reason subject summary task text thought title"""
)
_SETS = word_set(
    """attendees bcc cc categories emails fields files guests ids items labels members names
    participants passengers people recipients reviewers tags to users"""
)
_VERSIONS = word_set("release version")
_PATH = re.compile(r"(?:~|\.{0,2})/\S+")
_MANY_WORDS = re.compile(rf"(?:\S{{1,40}} ){{9}}|[{UNSPACED}、，]{{24}}")
_CODE = re.compile(r"[{}=;|<>*]|\s--?\w|^(?i:select|insert|update|delete) .*\b(?:FROM|INTO|SET)\b")
_BESIDE_A_VALUE = re.compile(r"[\s,t-]*(?:at\s*)?")
_LONGEST_VALUE, _DEEPEST, _LONGEST_SEARCHED = 60, 40, 30


@dataclass(frozen=True, slots=True)
class Difference:
    path: str
    expected: Any
    actual: Any
    kind: Literal["value", "absent", "wording", "order"]
    """Free text in other words, or a list in another order, may yet mean the same."""


def differences(expected: Any, actual: Any, path: str = "") -> list[Difference]:
    """Keys that `expected` leaves out are not compared."""
    if (
        isinstance(expected, str)
        and isinstance(actual, str)
        and _only_look_alike(expected, actual, path)
    ):
        return [Difference(path, expected, actual, "value")]
    if fingerprint(expected) == fingerprint(actual) and not isinstance(expected, dict | list):
        return []
    if path.count(".") + path.count("[") > _DEEPEST:
        return [] if expected == actual else [Difference(path, expected, actual, "value")]
    if isinstance(expected, dict | list) or isinstance(actual, dict | list):
        expected, actual = parsed(expected), parsed(actual)
    if isinstance(expected, dict) and isinstance(actual, dict):
        return [*_of_objects(expected, actual, path)] or [*_of_columns(expected, actual, path)]
    if isinstance(expected, list) or isinstance(actual, list):
        return _of_lists(_as_list(expected), _as_list(actual), path)
    if not isinstance(expected, dict) and _means_the_same(_spelling(expected), _spelling(actual)):
        return []
    is_text = isinstance(expected, str) and isinstance(actual, str) and actual.strip()
    is_worded = is_text and _is_prose(expected, path)
    return [Difference(path, expected, actual, "wording" if is_worded else "value")]


def fingerprint(value: Any, depth: int = 0) -> Hashable:
    """Equal for values that are plainly the same."""
    if isinstance(value, dict) and depth < _DEEPEST:
        return frozenset((str(key), fingerprint(each, depth + 1)) for key, each in value.items())
    if isinstance(value, list) and depth < _DEEPEST:
        return tuple(fingerprint(each, depth + 1) for each in value)
    return _spelling(value)


def parsed(value: Any) -> Any:
    """A string of JSON, as what it holds."""
    try:
        return json.loads(value) if isinstance(value, str) and value.lstrip()[:1] in "[{" else value
    except (ValueError, RecursionError):
        return value


def _of_objects(
    expected: dict[str, Any], actual: dict[str, Any], path: str
) -> Iterator[Difference]:
    for key, value in expected.items():
        place = f"{path}.{key}" if path else str(key)
        if str(key) in actual:
            yield from differences(value, actual[str(key)], place)
        elif value not in (None, "", [], {}):
            yield Difference(place, value, None, "absent")


def _of_columns(
    expected: dict[str, Any], actual: dict[str, Any], path: str
) -> Iterator[Difference]:
    """Two lists of one length may belong together item by item, as old and new ids do."""
    keys = [key for key, value in expected.items() if isinstance(value, list) and value[1:]]
    if keys[1:] and len({len(expected[key]) for key in keys}) == 1:
        ours, theirs = (
            [[fingerprint(item) for item in _as_list(side.get(key))] for key in keys]
            for side in (expected, actual)
        )
        is_reordered = [*map(Counter, ours)] == [*map(Counter, theirs)]
        if is_reordered and Counter(zip(*ours, strict=True)) != Counter(zip(*theirs, strict=True)):
            key = next(key for key, a, b in zip(keys, ours, theirs, strict=True) if a != b)
            yield Difference(f"{path}.{key}".lstrip("."), expected[key], actual[key], "order")


def _of_lists(expected: list[Any], actual: list[Any], path: str) -> list[Difference]:
    if len(expected) != len(actual):
        return [Difference(path, expected, actual, "value")]
    pairs = enumerate(zip(expected, actual, strict=True))
    in_order = [each for at, pair in pairs for each in differences(*pair, f"{path}[{at}]")]
    if not (in_order and expected[1:] and _is_reordered(expected, actual, f"{path}[]")):
        return in_order
    # Places matter in a route or a command line, and not among ids, records or recipients.
    is_a_set = not _SETS.isdisjoint(words(path)[-1:]) or all(isinstance(e, dict) for e in expected)
    return [] if is_a_set else [Difference(path, expected, actual, "order")]


def _only_look_alike(expected: str, actual: str, path: str) -> bool:
    """Versions 1.1 and 1.10, paths in another letter case, and one hour in two time zones."""
    expected, actual = expected.strip(), actual.strip()
    if _PATH.fullmatch(expected) or not _VERSIONS.isdisjoint(words(path)[-1:]):
        return expected != actual and not _MASK.search(expected + actual)
    try:
        ours, theirs = map(datetime.fromisoformat, (expected, actual))
    except ValueError:
        return False
    return bool(ours.tzinfo and theirs.tzinfo) and ours != theirs


def _is_reordered(expected: list[Any], actual: list[Any], path: str) -> bool:
    if Counter(map(fingerprint, expected)) == Counter(map(fingerprint, actual)):
        return True
    if len(actual) > _LONGEST_SEARCHED or path.count("[") > 2:
        return False
    left = list(actual)
    for item in expected:
        at = next((at for at, each in enumerate(left) if not differences(item, each, path)), None)
        if at is None:
            return False
        del left[at]
    return True


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value in (None, "") else [value]


def _spelling(value: Any) -> str:
    if isinstance(value, float):
        return plain(Decimal(f"{value:.14g}"))
    text = "" if value is None else str(value)
    text = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    return plain(Decimal(text)) if _NUMBER.fullmatch(text) else text


def _means_the_same(expected: str, actual: str) -> bool:
    for masked, other in ((actual, expected), (expected, actual)):
        if len(parts := _MASK.split(masked)) > 1:
            return bool(other) and other.startswith(parts[0]) and other.endswith(parts[-1])
    ours, theirs = _only_values(expected), _only_values(actual)
    return bool(ours) and len(ours) == len(theirs) and all(map(same, ours, theirs))


@per_text
def _only_values(text: str) -> list[Figure]:
    """The number, date or time that is all of a text. Names and ids have one spelling."""
    if len(text) > _LONGEST_VALUE or re.fullmatch(r"0\d+", text):
        return []
    found = figures(text.upper())
    if found[1:] and not found[0].value.dates:
        return []
    for each in found:
        if each.value.kind in ("id", "email", "url") and "phone:" not in each.key:
            return []
        text = text.replace(each.value.text.lower(), "", 1)
    if found[1:] and found[1].value.minutes == (0,):
        found = found[:1]  # Midnight is how a timestamp spells a day.
    return found if _BESIDE_A_VALUE.fullmatch(text) else []


def _is_prose(text: str, path: str) -> bool:
    is_named_so = not _FREE_TEXT.isdisjoint(words(path)[-1:])
    return bool(is_named_so or _MANY_WORDS.match(text)) and not _CODE.search(text[:500])
