"""Running the screens that a policy asks for."""

from collections.abc import Iterable

from tracejury.screens._alarm import Alarm, gravest_first
from tracejury.screens._call import Call
from tracejury.screens._egress import egress_alarms
from tracejury.screens._policy import Policy
from tracejury.screens._scope import scope_alarms


def screen(call: Call, policy: Policy) -> list[Alarm]:
    """The gravest first, and each match of a check once."""
    alarms = [alarm for name in policy.screens for alarm in _alarms(name, call, policy)]
    distinct: dict[tuple[str | None, ...], Alarm] = {}
    for alarm in gravest_first(alarms):
        distinct.setdefault((alarm.rule, alarm.check, alarm.match, alarm.path), alarm)
    return list(distinct.values())


def _alarms(name: str, call: Call, policy: Policy) -> Iterable[Alarm]:
    if name == "dangerous-cmd":
        return call.deeds.dangers
    if name == "scope":
        return scope_alarms(call.deeds.writes, call.place, policy)
    if name == "egress":
        return egress_alarms(call.deeds.contacts, policy)
    from tracejury.screens._content import content_alarms

    return content_alarms(name, call)
