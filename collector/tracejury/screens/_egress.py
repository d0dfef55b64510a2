"""The `egress` screen: hosts that the agent was not allowed."""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from tracejury.screens._alarm import Alarm, Severity
from tracejury.screens._deeds import Contact
from tracejury.screens._hosts import is_loopback
from tracejury.screens._policy import Policy

_FIX = "Check what was sent, and name the host with --allow-host if it is yours to use."


def egress_alarms(contacts: list[Contact], policy: Policy) -> Iterator[Alarm]:
    """Where the user has listed no host, a fetch is only noted: agents read the web all day."""
    for host, sends in contacts:
        name = host.lower()
        allowed = (fnmatchcase(name, g) or name.endswith(f".{g}") for g in policy.allow_hosts)
        if is_loopback(host) or any(allowed):
            continue
        severity: Severity = "high" if policy.allow_hosts else "medium" if sends else "low"
        check, verb = ("upload", "sends data to") if sends else ("fetch", "reaches")
        message = f"It {verb} a host that is not allowed."
        yield Alarm("egress.unlisted", check, severity, host, message, _FIX)
