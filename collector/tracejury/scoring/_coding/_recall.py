"""The earlier steps that the verifiers still see, when a session is judged a stretch at a time."""

from tracejury.trajectory import Step
from tracejury.trajectory._conversation import counts_for

_MOST_STEPS = 100


class Recall:
    """It holds a bounded number of steps, so a stretch costs the same however late it comes."""

    def __init__(self) -> None:
        self.steps: dict[int, Step] = {}
        """By their places in the session, in order."""
        self.is_cut = False

    def add(self, steps: list[Step], first: int) -> None:
        self.steps |= {at: it for at, it in enumerate(steps, first) if it.kind != "model"}
        room = _MOST_STEPS
        for at, step in reversed(list(self.steps.items())):
            room -= counts_for(step)
            if room < 0:
                del self.steps[at]
                self.is_cut = True
