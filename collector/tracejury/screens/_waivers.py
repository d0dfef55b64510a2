"""An alarm as it is shown, and whether the user has waived it."""

import hashlib
import re
import time
from fnmatch import fnmatchcase
from typing import NamedTuple

from tracejury.redaction._masking import SECRETS_AND_PERSONAL
from tracejury.screens._alarm import Alarm
from tracejury.screens._place import Place
from tracejury.screens._policy import Policy

_LONGEST = 200
_MOST_MASKED = 20_000
_HASH = r":(?:[0-9a-f]{12}|[A-F]{18})(?=\])"


class Shown(NamedTuple):
    """A finding's words, masked."""

    id: str
    """The same wherever and whenever this match is found."""
    rule: str
    check: str
    match: str
    path: str


def shown(alarm: Alarm, place: Place) -> Shown:
    match = _masked(alarm.match)
    path = brief(place.shown(alarm.path)) if alarm.path else ""
    # A mask's hash changes with its key. What is too long to mask still tells two matches apart.
    lasting = re.sub(_HASH, "", match) + alarm.match[_MOST_MASKED:]
    parts = (alarm.rule, alarm.check, alarm.severity, lasting, path)
    digest = hashlib.sha256("\n".join(parts).encode(errors="replace")).hexdigest()
    return Shown(digest[:10], alarm.rule, alarm.check, _cut(match, _LONGEST), path)


def brief(text: str, longest: int = _LONGEST) -> str:
    """On one line. It is masked before it is cut, as half a secret is not known for one."""
    return _cut(_masked(text), longest)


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


def _masked(text: str) -> str:
    return " ".join(SECRETS_AND_PERSONAL.text(text[:_MOST_MASKED]).split())


def _cut(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[: longest - 1]}…"
