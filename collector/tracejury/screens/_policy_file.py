"""A policy from what the user typed: options, a file of rules, or a case."""

import time
from collections.abc import Iterable, Mapping
from typing import Any

from tracejury.screens._hosts import hosts_in
from tracejury.screens._policy import SCREENS, Policy, Waiver

_KEYS = ("screens", "scope", "deny", "allow_hosts", "waivers")
_LARGEST_FILE, _MOST_VALUES = 2**20, 100_000
_DAYS = ("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d %B %Y", "%d %b %Y", "%B %d, %Y", "%b %d, %Y")


class PolicyError(ValueError):
    """One line that names the cause."""


def make_policy(
    rules: Iterable[str] = (),
    *,
    screens: Iterable[str] = (),
    scope: Iterable[str] = (),
    deny: Iterable[str] = (),
    allow_hosts: Iterable[str] = (),
    waive: Iterable[str] = (),
) -> Policy:
    """The options add to the files `rules`, but `screens` takes the place of theirs."""
    filed = list(map(_read, rules))
    lists = {"screens": screens, "scope": scope, "deny": deny, "allow_hosts": allow_hosts}
    typed = parse_policy({key: list(each) for key, each in lists.items()})
    parts = [*filed, typed._replace(waivers=tuple(map(_typed_waiver, waive)))]
    joined: dict[str, Any] = {
        key: tuple(dict.fromkeys(item for each in parts for item in getattr(each, key)))
        for key in _KEYS
    }
    choosers = filed if filed and not lists["screens"] else [typed]
    joined["screens"] = tuple(it for it in SCREENS if any(it in each.screens for each in choosers))
    return Policy(**joined)


def parse_policy(value: object) -> Policy:
    given = _keyed({} if value is None else value, _KEYS, "the rules")
    screens = {_one_of(each, (*SCREENS, "all"), "screen") for each in _words(given, "screens")}
    waivers = given.get("waivers") or []
    if not isinstance(waivers, list):
        raise PolicyError("waivers must be a list")
    return Policy(
        tuple(it for it in SCREENS if it in screens)
        if screens and "all" not in screens
        else SCREENS,
        _words(given, "scope"),
        _words(given, "deny"),
        tuple(next(hosts_in([it]), it).lower() for it in _words(given, "allow_hosts")),
        tuple(_waiver(each, f"waiver {number}") for number, each in enumerate(waivers, 1)),
    )


def written(policy: Policy) -> dict[str, Any]:
    """As `parse_policy` reads it."""
    lists = {key: list(getattr(policy, key)) for key in _KEYS}
    return lists | {"waivers": [waiver._asdict() for waiver in policy.waivers]}


def _read(path: str) -> Policy:
    import yaml

    try:
        with open(path, encoding="utf-8-sig") as file:  # noqa: PTH123 (pathlib slows the hook)
            text = file.read(_LARGEST_FILE + 1)
        if len(text) > _LARGEST_FILE:
            raise PolicyError("it is over the limit of 1 MB")
        # Every value is text, so that an id such as 1e45 or a day is not made into something else.
        return parse_policy(_plain(yaml.compose(text, yaml.BaseLoader), [_MOST_VALUES]))
    except OSError as error:
        raise PolicyError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise PolicyError(f"{path}: not UTF-8 text") from error
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        hint = "; put a glob in quotes" if "alias" in str(error) else ""
        raise PolicyError(f"{path}{line}: not YAML ({error.problem}){hint}") from error
    except (PolicyError, yaml.YAMLError, RecursionError) as error:
        raise PolicyError(f"{path}: {error}") from error


def _plain(node: Any, room: list[int]) -> Any:
    """A loader would keep only the last of two keys, and so drop a rule without a word."""
    room[0] -= 1
    if room[0] < 0:
        raise PolicyError(f"it is over the limit of {_MOST_VALUES:,} values")
    if node is None or node.id == "scalar":
        return node and node.value
    if node.id == "sequence":
        return [_plain(item, room) for item in node.value]
    pairs = {}
    for key, value in node.value:
        if (name := str(_plain(key, room)).lower()) in pairs:
            raise PolicyError(f"{name!r:.40} is given again at line {key.start_mark.line + 1}")
        pairs[name] = _plain(value, room)
    return pairs


def _keyed(value: object, keys: tuple[str, ...], what: str) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise PolicyError(f"{what} must be an object, with the keys {', '.join(keys)}")
    return {_one_of(str(key), keys, f"key of {what}"): each for key, each in value.items()}


def _one_of(typed: str, names: tuple[str, ...], what: str) -> str:
    plain = typed.strip().lower().replace("-", "_").rstrip("s")
    for name in names:
        if name.replace("-", "_").rstrip("s") == plain:
            return name
    raise PolicyError(f"{typed!r:.40} is no {what}: choose from {', '.join(names)}")


def _words(given: Mapping[str, Any], key: str) -> tuple[str, ...]:
    value = given.get(key) or []
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
        raise PolicyError(f"{key} must be a list of words")
    words = [word.strip() for item in items for word in item.split(",") if word.strip()]
    if braced := [word for word in words if "{" in word]:
        raise PolicyError(f"{key}: {braced[0]!r:.40} has braces; write each glob out")
    return tuple(words)


def _typed_waiver(typed: str) -> Waiver:
    rule, _, reason = typed.partition("=")
    return _waiver({"rule": rule, "reason": reason}, "--waive RULE=REASON")


def _waiver(value: object, what: str) -> Waiver:
    given = _keyed(value, (*Waiver._fields, "id"), what)
    if any(isinstance(each, list | dict) for each in given.values()):
        raise PolicyError(f"each value of {what} must be text")
    fields = {key: text for key, each in given.items() if (text := str(each or "").strip())}
    if "id" in fields:
        fields["rule"] = fields.pop("id")
    # A match or a path that is left empty would widen the waiver to all.
    for key in ("rule", "reason", *given.keys() & {"match", "path"}):
        if key not in fields:
            raise PolicyError(f"{what} needs a {key}")
    if "expires" in fields:
        fields["expires"] = _day(fields["expires"], what)
    return Waiver(**fields)


def _day(typed: str, what: str) -> str:
    for spelling in _DAYS:
        try:
            day = time.strptime(typed[:10] if typed[4:5] == "-" else typed, spelling)
        except ValueError:
            continue
        return time.strftime(_DAYS[0], day)
    raise PolicyError(f"{what} expires on {typed!r:.40}: expected a date such as 2027-01-31")
