"""One round of work on the store's backlog: tie, rebuild, add histories, judge, commit."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain

from tracejury.collector import _judge as jobs
from tracejury.collector._crew import Arguments, Crew, Done, Failure, NoWorkerError, Result
from tracejury.collector._log import log
from tracejury.store._selection import Selection
from tracejury.store._store import Store
from tracejury.store._tasks import Outcome, Stored, Task
from tracejury.store._traces import LARGEST, first_bundles, standing_alone, without_activity
from tracejury.store._turns import add_earlier_turns, place_of
from tracejury.trajectory import Trajectory
from tracejury.trajectory._ties import Ties
from tracejury.writers._plain import one_line

_TRACES_AT_ONCE = 512
# Tying runs ahead of scoring, so that a backlog's fragments are not each scored on their own first.
_TIED_IN_A_ROUND = 4 * _TRACES_AT_ONCE
_RESCORED_AT_ONCE = 128
# Each is given a history, of up to some megabytes.
_TURNS_AT_ONCE = 32
_MOST_SETBACKS = 5
_TOO_LARGE = f"its spans hold over {LARGEST // 2**20} MiB, which is too much to rebuild"


@dataclass(slots=True)
class Round:
    store: Store
    crew: Crew
    is_late: Callable[[], bool] = lambda: False
    """Once it is, what is unfinished stays queued."""
    _at_once: int = _TRACES_AT_ONCE
    _setbacks: int = 0

    def score_some(self, quiet_before: float) -> bool:
        """Do a batch of what is due. False if none was."""
        self.store.backlog.take_up()
        tied = self.tie_some()
        if tasks := self.store.backlog.due(quiet_before, self._at_once):
            try:
                self._score(self._pass_over_the_idle(tasks))
            except Exception as error:
                self._narrow_down(tasks, error)
                raise
            self._at_once, self._setbacks = min(2 * self._at_once, _TRACES_AT_ONCE), 0
        return bool(tied or tasks)

    def rescore_some(self) -> bool:
        if not (ids := self.store.rescoring.queued(_RESCORED_AT_ONCE)):
            return False
        runs = [run for run in self.store.trajectories(Selection(ids)) if run.run_id in ids]
        for done in self._do(jobs.judge_again, [(run,) for run in runs]):
            self.store.rescoring.revise([it for _, it in done if not isinstance(it, Failure)])
            if reasons := {
                runs[at].run_id: it.reason for at, it in done if isinstance(it, Failure)
            }:
                self.store.rescoring.note_failures(reasons)
        if not self.is_late():
            self.store.rescoring.strike_off(ids)
        return True

    def tie_some(self) -> bool:
        if not (arrivals := self.store.backlog.untied(_TIED_IN_A_ROUND)):
            return False
        ties = {trace: Ties() for trace in arrivals}
        alone = standing_alone(self.store.database, list(arrivals))
        if others := [trace for trace in arrivals if trace not in alone]:
            alone |= without_activity(self.store.database, others)
        unread = [trace for trace in others if trace not in alone]
        while unread:
            bundles = first_bundles(self.store.database, [[trace] for trace in unread])
            # What cannot be tied cannot be rebuilt either, and is reported then.
            done = self._do(jobs.tie, [(stored or Stored(),) for stored in bundles])
            ties |= {unread[at]: own for at, own in chain(*done) if not isinstance(own, Failure)}
            if self.is_late():
                return False
            unread = unread[len(bundles) :]
        self.store.backlog.tie(ties, arrivals)
        return True

    def _narrow_down(self, tasks: list[Task], error: Exception) -> None:
        """A trace that the store can never read or write must not hold up the rest for ever."""
        self._at_once = max(len(tasks) // 4, 1)
        self._setbacks += len(tasks) == 1
        is_its_own = not (isinstance(error, NoWorkerError) or self.store.database.lacks_room())
        if self._setbacks >= _MOST_SETBACKS and is_its_own:
            self._finish([jobs.failed(tasks[0], f"{error!a:.300}")])
            self._setbacks = 0

    def _pass_over_the_idle(self, tasks: list[Task]) -> list[Task]:
        """Gives the others. Most of an application's traces are idle, and need no worker."""
        idle = without_activity(self.store.database, [t for task in tasks for t in task.trace_ids])
        self._finish([jobs.without_runs(t) for t in tasks if idle.issuperset(t.trace_ids)])
        return [task for task in tasks if not idle.issuperset(task.trace_ids)]

    def _score(self, tasks: list[Task]) -> None:
        """As many of them as fit in memory. The others stay due."""
        if not tasks:
            return
        read = first_bundles(self.store.database, [task.trace_ids for task in tasks])
        bundles = list(zip(tasks, read, strict=False))
        self._finish([jobs.failed(task, _TOO_LARGE) for task, stored in bundles if stored is None])
        calls = [(task, stored) for task, stored in bundles if stored]
        turns: list[tuple[Task, Stored, list[Trajectory]]] = []
        failures: list[tuple[Task, Stored, str]] = []

        def take(done: Sequence[tuple[int, object]], calls: Sequence[Arguments]) -> None:
            self._finish([each for _, each in done if isinstance(each, Outcome)])
            for index, each in done:
                task, stored, *_ = calls[index]
                if isinstance(each, Failure):
                    failures.append((task, stored, each.reason))
                elif isinstance(each, list):
                    turns.append((task, stored, each))

        for done in self._do(jobs.score, calls):
            take(done, calls)
        turns.sort(key=lambda turn: turn[2][0].start_ns or 0)
        for start in range(0, len(turns), _TURNS_AT_ONCE):
            some = turns[start : start + _TURNS_AT_ONCE]
            self._add_histories(some)
            for judged in self._do(jobs.judge, [(task, runs) for task, _, runs in some]):
                take(judged, some)
            for *_, runs in some:
                runs.clear()
        self._give_up(failures)

    def _add_histories(self, turns: Sequence[tuple[Task, Stored, list[Trajectory]]]) -> None:
        runs = [run for *_, own in turns for run in own]
        if places := list(filter(None, map(place_of, runs))):
            replaced = [run.run_id for task, *_ in turns for run in task.stored]
            without = [*replaced, *(run.run_id for run in runs)]
            add_earlier_turns(runs, self.store.earlier_turns(places, without))

    def _give_up(self, failures: Sequence[tuple[Task, Stored, str]]) -> None:
        outcomes = [jobs.failed(task, reason) for task, _, reason in failures]
        for done in self._do(jobs.give_up, failures):
            self._finish([outcomes[at] if isinstance(it, Failure) else it for at, it in done])

    def _finish(self, outcomes: list[Outcome]) -> None:
        for trace, (state, reason) in chain(*(each.passed_over.items() for each in outcomes)):
            if state == "failed":
                log.warning("cannot score %s: %s", trace, one_line(reason))
        if outcomes:
            self.store.backlog.finish(outcomes, history=self.crew.brief.history)

    def _do(self, job: Callable[..., Result], calls: Sequence[Arguments]) -> Iterator[Done[Result]]:
        with closing(self.crew.do(job, calls)) as batches:
            while calls and not self.is_late() and (done := next(batches, None)) is not None:
                if done:
                    yield done
