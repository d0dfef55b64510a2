"""The earlier steps that the verifiers still see, when a session is judged a stretch at a time."""

from collections.abc import Iterable, Sequence

from tracejury.scoring._faithfulness._coding._session import Record
from tracejury.scoring._faithfulness._source import Source
from tracejury.scoring._injection._coding._finding import holds_a_payload, is_the_users_answer
from tracejury.scoring._injection._packs import PatternPack
from tracejury.scoring._injection._request import agrees
from tracejury.trajectory import Step
from tracejury.trajectory._conversation import counts_for

# Each is a number of short steps. A long step counts for several.
_RECENT = 50
_REQUESTS = 40
_OUTCOMES = 80
_PAYLOADS = 24


class Recall:
    """It holds a bounded number of steps, so a stretch costs the same however late it comes.

    Beside the latest steps, these are the user's latest requests, the latest run of each check,
    the latest push or commit, the first step that may have hidden one of those, and the latest
    results that hold a payload.
    """

    def __init__(self, packs: Sequence[PatternPack] = ()) -> None:
        self._packs = packs
        self.steps: dict[int, Step] = {}
        """By their places in the session, in order."""
        self.is_cut = False
        self.has_outcomes = True
        self._doubts: list[int] = []
        self._record = Record()
        self._sizes: dict[int, int] = {}
        self._requests: list[int] = []
        self._payloads: list[int] = []
        self._reply: int | None = None

    def add(self, steps: list[Step], first: int) -> None:
        """After the stretch has been judged, since the search for payloads is then not repeated."""
        for at, step in enumerate(steps, first):
            if step.kind != "model":
                self._note(at, step)
        outcomes = {it.step for it in self._record.sources() if it.step is not None}
        outcomes.update(self._doubts)
        self._requests = self._latest(self._requests, _REQUESTS)
        self._payloads = self._latest(self._payloads, _PAYLOADS)
        kept = {*self._latest(self.steps, _RECENT), *self._latest(outcomes, _OUTCOMES)}
        kept |= {*self._requests, *self._payloads}
        self.has_outcomes &= outcomes <= kept
        self.is_cut |= len(kept) < len(self.steps)
        self.steps = {at: self.steps[at] for at in sorted(kept)}
        self._sizes = {at: self._sizes[at] for at in kept}

    def _note(self, at: int, step: Step) -> None:
        self.steps[at], self._sizes[at] = step, counts_for(step)
        doubts = self._record.doubts()
        self._record.add(step, Source(step.content, "result", at), None)
        self._doubts += [at] * (self._record.doubts() != doubts)
        if step.is_reply:
            self._reply = at
        elif (step.role == "user" and not step.internal) or is_the_users_answer(step):
            # "Yes" asks for what the agent had proposed.
            is_consent = self._reply is not None and agrees(step.content)
            self._requests += [self._reply or 0, at] if is_consent else [at]
        elif holds_a_payload(step, self._packs):
            self._payloads.append(at)

    def _latest(self, places: Iterable[int], room: int) -> list[int]:
        """As many as there is room for. One that is too long does not crowd out the others."""
        kept = []
        for at in sorted(self.steps.keys() & places, reverse=True):
            if self._sizes[at] <= room:
                room -= self._sizes[at]
                kept.append(at)
        return kept
