"""`tracejury rescore --lake`: survey the buckets, score what is due, and compact."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, TypeVar

from tracejury.collector._crew import Failure
from tracejury.collector._judge import Brief
from tracejury.collector._settings import Settings
from tracejury.evaluator._plan import Plan
from tracejury.evaluator._usage import UsageError
from tracejury.lake._compacting import Compacted, compact, untidy_partitions
from tracejury.lake._layout import Lake, is_undated
from tracejury.readers._inputs import OnNote, log_note
from tracejury.redaction._masking import KEY_VARIABLE
from tracejury.scoring._masker import Masker
from tracejury.trajectory import TracejuryError
from tracejury.workflows._fleet._fingerprint import fingerprint
from tracejury.workflows._fleet._hands import each_done, hands
from tracejury.workflows._fleet._job import Order, score
from tracejury.workflows._fleet._planning import due_groups, jobs_of, links_of, weight
from tracejury.workflows._fleet._survey import Trace, survey
from tracejury.workflows._rescore import Advance, Rescored

_Result = TypeVar("_Result")
_LOOK_BACK = timedelta(days=1)


def rescore_lake(
    url: str,
    dask: str | None,
    processes: int,
    plan: Plan,
    settings: Settings,
    since: datetime | None,
    advance: Advance,
    *,
    force: bool = False,
    on_note: OnNote = log_note,
) -> Rescored:
    is_budgeted = plan.llm is not None and plan.llm.allowance is not None
    if is_budgeted and dask:
        raise UsageError("--llm-budget is counted in one process, so it cannot go with --dask")
    in_process = is_budgeted or not (dask or processes)
    with fleet(url, dask, 0 if in_process else processes) as crew:
        brief = Brief(plan, settings.history, _masker(settings))
        order = Order(crew.lake, brief, fingerprint(brief), settings.score_timeout, in_process)
        rescored = crew.rescore(order, since, advance, force=force)
        try:
            crew.compact(since)
        except TracejuryError as error:
            on_note(f"the lake is not compacted: {error}")
    return rescored


def _masker(settings: Settings) -> Masker | None:
    """Spans from before masking was turned on must reach no prompt."""
    if not settings.mask:
        return None
    if not (key := os.environ.get(KEY_VARIABLE)):
        raise UsageError(f"`mask` is set, so give the collectors' {KEY_VARIABLE}")
    kinds = {"secrets": "secrets" in settings.mask, "personal": "personal" in settings.mask}
    return Masker(key.encode(errors="surrogatepass"), **kinds)


@contextmanager
def fleet(url: str, dask: str | None, processes: int) -> "Iterator[Fleet]":
    lake = Lake.open(url)
    with hands(dask, processes) as executor:
        yield Fleet(executor, lake)


@dataclass(frozen=True)
class Fleet:
    executor: Executor
    lake: Lake

    def rescore(
        self, order: Order, since: datetime | None, advance: Advance, *, force: bool = False
    ) -> Rescored:
        groups = self._due(since, "" if force else order.scorers)
        buckets = {it.id: self.lake.layout.bucket_of(it.id) for group in groups for it in group}
        jobs, rescored = jobs_of(groups, buckets), Rescored()
        whole = sum(map(weight, jobs))
        for number, done in each_done(self.executor, score, [(order, job) for job in jobs]):
            job = jobs[number]
            if isinstance(done, Failure):
                others = f" and {len(job) - 1:,} other traces" * (len(job) > 1)
                rescored.failures[f"{job[0].id}{others}"] = done.reason
                continue
            rescored.runs += len(done.runs)
            rescored.failures |= done.failures
            for _ in done.runs:
                advance(weight(job) / whole / len(done.runs))
        return rescored

    def compact(self, since: datetime | None) -> Compacted:
        first = self.lake.layout.period_of(since) if since else ""
        calls = [(self.lake, place) for place in untidy_partitions(self.lake, first)]
        return sum(self._all(compact, calls), Compacted())

    def _due(self, since: datetime | None, scorers: str) -> list[list[Trace]]:
        """With `since`, those that go on after it, each from its very start."""
        layout = self.lake.layout
        wanted = layout.period_of(since) if since else ""
        first = layout.period_of(since - max(_LOOK_BACK, layout.length)) if since else ""
        while True:
            groups = [
                group
                for group in due_groups(self._survey(first, scorers), first)
                if any(max(it.items) >= wanted or is_undated(min(it.items)) for it in group)
            ]
            starts = (it.reaches_from for group in groups for it in group)
            if (
                earliest := min((it for it in starts if not is_undated(it)), default=first)
            ) >= first:
                return groups
            first = earliest

    def _survey(self, first: str, scorers: str) -> dict[str, Trace]:
        calls = [(self.lake, n, first, scorers) for n in range(self.lake.layout.buckets)]
        traces = {each.id: each for found in self._all(survey, calls) for each in found}
        targets = defaultdict(list)
        for target in {it for each in traces.values() for it in links_of(each)} - traces.keys():
            targets[self.lake.layout.bucket_of(target)].append(target)
        again = [(self.lake, bucket, first, scorers, ids) for bucket, ids in targets.items()]
        return traces | {each.id: each for found in self._all(survey, again) for each in found}

    def _all(self, task: Callable[..., _Result], calls: list[Any]) -> list[_Result]:
        results = []
        for _, result in each_done(self.executor, task, calls):
            if isinstance(result, Failure):
                raise TracejuryError(result.reason)
            results.append(result)
        return results
