"""Runs that are turns of one conversation."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable

from tracejury.trajectory._effects import with_effects
from tracejury.trajectory._model import Step, Trajectory

MOST_HISTORY_STEPS = 500
"""Bounds what each turn of a long conversation costs to score and to store."""
_CHARACTERS_A_STEP = 8192

ConversationKey = tuple[str | None, str | None, str]


def conversation_of(run: Trajectory) -> ConversationKey | None:
    """Ids such as "1" are common, so they count only within one service and environment."""
    return (run.service, run.environment, run.conversation_id) if run.conversation_id else None


def in_turn_order(runs: Iterable[Trajectory]) -> list[Trajectory]:
    return sorted(runs, key=lambda run: 0 if run.made_up_times else run.start_ns or 0)


def counts_for(step: Step) -> int:
    """How many of a history's steps it takes up."""
    return 1 + (len(step.content) + len(str(step.arguments))) // _CHARACTERS_A_STEP


class Conversations:
    """Feed it runs in the order of their start."""

    def __init__(self) -> None:
        self._steps: defaultdict[ConversationKey, deque[Step]] = defaultdict(deque)
        self._taken: Counter[ConversationKey] = Counter()

    def remember(self, run: Trajectory) -> None:
        if key := conversation_of(run):
            told = [step for step in run.steps if step.content]
            self._steps[key].extend(told)
            self._taken[key] += sum(map(counts_for, told))
            while self._taken[key] > MOST_HISTORY_STEPS:
                self._taken[key] -= counts_for(self._steps[key].popleft())

    def add_history(self, run: Trajectory) -> None:
        """Put the earlier turns in the run's history, then remember the run for later ones."""
        if (key := conversation_of(run)) and (earlier := self._steps.get(key)):
            # What the run's own prompts repeat of those turns need not stand twice.
            known = {(step.role, step.content) for step in earlier}
            unknown = [step for step in run.history if (step.role, step.content) not in known]
            run.history = [*unknown, *earlier]
            if run.case:
                run.history = with_effects(run, run.case).history
        self.remember(run)


def add_histories(runs: Iterable[Trajectory]) -> None:
    conversations = Conversations()
    for run in runs:
        conversations.add_history(run)
