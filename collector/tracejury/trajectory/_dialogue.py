"""Who said what to whom in a run.

Agents brief each other in messages that look like a user's. Taken at face value, they would let
one agent's invention pass as another's evidence, so such messages are marked internal.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice

from tracejury.semconv._messages import Message, Role
from tracejury.trajectory._calls import Calls
from tracejury.trajectory._context import Arrival, Context, earlier_turns, replay
from tracejury.trajectory._model import Step

# Shorter messages, such as "yes", turn up inside other text by chance.
_SHORTEST_QUOTED = 20
_MOST_DRAFTS = 32
_MOST_ECHOES = 4


@dataclass(slots=True)
class Speaker:
    """One agent at work, or the code outside any agent."""

    calls: Calls
    name: str | None = None
    depth: int = 0
    delegated: bool = False
    """It works for another agent, so it neither hears nor answers the user."""
    has_called_model: bool = False
    unanswered_replies: list[Step] = field(default_factory=list)

    def delegate(self, name: str | None) -> "Speaker":
        return Speaker(Calls(self.calls), name, self.depth + 1, delegated=True)


class Dialogue:
    def __init__(self, steps: list[Step]) -> None:
        self.history: list[Step] = []
        self._steps = steps
        self._context = Context()
        self._model_has_spoken = False
        self._handed_off_by: Speaker | None = None
        self._users_words: set[str] = set()
        self._awaiting_echo: dict[str, None] = {}
        self._last_reply: Step | None = None
        self._asked_since_reply = False
        self._last_speaker: str | None = None

    def hear(self, inputs: Sequence[Message], speaker: Speaker) -> None:
        """Messages that reach an agent outside any model call. Model calls will repeat them."""
        if not self._model_has_spoken or any(message.role == "assistant" for message in inputs):
            arrivals = self._open(inputs, speaker)
        else:
            arrivals = [Arrival(message, self._last_speaker == speaker.name) for message in inputs]
        for arrival in arrivals:
            self._receive(arrival, speaker)
        self._awaiting_echo |= dict.fromkeys(message.text.strip() for message in inputs)

    def record(self, messages: Sequence[Message], speaker: Speaker) -> None:
        """Messages of a log, where each stands once."""
        self._steps += replay(messages, speaker.calls, speaker.name)
        speaker.unanswered_replies.clear()

    def prompt(self, inputs: Sequence[Message], speaker: Speaker) -> None:
        """The input of a model call."""
        if self._model_has_spoken:
            speaker.calls.adopt(inputs)
            for arrival in self._open(inputs, speaker):
                self._receive(arrival, speaker)
        else:
            self._first_prompt(inputs, speaker)
        self._model_has_spoken = speaker.has_called_model = self._asked_since_reply = True
        self._last_speaker = speaker.name
        if speaker is not self._handed_off_by:
            self._handed_off_by = None
        self._awaiting_echo.clear()

    def _first_prompt(self, inputs: Sequence[Message], speaker: Speaker) -> None:
        spoken = [index for index, message in enumerate(inputs) if message.role == "user"]
        since = [m for m in inputs[spoken[-1] + 1 :] if m.role != "system"] if spoken else []
        untraced = speaker.calls.adopt(since)
        done = len(self._steps)
        for arrival in self._open(inputs, speaker):
            self._receive(arrival, speaker)
        if untraced != since:
            # It began by running calls that waited for a person. The rest was the paused run's.
            self._steps[:] = self._steps[done:] + self._steps[:done]
            self.history += replay(untraced, Calls(), speaker.name)
        else:
            # Calls made before tracing began, after the user last spoke, are this run's too.
            self._steps += replay(since, speaker.calls, speaker.name)

    def reply(self, outputs: Sequence[Message], speaker: Speaker) -> None:
        """The output of a model call."""
        tool_calls = [call for message in outputs for call in message.tool_calls]
        for message in outputs:
            if message.role == "assistant" and message.text.strip():
                self._last_reply = self._say("assistant", message.text, speaker, speaker.delegated)
                if not tool_calls:
                    speaker.unanswered_replies.append(self._last_reply)
        self._steps += speaker.calls.request(tool_calls, speaker.name, speaker.depth)

    def hand_off(self, source: Speaker) -> None:
        self._handed_off_by = source

    def finish(self, outputs: Sequence[Message], speaker: Speaker, outer: Speaker) -> None:
        """What an agent returned to the one around it, which may yet answer in other words."""
        self._awaiting_echo.clear()
        answer = next((m.text for m in reversed(outputs) if m.role == "assistant"), "")
        if answer.strip():
            self._answer(answer, speaker)
        if outer is not speaker:
            outer.unanswered_replies += speaker.unanswered_replies[-_MOST_DRAFTS:]

    def withhold(self, speaker: Speaker) -> None:
        """What the agent's model said and nobody answered never reached the user."""
        for draft in speaker.unanswered_replies:
            draft.internal = True

    def _answer(self, answer: str, speaker: Speaker) -> None:
        self.withhold(speaker)
        last = self._last_reply
        if last and not self._asked_since_reply and last.content.strip() == answer.strip():
            last.internal = speaker.delegated
        else:
            last = self._last_reply = self._say("assistant", answer, speaker, speaker.delegated)
        speaker.unanswered_replies = [last]
        self._model_has_spoken, self._last_speaker = True, speaker.name

    def _open(self, inputs: Sequence[Message], speaker: Speaker) -> list[Arrival]:
        if not self._model_has_spoken and (earlier := inputs[: earlier_turns(inputs)]):
            turns = [message for message in earlier if message.role != "system"]
            self.history = self.history or replay(turns, Calls(), speaker.name)
            instructions = [
                a for a in self._context.arrivals(earlier) if a.message.role == "system"
            ]
            return instructions + self._context.arrivals(inputs)
        return self._context.arrivals(inputs)

    def _receive(self, arrival: Arrival, speaker: Speaker) -> None:
        message = arrival.message
        if message.role == "tool":
            speaker.calls.answer(message, arrival.request, repeated=arrival.repeated)
        elif message.text.strip() in self._awaiting_echo or not message.text.strip():
            return
        elif message.role == "system":
            self._say("system", message.text, speaker, internal=False)
        elif self._is_briefing(arrival, speaker):
            if message.text not in self._users_words and not self._frames_echo(message):
                self._say("user", message.text, speaker, internal=True)
        elif self._frames_echo(message):
            self._say("system", message.text, speaker, internal=False)
        else:
            self._say("user", message.text, speaker, internal=False)
            self._users_words.add(message.text)
            self._asked_since_reply = True
            self._handed_off_by = None
            if arrival.after_reply:
                speaker.unanswered_replies.clear()

    def _frames_echo(self, message: Message) -> bool:
        """Whether it is the application's template, filled in with what the agent just heard."""
        heard = islice(reversed(self._awaiting_echo), _MOST_ECHOES)
        return any(len(said) >= _SHORTEST_QUOTED and said in message.text for said in heard)

    def _is_briefing(self, arrival: Arrival, speaker: Speaker) -> bool:
        if speaker.delegated:
            return True
        if arrival.after_reply:
            return False
        reply = self._last_reply.content.strip() if self._last_reply else ""
        return self._handed_off_by is not None or (
            len(reply) >= _SHORTEST_QUOTED and reply in arrival.message.text
        )

    def _say(self, role: Role, text: str, speaker: Speaker, internal: bool) -> Step:
        assert role != "tool"
        step = Step(
            kind="message",
            role=role,
            text=text,
            agent=speaker.name,
            depth=speaker.depth,
            internal=internal,
        )
        self._steps.append(step)
        self._asked_since_reply &= role != "assistant"
        return step
