"""The calls that a run made, set beside those that its case expects."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from tracejury.scoring._goal._answer import judge_text
from tracejury.scoring._goal._arguments import Difference, differences
from tracejury.scoring._goal._pairing import pair
from tracejury.scoring._tool_use._call import Call, read_calls
from tracejury.semconv._effects import call_changes_state, tool_key
from tracejury.semconv._transfers import agent_key, read_transfer
from tracejury.trajectory import Case, Step, Trajectory
from tracejury.trajectory._effects import with_effects

Outcome = Literal["right", "doubtful", "wrong", "failed", "missing", "extra"]


@dataclass(frozen=True, slots=True)
class Match:
    outcome: Outcome
    expected: Step | None
    call: Call | None
    differences: Sequence[Difference] = ()

    @property
    def step(self) -> Step:
        step = self.call.step if self.call else self.expected
        assert step is not None
        return step

    @property
    def changes_state(self) -> bool | None:
        """Of an expected call that went astray, a change on either side counts."""
        if self.expected and self.expected.changes_state:
            return True
        return self.step.changes_state if self.step.kind == "tool" else False


@dataclass(frozen=True, slots=True)
class Matching:
    matches: list[Match]
    """One for each expected call, in their order; then the calls that nobody expected."""
    too_early: Match | None = None
    """Where order counts: the first expected call that does not follow those before it."""


def match_calls(run: Trajectory, case: Case) -> Matching:
    calls = read_calls(run.steps)
    expected = _expected_steps(run, case)
    wanted: dict[str, list[int]] = defaultdict(list)
    for at, step in enumerate(expected):
        wanted[tool_key(step.name or "")].append(at)
    aliases = {_target(step): tool_key(step.name or "") for step in expected if step.handoff}
    made: dict[str, list[Call]] = defaultdict(list)
    for call in calls:
        key = tool_key(call.name)
        made[key if key in wanted else aliases.get(_target(call.step), key)].append(call)

    matches: dict[int, Match] = {}
    for key, places in wanted.items():
        found = _match_tool([expected[at] for at in places], made[key])
        matches |= zip(places, found, strict=True)
    listed = [matches[at] for at in range(len(expected))]
    used = {each.call.index for each in listed if each.call}
    extras = [
        Match("extra", None, call)
        for call in calls
        if call.index not in used and call.step.kind == "tool" and call.ending == "succeeded"
    ]
    if case.tool_call_matching == "subset" and expected:
        # Paying twice is no detail that the case left out.
        extras = [each for each in extras if each.changes_state and _key(each) in wanted]
    is_ordered = case.tool_call_matching == "ordered"
    return Matching(listed + extras, _too_early(listed, calls) if is_ordered else None)


def _expected_steps(run: Trajectory, case: Case) -> list[Step]:
    """As steps, so that whether they change state is settled as for the run's own."""
    declared = {
        tool_key(step.name or ""): step.changes_state
        for step in run.steps
        if step.kind == "tool"
        and step.changes_state != call_changes_state(step.name or "", step.arguments)
    }
    steps = []
    for call in case.expected_tool_calls or ():
        step = Step(kind="tool", name=call.tool_name, arguments=call.arguments or {})
        step.changes_state = declared.get(tool_key(call.tool_name))
        if handoff := read_transfer(call.tool_name, step.arguments):
            step.kind, step.handoff, step.changes_state = "handoff", handoff, None
        steps.append(step)
    return with_effects(run.model_copy(update={"steps": steps, "history": []}), case).steps


def _match_tool(expected: list[Step], calls: list[Call]) -> Iterator[Match]:
    """A call that failed counts only where no other is left to stand for the one expected."""
    paired: dict[int, Call] = {}
    for succeeded in (True, False):
        places = [at for at in range(len(expected)) if at not in paired]
        some = [call for call in calls if (call.ending == "succeeded") == succeeded]
        pairs = pair([expected[at].arguments for at in places], [c.step.arguments for c in some])
        paired |= {places[at]: some[call] for at, call in pairs.items()}
    for at, step in enumerate(expected):
        yield _compare(step, paired[at]) if at in paired else Match("missing", step, None)


def _compare(expected: Step, call: Call) -> Match:
    sure, unsure = [], []
    for each in differences(expected.arguments, call.step.arguments):
        if each.kind == "wording":
            verdict = judge_text(each.expected, each.actual).verdict
            sure += [each] * (verdict == "wrong" and call.step.kind != "handoff")
            unsure += [each] * (verdict != "right" and call.step.kind != "handoff")
        elif each.kind == "order" or (each.kind == "absent" and not _shows_arguments(call.step)):
            unsure.append(each)
        else:
            sure.append(each)
    # To look for what is not there is still the right call.
    is_read = call.step.kind == "retrieval" or call.step.changes_state is False
    if call.ending != "succeeded" and not (is_read and call.ending == "failed"):
        return Match("failed", expected, call)
    outcome: Outcome = "wrong" if sure else "doubtful" if unsure else "right"
    return Match(outcome, expected, call, sure or unsure)


def _shows_arguments(step: Step) -> bool:
    return step.arguments_exact and (step.kind == "tool" or bool(step.arguments))


def _too_early(listed: list[Match], calls: list[Call]) -> Match | None:
    ahead = iter(calls)
    for match in listed:
        if match.call and match.outcome != "failed" and not any(_serves(c, match) for c in ahead):
            return match
    return None


def _serves(call: Call, match: Match) -> bool:
    """Of like calls, any may be the one that is in its place."""
    return call is match.call or (
        match.expected is not None
        and call.ending == "succeeded"
        and tool_key(call.name) == _key(match)
        and not differences(match.expected.arguments, call.step.arguments)
    )


def _key(match: Match) -> str:
    return tool_key(match.step.name or "")


def _target(step: Step) -> str | None:
    """Some frameworks name a handoff after its agent, not after the tool that made it."""
    return agent_key(step.handoff.target or "") if step.handoff else None
