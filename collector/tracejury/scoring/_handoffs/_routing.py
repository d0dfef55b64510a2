"""Handoffs that fail, reach nobody, or go round in circles."""

from collections.abc import Iterator, Sequence

from tracejury.scoring._handoffs._legs import Leg
from tracejury.scoring._tool_use._call import read_call
from tracejury.scoring._tool_use._faults import Fault, opening
from tracejury.semconv._content import Severity
from tracejury.semconv._transfers import agent_key
from tracejury.trajectory import Step, Trajectory

_REVISIONS = 3
"""So many rounds, each with a new brief, may be a draft and its reviews."""
_WORK = 200
"""A message of this many characters is taken for work done, such as a draft or a review."""


def unreceived(legs: Sequence[Leg], run: Trajectory) -> Iterator[Fault]:
    last_reply = max((at for at, step in enumerate(run.steps) if step.is_reply), default=-1)
    worked = {leg.index for leg in legs if read_call(leg.index, leg.step).ending == "succeeded"}
    last_worked = max(worked, default=-1)
    for leg in legs:
        is_received = any(step.agent for _, step in leg.work)
        is_stranded = last_reply < leg.index
        severity: Severity = "high" if is_stranded else "medium"
        if is_received or last_worked > leg.index or not run.complete:
            continue
        if leg.index not in worked:
            message = f"The handoff to {leg.receiver} failed, and no other took its place."
            fix = "Check that the receiver exists and is up, and give the sender a fallback."
            yield leg.fault("failed", severity, message, fix, opening(run.steps, leg.index))
        elif not leg.handoff.target or (is_stranded and not _ends_there(leg)):
            message = f"Nothing shows that {leg.receiver} took up the handoff."
            fix = "Name the receiver and run it after the transfer, in the same trace."
            yield leg.fault("unreceived", severity, message, fix)


def _ends_there(leg: Leg) -> bool:
    """A person takes over outside the trace, and so may an agent whose transfer was confirmed."""
    return leg.is_to_a_person or bool(leg.step.result or leg.work)


def ping_pong(legs: Sequence[Leg], steps: Sequence[Step]) -> Iterator[Fault]:
    """Work that comes back to an agent, and is passed on the same way with nothing done."""
    by_index = {leg.index: leg for leg in legs}
    sources: set[str] = set()
    passes: dict[tuple[str, str], set[str]] = {}
    returns = stalls = 0
    for index, step in enumerate(steps):
        if leg := by_index.get(index):
            source, target = (agent_key(n or "") for n in (leg.handoff.source, leg.handoff.target))
            returns += target in sources or (not source and any(t != target for _, t in passes))
            briefs = passes.setdefault((source, target), set())
            if returns and (leg.brief in briefs or len(briefs) >= _REVISIONS):
                stalls += 1
                message = f"The work went back to {leg.receiver} with nothing done in between."
                fix = (
                    "Say which agent owns this kind of request, and set the budget's handoff_depth."
                )
                yield leg.fault("ping_pong", "high" if stalls > 1 else "medium", message, fix)
            briefs.add(leg.brief)
            sources.add(source)
        elif _is_progress(index, step):
            sources, passes, returns, stalls = set(), {}, 0, 0


def _is_progress(index: int, step: Step) -> bool:
    if step.kind in ("tool", "retrieval"):
        return read_call(index, step).ending == "succeeded"
    is_work = step.role == "assistant" and len(step.content) >= _WORK
    return is_work or (step.role == "user" and not step.internal)
