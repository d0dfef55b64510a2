"""Whether a later call made up for one that failed."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice
from typing import Any

from tracejury.scoring._tool_use._call import Call
from tracejury.semconv._effects import leading_verb, name_words, own_name
from tracejury.trajectory import Step

_MOST_CALLS_AHEAD = 25
_MOST_VALUES = 24
_VAGUE_WORDS = frozenset(
    "all and by data detail for from id info information of the to tool".split()  # noqa: SIM905
)
_WORD = re.compile(r"\w+")


@dataclass(frozen=True, slots=True)
class _Job:
    """What a call set out to do."""

    call: Call
    verb: str | None
    nouns: frozenset[str]
    values: frozenset[frozenset[str]]
    """The words of each argument."""
    words: frozenset[str]
    target: str
    """The first argument, which is most often what the call is about."""


class Mending:
    def __init__(self, calls: Sequence[Call], steps: Sequence[Step]) -> None:
        self._steps = steps
        self._successes = [_job(call) for call in calls if call.ending == "succeeded"]
        self._of_tool: dict[str, list[_Job]] = defaultdict(list)
        for job in self._successes:
            self._of_tool[job.call.name].append(job)
        self._last_on = {(job.call.name, job.target): job.call.index for job in self._successes}
        self._rounds = list(accumulate(int(step.kind == "model") for step in steps))
        self._requests = [index for index, step in enumerate(steps) if step.role == "user"]
        self._request_words: dict[int, frozenset[str]] = {}

    def made_up_for(self, call: Call) -> bool:
        failed = _job(call)
        if self._last_on.get((call.name, failed.target), -1) > call.index:
            return True
        retries = self._after(call, self._of_tool.get(call.name, []))
        if any(not self._are_two_errands(failed, retry) for retry in retries):
            return True
        others = (job for job in self._after(call, self._successes) if job.call.name != call.name)
        return any(_stands_in(failed, other) for other in others)

    def _after(self, call: Call, jobs: list[_Job]) -> Iterator[_Job]:
        """The next successes, but for those asked for in one reply with the call, unaware of it."""
        start = bisect_right(jobs, call.index, key=lambda job: job.call.index)
        if turn := self._rounds[call.index]:
            later = bisect_right(jobs, turn, key=lambda job: self._rounds[job.call.index])
            ran_code = self._steps[call.index].span_id and self._rounds[-1] == turn
            start = start if ran_code else later
        return iter(jobs[start : start + _MOST_CALLS_AHEAD])

    def _are_two_errands(self, failed: _Job, later: _Job) -> bool:
        """Refunding order B is no second try at order A, if the user named both at once."""
        if not (failed.call.step.changes_state and self._requests):
            return False
        place = self._requests[max(0, bisect_right(self._requests, failed.call.index) - 1)]
        if place not in self._request_words:
            self._request_words[place] = _words(self._steps[place].content)
        one, other = _words(failed.target), _words(later.target)
        return bool(one - other and other - one) and one | other <= self._request_words[place]


def _stands_in(failed: _Job, other: _Job) -> bool:
    """Whether another tool did the same job. Of a change, more is asked than of a read."""
    shared = sum(value <= other.words for value in failed.values)
    # "Refund" is the verb of one name, and the thing in another.
    alike = bool(failed.nouns & {*other.nouns, other.verb}) or failed.verb in other.nouns
    changed, changes = failed.call.step.changes_state, other.call.step.changes_state
    if failed.call.ending == "no such tool":
        same_effect = None in (changed, changes) or changed == changes
        return same_effect and (alike or shared > 0 or failed.verb == other.verb)
    if not changed:
        return changes is not True and other.verb != "think" and (alike or shared > 0)
    if changes is False:
        return False
    if alike or failed.verb == other.verb:
        return 2 * shared >= len(failed.values)
    return shared == len(failed.values) > 1


def _job(call: Call) -> _Job:
    verb = leading_verb(call.name)
    words = {word.removesuffix("s") for word in name_words(own_name(call.name)) if word != verb}
    values = list(islice(_values(call.step.arguments), _MOST_VALUES))
    target = values[0] if values else ""
    worded = frozenset(filter(None, map(_words, values)))
    nouns = frozenset(words - _VAGUE_WORDS)
    return _Job(call, verb, nouns, worded, frozenset().union(*worded), target)


def _values(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _values(each)
    elif value not in (None, "") and not isinstance(value, bool):
        yield str(value)[:200].casefold()


def _words(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text.casefold()))
