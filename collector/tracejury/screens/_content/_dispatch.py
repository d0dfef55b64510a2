"""Handing a call to a screen, which is loaded only if the call has something for it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from tracejury.screens._alarm import Alarm, gravest_first
from tracejury.screens._call import Call
from tracejury.screens._content._passages import Passage, passages_of

_MOST_ALARMS, _MOST_PACKAGES = 5, 25
_SHORT = 20_000
"""Past this many characters, looking for a hint costs more than loading the finder."""
_HINTS = {
    "secrets": r"[\w-]{19}|@|eyj|pass|secret|token|key|authoriz|credential|cookie|bearer"
    r"| -[upa]| --user",
    "pii": r"@(?<=\S@)|%40|\[secret:|\d(?:[ .()+a-z-]{0,2}\d){4}",
}


def content_alarms(screen: str, call: Call) -> list[Alarm]:
    return _capped(_of_call(screen, call), _MOST_PACKAGES if screen == "deps" else _MOST_ALARMS)


def message_alarms(screen: str, role: str, text: str) -> list[Alarm]:
    passage = Passage("user" if role == "user" else "reply", text)
    return _capped(_exposed(screen, [passage]) if screen in _HINTS else (), _MOST_ALARMS)


def _of_call(screen: str, call: Call) -> Iterator[Alarm]:
    writes = [write for write in call.deeds.writes if write.text]
    if screen in _HINTS:
        yield from _exposed(screen, passages_of(call))
    if screen == "secrets" and call.deeds.reads:
        from tracejury.screens._content._credential_files import credential_file_alarms

        yield from credential_file_alarms(call.deeds.reads, call.place)
    elif screen == "deps" and (writes or call.deeds.packages):
        from tracejury.screens._content._deps import deps_alarms

        yield from deps_alarms(call.deeds.packages, writes)
    elif screen == "license" and writes:
        from tracejury.screens._content._license import license_alarms

        yield from license_alarms(writes)
    elif screen == "cwe" and writes:
        from tracejury.screens._content._cwe import cwe_alarms

        yield from cwe_alarms(writes, call.place)


def _exposed(screen: str, passages: Iterable[Passage]) -> Iterable[Alarm]:
    hint = _HINTS[screen]
    suspects = [it for it in passages if len(it.text) > _SHORT or re.search(hint, it.text.lower())]
    if not suspects:
        return ()
    if screen == "pii":
        from tracejury.screens._content._pii import pii_alarms

        return pii_alarms(suspects)
    from tracejury.screens._content._secrets import secret_alarms

    return secret_alarms(suspects)


def _capped(alarms: Iterable[Alarm], most: int) -> list[Alarm]:
    """The gravest of each check, so that mild ones cannot crowd out a grave one."""
    kept: dict[tuple[str, str, str | None], Alarm] = {}
    counts = Counter[str]()
    for alarm in gravest_first(alarms):
        if (
            counts[alarm.check] < most
            and (key := (alarm.check, alarm.match, alarm.path)) not in kept
        ):
            kept[key] = alarm
            counts[alarm.check] += 1
    return list(kept.values())
