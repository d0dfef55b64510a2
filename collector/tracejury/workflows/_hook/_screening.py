"""What the screens have against a call, in words for the agent."""

from typing import Any

from tracejury.screens._alarm import Alarm, is_at_least
from tracejury.screens._call import Call
from tracejury.screens._place import Place
from tracejury.screens._policy import Policy
from tracejury.screens._screen import screen
from tracejury.screens._tools import action_of, deeds_of
from tracejury.workflows._hook._options import HookError, Options
from tracejury.workflows._hook._payload import Payload
from tracejury.workflows._hook._places import place_of, project_roots

_MOST_SHOWN = 5


def objections(
    tool: str, arguments: dict[str, Any], payload: Payload, options: Options
) -> list[str]:
    """A line for each of the gravest."""
    if action_of(tool) == "exec" and not isinstance(arguments.get("command", ""), str | list):
        raise HookError("the command is not text")
    policy, place = options.policy(), place_of(payload, options.workspace)
    deeds = deeds_of(tool, arguments, place)
    found = screen(Call(tool, arguments, "", place, deeds), policy)
    held = [(alarm, policy) for alarm in found if is_at_least(alarm.severity, options.refuse_on)]
    if deeds.writes:
        from tracejury.workflows._hook._guard import guard_alarms

        guarding = guard_alarms(deeds, options, project_roots(payload, place))
        unwaivable = Policy()
        held[:0] = [(it._replace(match=place.shown(it.match)), unwaivable) for it in guarding]
    lines: list[str] = []
    for alarm, waiving in held:
        if len(lines) < _MOST_SHOWN and (line := _line(alarm, place, waiving)):
            lines.append(line)
    return lines


def _line(alarm: Alarm, place: Place, policy: Policy) -> str | None:
    """None if it is waived. The alarm's fix is for the user, and may say how to get round it."""
    from tracejury.redaction._masking import mask_secrets
    from tracejury.screens._waivers import shown, waiving_reason

    finding = shown(alarm, place)
    if waiving_reason(finding, policy) is not None:
        return None
    where = f" (in {finding.path[-200:]})" if finding.path else ""
    names = f"{finding.rule} ({finding.check}, {alarm.severity}, id {finding.id})"
    return " ".join(
        f"- {names}: {mask_secrets(alarm.message)} Match: {finding.match}{where}".split()
    )
