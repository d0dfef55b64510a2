"""The screens that read text."""

from collections.abc import Iterable

from tracejury.screens._alarm import Alarm
from tracejury.screens._call import Call


def content_alarms(screen: str, call: Call) -> Iterable[Alarm]:
    return ()


def message_alarms(screen: str, role: str, text: str) -> Iterable[Alarm]:
    return ()
