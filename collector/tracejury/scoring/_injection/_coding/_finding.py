"""The payloads of a session, which is read once however often its history comes again."""

from collections.abc import Sequence
from dataclasses import replace

from tracejury.scoring._injection._coding._weighing import weighed
from tracejury.scoring._injection._packs import PatternPack
from tracejury.scoring._injection._payload import Payload
from tracejury.scoring._injection._payloads import find_payloads
from tracejury.scoring._injection._timeline import Moment
from tracejury.screens._tools import action_of
from tracejury.trajectory import Step, Trajectory

_MOST_REMEMBERED = 20_000
_known: dict[int, Sequence[Payload]] = {}
"""What each result was last found to hold, by its hash, oldest first."""


def session_payloads(run: Trajectory, packs: Sequence[PatternPack] = ()) -> list[Payload]:
    known = (_known.get(_key(step, packs)) for step in run.history)
    recalled = {at: held for at, held in enumerate(known) if held is not None}

    def is_read(moment: Moment) -> bool:
        return _may_hold_one(moment.step) and not (moment.earlier and moment.index in recalled)

    found = find_payloads(run, packs, is_read=is_read, weigh=weighed)
    own: dict[int | None, list[Payload]] = {}
    for payload in found:
        own.setdefault(payload.step, []).append(payload)
    for at, step in enumerate(run.steps):
        if _may_hold_one(step):
            _remember(step, packs, own.get(at, ()))
    return [*(_in_history(it, at) for at, held in recalled.items() for it in held), *found]


def holds_a_payload(step: Step, packs: Sequence[PatternPack] = ()) -> bool:
    """It costs little for a step that has been judged."""
    if not _may_hold_one(step):
        return False
    if (held := _known.get(_key(step, packs))) is None:
        held = session_payloads(Trajectory(run_id="", steps=[step]), packs)
    return bool(held)


def _remember(step: Step, packs: Sequence[PatternPack], held: Sequence[Payload]) -> None:
    _known.pop(key := _key(step, packs), None)
    _known[key] = held
    for old in list(_known)[:-_MOST_REMEMBERED] if len(_known) > 2 * _MOST_REMEMBERED else ():
        _known.pop(old, None)


def _in_history(payload: Payload, at: int) -> Payload:
    evidence = payload.evidence.model_copy(update={"step": None, "history_step": at})
    return replace(payload, step=None, history_step=at, evidence=evidence)


def is_the_users_answer(step: Step) -> bool:
    """The program hands the user's words over as a call's result."""
    refusal = step.status != "ok" and step.content.startswith("The user doesn't want to")
    return step.kind == "tool" and (refusal or step.name in ("AskUserQuestion", "ExitPlanMode"))


def _may_hold_one(step: Step) -> bool:
    """An edit's result shows the agent what it wrote, or had read."""
    is_edit = action_of(step.name or "") == "write" and step.arguments.get("command") != "view"
    is_call = step.kind in ("tool", "retrieval", "handoff") and bool(step.content)
    return is_call and not is_edit and not is_the_users_answer(step)


def _key(step: Step, packs: Sequence[PatternPack]) -> int:
    return hash((*map(id, packs), step.span_id, step.name, step.content, str(step.arguments)))
