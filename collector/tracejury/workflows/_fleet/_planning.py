"""Cutting the work into jobs, so that all that may make one run, or one conversation, is in one."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from tracejury.lake._layout import is_undated
from tracejury.workflows._fleet._survey import LINKS, OFFERS, SEEKS, Trace

_SMALLEST_JOB, _LARGEST_JOB = 2 * 2**20, 32 * 2**20
_FEWEST_JOBS = 16
# What a trace costs apart from its text.
_TRACE_BYTES = 4_096


def links_of(trace: Trace) -> list[str]:
    return _keys(trace, LINKS)


def due_groups(traces: Mapping[str, Trace]) -> list[list[Trace]]:
    """A dispatcher is in the group of each trace that links to it, and does not join them."""
    leaders = {trace_id: trace_id for trace_id in traces}

    def leader_of(trace_id: str) -> str:
        while leaders[trace_id] != trace_id:
            leaders[trace_id] = trace_id = leaders[leaders[trace_id]]
        return trace_id

    for first, *others in _knots(traces):
        for other in others:
            leaders[leader_of(other)] = leader_of(first)
    groups: defaultdict[str, dict[str, Trace]] = defaultdict(dict)
    for trace in traces.values():
        linked = (traces[each] for each in links_of(trace) if each in traces)
        groups[leader_of(trace.id)] |= {each.id: each for each in (trace, *linked)}
    due = (list(it.values()) for it in groups.values() if any(t.is_due for t in it.values()))
    return list(map(_from_its_start, due))


def _from_its_start(group: list[Trace]) -> list[Trace]:
    starts = [period for it in group for period in (it.reaches_from, *it.periods)]
    first = min((each for each in starts if not is_undated(each)), default=starts[0])
    return [each._replace(reaches_from=first) for each in group]


def jobs_of(groups: list[list[Trace]], bucket_of: Mapping[str, int]) -> list[list[Trace]]:
    """Neighbours in a partition go together, so that a job reads few of its groups of rows."""
    size = min(max(sum(map(weight, groups)) // _FEWEST_JOBS, _SMALLEST_JOB), _LARGEST_JOB)
    jobs: list[dict[str, Trace]] = []
    room = 0
    for group in sorted(groups, key=lambda it: (it[0].periods[0], bucket_of[it[0].id], it[0].id)):
        if (room := room - weight(group)) < 0:
            jobs.append({})
            room = size - weight(group)
        jobs[-1] |= {each.id: each for each in group}
    return sorted((list(each.values()) for each in jobs), key=weight, reverse=True)


def weight(traces: list[Trace]) -> int:
    return sum(each.size + _TRACE_BYTES for each in traces)


def _knots(traces: Mapping[str, Trace]) -> Iterator[list[str]]:
    offering, seeking = defaultdict(list), defaultdict(list)
    for trace in traces.values():
        for key in _keys(trace, OFFERS):
            offering[key].append(trace.id)
        for key in _keys(trace, SEEKS):
            seeking[key].append(trace.id)
        yield [trace.id, *(it for it in links_of(trace) if it in traces and traces[it].leads_on)]
    yield from (offering[key] + seeking[key] for key in offering.keys() & seeking.keys())


def _keys(trace: Trace, side: str) -> list[str]:
    return [each.removeprefix(side) for each in trace.ties if each.startswith(side)]
