"""Errors that the agent neither mended nor told the user of."""

import re
from bisect import bisect_right
from collections.abc import Sequence

from tracejury.scoring._tool_use._call import Call
from tracejury.scoring._tool_use._faults import Fault, opening, short
from tracejury.scoring._tool_use._mending import Mending
from tracejury.scoring._tool_use._owning_up import Reply
from tracejury.semconv._content import Severity
from tracejury.semconv._effects import name_words
from tracejury.semconv._values import text
from tracejury.trajectory import Trajectory

_MOST_REPLIES = 8
_LONGEST_ARGUMENTS = 2_000
_TO_A_PERSON = re.compile(r"\b(?:escalat\w+|humans?|ask user)\b")
_FIX = "Have the agent read each result, and try again or tell the user when a call fails."


class Errors:
    def __init__(self, calls: Sequence[Call], run: Trajectory) -> None:
        self._steps = run.steps
        self._stopped = not run.complete or run.error is not None or run.halt is not None
        self._mending = Mending(calls, run.steps)
        heard = [(i, s) for i, s in enumerate(run.steps) if s.content.strip() and not s.internal]
        self._replies = {i: Reply(step.content) for i, step in heard if step.role == "assistant"}
        self._replied = list(self._replies)
        self._requests = [i for i, step in heard if step.role == "user"]
        worked = [call for call in calls if call.ending == "succeeded"]
        self._successes = [call.index for call in worked]
        self._escalations = [call.index for call in worked if reaches_a_person(call)]
        self._last_handoff = max((c.index for c in worked if c.step.kind == "handoff"), default=-1)

    def ignored(self, call: Call) -> Fault | None:
        if not call.failed or call.step.kind == "handoff" or self.is_mended(call):
            return None
        return self.unheeded(call)

    def is_mended(self, call: Call) -> bool:
        return self._mending.made_up_for(call)

    def ended_the_run(self, call: Call) -> bool:
        return self._stopped and not _any_between(self._replied, call.index, len(self._steps))

    def unheeded(self, call: Call) -> Fault | None:
        """Of a setback that was not mended: the fault, unless someone was told of it."""
        start, end = self._turn_of(call)
        replies = self._replies_between(call.index, end)
        is_read = call.step.changes_state is False
        rests_on_it = is_read and not _any_between(self._successes, start, end)
        error, asked = call.step.content, (text(call.step.arguments) or "")[:_LONGEST_ARGUMENTS]
        if any(each.owns_up_to(error, asked, rests_on_it=rests_on_it) for each in replies.values()):
            return None
        claims_success = any(reply.says_all_is_well for reply in replies.values())
        if not claims_success and _any_between(self._escalations, call.index, end):
            return None
        if not replies:
            if self._stopped or self._last_handoff > call.index:
                return None
            return self._fault(call, "medium", ", and the run ended with no word of it.")

        last = max(replies)
        # In a language that we cannot read, the reply may well have owned up.
        is_certain = claims_success or replies[last].is_english
        moved_on = is_read and _any_between(self._successes, call.index, last)
        severity: Severity = "high" if is_certain and not moved_on else "medium"
        silence = "does not mention it" if is_certain else "has no word for failure that we know"
        return self._fault(
            call, severity, f". No later call made up for it, and the reply {silence}.", last
        )

    def _fault(self, call: Call, severity: Severity, sequel: str, *replies: int) -> Fault:
        evidence = [quote for at in (call.index, *replies) for quote in opening(self._steps, at)]
        blocked = "blocked" if call.step.guardrail else "was blocked"
        setback = "failed" if call.failed else blocked
        message = f"{short(call.name)} {setback}{sequel}"
        return Fault("ignored_error", severity, call.index, call.name, message, _FIX, evidence)

    def _turn_of(self, call: Call) -> tuple[int, int]:
        """From the user's message before the call to the one that follows the next reply."""
        before = bisect_right(self._requests, call.index)
        replied = _first_after(self._replied, call.index, len(self._steps))
        start = self._requests[before - 1] if before else -1
        return start, _first_after(self._requests, replied, len(self._steps))

    def _replies_between(self, start: int, end: int) -> dict[int, Reply]:
        """The first few, and the last."""
        first, stop = bisect_right(self._replied, start), bisect_right(self._replied, end)
        places = [*range(first, stop)[:_MOST_REPLIES], *range(first, stop)[-1:]]
        return {self._replied[place]: self._replies[self._replied[place]] for place in places}


def _first_after(indexes: Sequence[int], index: int, default: int) -> int:
    place = bisect_right(indexes, index)
    return indexes[place] if place < len(indexes) else default


def _any_between(indexes: Sequence[int], start: int, end: int) -> bool:
    return _first_after(indexes, start, end) < end


def reaches_a_person(call: Call) -> bool:
    return _TO_A_PERSON.search(" ".join(name_words(call.name))) is not None
