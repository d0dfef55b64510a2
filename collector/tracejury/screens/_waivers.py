"""An alarm as it is shown, and whether the user has waived it."""

import hashlib
import re
import time
from fnmatch import fnmatchcase
from typing import NamedTuple

from tracejury.redaction._masking import Masking
from tracejury.screens._alarm import Alarm
from tracejury.screens._place import Place
from tracejury.screens._policy import Policy

_LONGEST_MATCH = 200
_MOST_MASKED = 20_000
_HASH = r"(?<=\[secret:)(\w+):\w+\]"
_MASKING = Masking(personal=True)


class Shown(NamedTuple):
    """A finding's words, masked."""

    id: str
    """The same wherever and whenever this match is found."""
    rule: str
    check: str
    match: str
    path: str


def shown(alarm: Alarm, place: Place) -> Shown:
    """Masked before it is cut, as half a secret is not known for one."""
    match = " ".join(_MASKING.text(alarm.match[:_MOST_MASKED]).split())
    path = _MASKING.text(place.shown(alarm.path)) if alarm.path else ""
    return with_id(alarm.rule, alarm.check, match, path)


def with_id(rule: str, check: str, match: str, path: str = "") -> Shown:
    # A mask's hash changes with its key.
    lasting = re.sub(_HASH, r"\1]", "\n".join((rule, check, match, path)))
    digest = hashlib.sha256(lasting.encode(errors="replace")).hexdigest()
    cut = match if len(match) <= _LONGEST_MATCH else f"{match[: _LONGEST_MATCH - 1]}…"
    return Shown(digest[:10], rule, check, cut, path)


def waiving_reason(finding: Shown, policy: Policy) -> str | None:
    names = (finding.id, finding.rule, finding.check.lower())
    for waiver in policy.waivers:
        if (
            any(fnmatchcase(name, waiver.rule.lower()) for name in names)
            and (finding.match == waiver.match or fnmatchcase(finding.match, waiver.match))
            and fnmatchcase(finding.path, waiver.path)
            and (waiver.expires is None or time.strftime("%Y-%m-%d") <= waiver.expires)
        ):
            return waiver.reason
    return None
