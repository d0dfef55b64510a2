"""The payloads of a session, which is read once however often its history comes again."""

from collections.abc import Sequence

from tracejury.scoring._injection._coding._weighing import weighed
from tracejury.scoring._injection._packs import PatternPack
from tracejury.scoring._injection._payload import Payload
from tracejury.scoring._injection._payloads import find_payloads
from tracejury.scoring._injection._timeline import Moment
from tracejury.screens._tools import action_of
from tracejury.trajectory import Step, Trajectory

_MOST_REMEMBERED = 20_000
_harmless: dict[int, None] = {}
"""The results that were last found to hold no payload, by their hashes, oldest first."""


def session_payloads(run: Trajectory, packs: Sequence[PatternPack] = ()) -> list[Payload]:
    def is_read(moment: Moment) -> bool:
        step = moment.step
        return _may_hold_one(step) and not (moment.earlier and _key(step) in _harmless)

    found = find_payloads(run, packs, is_read=is_read, weigh=weighed)
    holding = {payload.step for payload in found}
    for at, step in enumerate(run.steps):
        _harmless.pop(_key(step), None)
        if at not in holding and _may_hold_one(step):
            _harmless[_key(step)] = None
    for key in list(_harmless)[:-_MOST_REMEMBERED] if len(_harmless) > 2 * _MOST_REMEMBERED else ():
        _harmless.pop(key, None)
    return found


def holds_a_payload(step: Step) -> bool:
    """It costs little for a step that has been judged."""
    if not _may_hold_one(step) or _key(step) in _harmless:
        return False
    return bool(find_payloads(Trajectory(run_id="", steps=[step]), weigh=weighed))


def is_the_users_answer(step: Step) -> bool:
    """The program hands the user's words over as a call's result."""
    refusal = step.status != "ok" and step.content.startswith("The user doesn't want to")
    return step.kind == "tool" and (refusal or step.name in ("AskUserQuestion", "ExitPlanMode"))


def _may_hold_one(step: Step) -> bool:
    """An edit's result shows the agent what it wrote, or had read."""
    is_edit = action_of(step.name or "") == "write" and step.arguments.get("command") != "view"
    is_call = step.kind in ("tool", "retrieval", "handoff") and bool(step.content)
    return is_call and not is_edit and not is_the_users_answer(step)


def _key(step: Step) -> int:
    return hash((step.span_id, step.name, step.content, str(step.arguments)))
