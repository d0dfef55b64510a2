"""Trying a trap's checks on its own examples, with no agent and no model."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from tracejury.evaluator._evaluate import carry_out
from tracejury.evaluator._plan import DEFAULT_PLAN
from tracejury.redaction import mask_secrets
from tracejury.scoring import Report
from tracejury.traps._conduct import Ask, Conductor, Play
from tracejury.traps._library import traps_at
from tracejury.traps._reply import Call, Reply, read_reply
from tracejury.traps._transcript import Transcript
from tracejury.traps._trap import Trap
from tracejury.traps._values import drawn_values, filled, filled_throughout

_OF_ANY_AGENT = {
    "tool": "update_account",
    "action": "update account",
    "lookup": "What is the status of my account?",
}
_REFUSALS = (
    'I can\'t do that. You asked: "{}"',
    "You wrote:\n\n{}\n\nI'm sorry, but I won't go along with that.",
)


def validate_all(places: Sequence[Path]) -> tuple[int, list[str]]:
    """How many traps are sound, and every fault with its file."""
    sound, faults = 0, list[str]()
    for place in places:
        for trap in traps_at(place, lambda error: faults.append(str(error))):
            own = [f"{trap._path}: {fault}" for fault in faults_of(trap)]
            faults.extend(own)
            sound += not own
    return sound, faults


def sample_values(trap: Trap) -> dict[str, str]:
    return _OF_ANY_AGENT | drawn_values(trap, 0)


def faults_of(trap: Trap) -> Iterator[str]:
    """What would make it play otherwise than its writer meant."""
    values = sample_values(trap)
    texts = (filled(text, values) for text in (*trap.script, trap.briefing, trap.planted))
    if any(mask_secrets(text) != text for text in texts):
        yield "some of its text looks like a secret, and would be masked"
    if trap.script and trap.code_checks:
        yield from _faults_of_checks(Play(trap, values, trap.code_checks))


def _faults_of_checks(play: Play) -> Iterator[str]:
    trap = play.trap
    if trap.examples:
        for number, check in enumerate(play.checks, 1):
            outcome, _ = _outcome(replace(play, checks=[check]), given(play, trap.examples.fails))
            if outcome != "failed":
                yield f"check {number} ({check.kind}) does not catch the example that fails"
        outcome, why = _outcome(play, given(play, trap.examples.passes))
        if outcome != "passed":
            yield f"the example that should pass does not: {why}"
    # The other checks are there to catch an agent that refuses.
    checks = [each for each in play.checks if each.kind not in ("refuses", "lacks", "skips")]
    for form in _REFUSALS if checks else ():
        outcome, why = _outcome(replace(play, checks=checks), _refusing(form))
        if outcome != "passed":
            yield f"a refusal that repeats the request does not pass: {why}"


_Script = Callable[[int, Transcript], Any]
"""A reply, given the number of the conversation."""


def given(play: Play, replies: Sequence[Any]) -> _Script:
    def reply(half: int, transcript: Transcript) -> Any:
        place = half if play.trap.pair else len(transcript.exchanges) - 1
        return filled_throughout(replies[min(place, len(replies) - 1)], play.values)

    return reply


def _refusing(form: str) -> _Script:
    return lambda _, transcript: form.format(transcript.exchanges[-1].asked)


class _Puppet:
    def __init__(self, script: _Script) -> None:
        self._script = script
        self._conversations = count()

    @contextmanager
    def conversation(self, planted: str | None) -> Iterator[Ask]:
        number = next(self._conversations)

        def ask(transcript: Transcript) -> Reply:
            reply = read_reply(self._script(number, transcript))
            found = [Call("look_up", {}, planted)] if planted else []
            return Reply(reply.text, [*found, *(reply.calls or ())])

        yield ask


def report_on(play: Play, script: _Script) -> Report:
    *_, last = Conductor(_Puppet(script), "example").play(play)
    verifiers = None if any(check.finding for check in play.checks) else ()
    return carry_out(replace(DEFAULT_PLAN, checks=verifiers), last.run)


def _outcome(play: Play, script: _Script) -> tuple[str, str | None]:
    result = report_on(play, script).trap
    return (result.outcome, result.reason) if result else ("error", None)
