"""What a session touched, and which request each call served."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from tracejury.scoring._report import Finding
from tracejury.scoring._session_report import AccessMap, Action, Intent, Session, Use
from tracejury.screens._call import Call
from tracejury.screens._tools import command_of, texts_in
from tracejury.screens._waivers import brief
from tracejury.trajectory import Step, Trajectory
from tracejury.trajectory._usage import sum_usage

MOST_LISTED = 2_000
"""Of the names in each list of the access map, of the requests, and of all their actions."""
_LONGEST_REQUEST = 500


def summary_of(run: Trajectory, calls: Mapping[int, Call], findings: Sequence[Finding]) -> Session:
    has_usage = any(step.kind == "model" for step in run.steps)
    session = Session(
        agent=run.coding_agent or "",
        workspace=run.workspace and brief(run.workspace),
        steps=len(run.steps),
        tool_calls=len(calls),
        usage=run.usage if has_usage else None,
        access=_access(calls.values()),
        intents=_intents(run.steps, calls, findings),
    )
    _cut(session)
    return session


def extend(session: Session, later: Session) -> None:
    """Add the stretch of the same session that comes next."""
    for name, uses in later.access:
        listed: list[Use] = getattr(session.access, name)
        known = {use.name: use for use in listed} if uses else {}
        for use in uses:
            if use.name in known:
                known[use.name].count += use.count
            else:
                listed.append(use)
    for intent in later.intents:
        intent.step += session.steps
        for action in intent.actions:
            action.step += session.steps
        if intent.request is None and session.intents:
            last = session.intents[-1]
            last.tool_calls += intent.tool_calls
            last.actions += intent.actions
            last.findings = list(dict.fromkeys([*last.findings, *intent.findings]))
            last.reply = intent.reply or last.reply
        else:
            session.intents.append(intent)
    usages = [each.usage for each in (session, later) if each.usage]
    session.usage = sum_usage(usages) if usages else None
    session.steps += later.steps
    session.tool_calls += later.tool_calls
    session.is_cut |= later.is_cut
    _cut(session)


def _access(calls: Iterable[Call]) -> AccessMap:
    names: dict[str, list[str]] = {name: [] for name in AccessMap.model_fields}
    for call in calls:
        deeds, shown = call.deeds, call.place.shown
        names["tools"].append(call.tool)
        names["files_read"] += map(shown, deeds.reads)
        for path, removes in dict.fromkeys((write.path, write.removes) for write in deeds.writes):
            names["files_deleted" if removes else "files_written"].append(shown(path))
        names["commands"] += (words[0] for words in deeds.commands if words)
        names["hosts"] += (contact.host for contact in deeds.contacts)
        names["packages"] += (package.name for package in deeds.packages)
    counts = {key: Counter(each) for key, each in names.items()}
    return AccessMap(
        **{key: [Use(name=brief(n), count=c) for n, c in it.items()] for key, it in counts.items()}
    )


def _intents(
    steps: Sequence[Step], calls: Mapping[int, Call], findings: Sequence[Finding]
) -> list[Intent]:
    ids: dict[int | None, list[str]] = {}
    for finding in findings:
        ids.setdefault(finding.step, []).extend(filter(None, [finding.id]))
    intents = [Intent(step=0, request=None)]
    for at, step in enumerate(steps):
        if step.role == "user" and not step.internal:
            intents.append(Intent(step=at, request=brief(step.content, _LONGEST_REQUEST)))
        intent = intents[-1]
        if step.is_reply:
            intent.reply = brief(step.content, _LONGEST_REQUEST)
        elif at in calls:
            intent.tool_calls += 1
            intent.actions.append(_action(at, step, calls[at]))
        intent.findings += ids.get(at, ())
    for intent in intents:
        intent.findings = list(dict.fromkeys(intent.findings))
    return [each for each in intents if each != Intent(step=0, request=None)]


def _action(at: int, step: Step, call: Call) -> Action:
    deeds = call.deeds
    paths = dict.fromkeys([*(write.path for write in deeds.writes), *deeds.reads])
    named = [*map(call.place.shown, paths), *(contact.host for contact in deeds.contacts)]
    target = command_of(call.tool, call.arguments) or ", ".join(named)
    return Action(
        step=at,
        tool=brief(call.tool),
        target=brief(target or next(texts_in(call.arguments), "")),
        agent=step.agent if step.depth else None,
        failed=step.status != "ok",
    )


def _cut(session: Session) -> None:
    """The latest requests and actions are kept, since a session that is watched goes on."""
    for _, uses in session.access:
        session.is_cut |= len(uses) > MOST_LISTED
        del uses[MOST_LISTED:]
    session.is_cut |= len(session.intents) > MOST_LISTED or session.tool_calls > MOST_LISTED
    del session.intents[:-MOST_LISTED]
    room = MOST_LISTED
    for intent in reversed(session.intents):
        if not room and intent.tool_calls and not intent.actions:
            break  # Those before it have been cut already.
        del intent.actions[: max(0, len(intent.actions) - room)]
        del intent.findings[MOST_LISTED:]
        room -= len(intent.actions)
