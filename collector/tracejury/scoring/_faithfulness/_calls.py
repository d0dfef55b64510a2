"""The calls made so far, and whether one of them stands behind a claimed action."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from tracejury.scoring._faithfulness._actions import Action
from tracejury.scoring._faithfulness._call import (
    Call,
    aimed_elsewhere,
    fit,
    is_general,
    may_have_done,
    runs_anything,
    tool_families,
    was_so_already,
)
from tracejury.scoring._faithfulness._reply import Reply, holds_a_text, is_done_in_the_reply
from tracejury.scoring._faithfulness._source import Place, Source
from tracejury.scoring._faithfulness._states import States
from tracejury.scoring._faithfulness._verbs import families
from tracejury.scoring._text._values import Value
from tracejury.scoring._text._words import FILE_NAME, terms
from tracejury.semconv._effects import changes_state

_KEPT = 32
_LONGEST_REPORT = 20_000
_WRITING = frozenset({"update", "create", "delete"})


@dataclass(frozen=True, slots=True)
class Backing:
    outcome: Literal["done", "reported", "unknown", "failed", "never", "no change"]
    """With "no change", the words may tell of something that needs no call."""
    place: Place | None = None
    call: Call | None = None


class Calls:
    def __init__(self, tools: Iterable[str]) -> None:
        """`tools` names those that the run was offered or used."""
        self.turn = 0
        named = set(tools)
        self.has_tools = bool(named)
        self._can_do = {term for name in named if changes_state(name) for term in terms(name)}
        self._request: set[str] = set()
        self._given_a_text = False
        self._in_this_turn: deque[Call] = deque(maxlen=_KEPT)
        self._asked: set[str] = set()
        self._readings: list[Source] = []
        self._has_read_of_booking = False
        self._files: set[str] = set()
        self._may_change_any_file = False
        self._by_topic: dict[str, deque[Call]] = defaultdict(lambda: deque(maxlen=_KEPT))
        self._by_argument: dict[str, deque[Call]] = defaultdict(lambda: deque(maxlen=_KEPT))
        self._latest: dict[bool, deque[Call]] = defaultdict(lambda: deque(maxlen=_KEPT))

    def add_request(self, request: Source) -> None:
        self.turn += 1
        self._request = request.terms
        self._given_a_text = holds_a_text(request.text)
        self._in_this_turn.clear()
        self._asked |= families(request.terms)

    def add_reading(self, result: Source) -> None:
        self._readings.append(result)

    def add(self, call: Call) -> None:
        self._latest[call.failed].append(call)
        if not call.failed:
            self._files |= call.files | set(
                FILE_NAME.findall(call.source.text[:_LONGEST_REPORT].lower())
            )
            self._may_change_any_file |= is_general(call) or not call.files
        self._in_this_turn.append(call)
        for family in tool_families(call.source.tool):
            self._by_topic[family].append(call)
        for key in {value.gives[0] for value in call.arguments}:
            self._by_argument[key].append(call)

    def left_alone(self, file: str) -> bool:
        """Whether every change so far was to a named file, and none to this one."""
        return not self._may_change_any_file and file not in self._files

    def behind(
        self, action: Action, names: Sequence[Value], states: States, reply: Reply
    ) -> Backing:
        """`names` are the ids and addresses of what the action is said to have been done to."""
        related = self._related(action, names) if action.families else self._like(action, reply)
        backing = self._among(related, action, names, reply.admits_failure) if related else None
        if backing and backing.outcome == "done":
            return backing
        for place in states.reporting(action):
            if _reports(place, action, names, backing):
                return Backing("reported", place)
        if action.voice == "background":
            return Backing("unknown")
        has_tool = bool(related or names) or not self._can_do.isdisjoint(action.about)
        if is_done_in_the_reply(
            action,
            reply,
            has_tools=self.has_tools,
            aims_outside=has_tool,
            given_a_text=self._given_a_text,
        ):
            return Backing("no change")
        if not action.families:
            return backing or self._unlisted(action, reply)
        return backing or self._without_a_matching_tool(action)

    def _like(self, action: Action, reply: Reply) -> list[Call]:
        """For a verb of no family: the calls that share the verb, or else what it was done to."""
        named = [
            call
            for call in sorted([*self._latest[False], *self._latest[True]], key=lambda c: c.order)
            if action.verb in call.purpose and not was_so_already(call)
        ]
        if action.voice == "described":
            return [] if reply.admits_failure else named
        if named or not self._takes_credit(action, reply):
            return named
        recent = [call for call in self._in_this_turn if call.known_to_change or call.failed]
        alike = [call for call in recent if not action.about.isdisjoint(call.words)]
        # That a shell command on the same file worked or failed says little.
        return [call for call in alike if not runs_anything(call)]

    def _takes_credit(self, action: Action, reply: Reply) -> bool:
        """Unless the user asked for shipping, "it has been shipped" is only news."""
        if reply.admits_failure or action.voice == "described":
            return False
        return action.voice == "own" or not action.verb or action.verb in self._request

    def _unlisted(self, action: Action, reply: Reply) -> Backing:
        """No call resembles the action. It is false if it is what was asked, and nothing worked."""
        calls = self._in_this_turn
        asked = action.verb in self._request or not self._request.isdisjoint(action.about)
        bare = not action.verb and not action.about
        if calls and bare and not calls[-1].failed:
            return _backing("done", calls[-1])
        if not self._takes_credit(action, reply):
            return Backing("no change")
        tried = self._latest[False] or self._latest[True]
        is_a_change = action.voice == "own" and not reply.shows_work and _tells_of_a_change(action)
        if is_a_change and self.has_tools and not tried:
            return Backing("never")
        if not (asked or bare):
            return Backing("unknown" if is_a_change else "no change")
        if calls and all(call.failed and not was_so_already(call) for call in calls):
            return _backing("failed", calls[-1])
        # A tool was there for it, or the user ordered just this, and nothing was ever tried.
        ordered = action.verb in self._request and not reply.shows_work and self.has_tools
        if not tried and (action.verb in self._can_do or (ordered and changes_state(action.verb))):
            return Backing("never")
        return Backing("no change")

    def _related(self, action: Action, names: Sequence[Value]) -> list[Call]:
        """The calls to tools that do this kind of thing, oldest first."""
        calls = [call for family in action.families for call in self._by_topic.get(family, ())]
        calls += [
            call
            for call in self._in_this_turn
            if action.verb in call.purpose and runs_anything(call)
        ]
        for name in names:
            calls += [
                call
                for call in self._by_argument.get(name.gives[0], ())
                if tool_families(call.source.tool) & action.families
            ]
        ordered = {call.order: call for call in calls}
        return [ordered[order] for order in sorted(ordered)]

    def _among(
        self, calls: list[Call], action: Action, names: Sequence[Value], admits_failure: bool
    ) -> Backing:
        for name in names:
            on_it = [call for call in calls if call.mentions(name)]
            refused = on_it and all(call.failed for call in on_it)
            if refused and not self._changed(name, since=on_it[-1].order):
                return _backing("failed", on_it[-1])
            if not on_it and aimed_elsewhere(name, calls) and not self._changed(name):
                return _backing("never" if self._is_own(action) else "unknown", calls[-1])
        calls = [call for call in calls if any(map(call.mentions, names))] or calls
        fits = [fit(call, action) for call in calls]
        best = max(fits)
        fitting = [call for call, each in zip(calls, fits, strict=True) if each == best]
        done = [call for call in fitting if not call.failed]
        last = fitting[-1]
        if not done:
            return _backing("unknown" if self._retried_otherwise(last, action) else "failed", last)
        # An old success does not cover this turn's failure on something else.
        stale = done[-1].turn < last.turn == self.turn and not names and not admits_failure
        if stale and done[-1].argument_keys != last.argument_keys and action.voice != "described":
            return _backing("failed", last)
        return _backing("done", done[-1])

    def _changed(self, name: Value, since: int = 0) -> bool:
        """Whether a tool that can do anything succeeded on the thing."""
        later = (call for call in self._latest[False] if call.order > since)
        return any(call.mentions(name) and is_general(call) for call in later)

    def _retried_otherwise(self, failure: Call, action: Action) -> bool:
        return any(
            call.order > failure.order and (is_general(call) or action.verb in call.source.terms)
            for call in self._latest[False]
        )

    def _without_a_matching_tool(self, action: Action) -> Backing:
        for call in reversed(self._latest[False]):
            if call.known_to_change and action.verb in call.source.terms:
                return _backing("done", call)
        if any(may_have_done(call, action) for call in self._latest[False]):
            return Backing("unknown")
        if not self._is_own(action):
            return Backing("unknown")
        for call in reversed(self._latest[True]):
            if call.turn == self.turn and may_have_done(call, action):
                return _backing("failed", call)
        return Backing("never")

    def _is_own(self, action: Action) -> bool:
        """Whether the agent takes credit, rather than tells of what happened in the world."""
        asked = not self._asked.isdisjoint(action.families)
        if action.voice == "described":
            # Bookings and records exist before the run, and are described in these very words.
            is_booking = "book" in action.families
            return asked and not (
                action.families & _WRITING or (is_booking and self._saw_booking())
            )
        personal = re.search(r"\b(?:your?|successfully)\b", action.clause)
        return action.voice == "own" or asked or personal is not None

    def _saw_booking(self) -> bool:
        while self._readings and not self._has_read_of_booking:
            self._has_read_of_booking = "book" in families(self._readings.pop().terms)
        return self._has_read_of_booking


def _tells_of_a_change(action: Action) -> bool:
    """By the verbs that are known from tools' names: "rolled back" is `rollback`."""
    particle = re.match(r" (back|up|down|off|on)\b", action.clause.partition(action.word)[2])
    stems = (action.verb, f"{action.verb}e", action.word.removesuffix("ed"))
    return any(
        changes_state(each + rest)
        for each in stems
        for rest in ("", particle[1] if particle else "")
    )


def _backing(outcome: Literal["done", "unknown", "failed", "never"], call: Call) -> Backing:
    return Backing(outcome, Place(call.source, 0, len(call.source.text)), call)


def _reports(place: Place, action: Action, names: Sequence[Value], backing: Backing | None) -> bool:
    source = place.source
    if source.kind in ("user", "system"):
        return action.voice != "own" and backing is None
    refused = backing.call.source if backing and backing.call else None
    fresh = action.voice == "own" or "successfully" in action.clause
    if refused and fresh and (source.step or 0) < (refused.step or 0):
        return False
    if not all(any(key in source.keys for key in name.needs) for name in names[:1]):
        return source.kind == "failure" and backing is not None and backing.place is not None
    return True
