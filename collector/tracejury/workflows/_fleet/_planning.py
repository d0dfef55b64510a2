"""Cutting the work into jobs, so that all that may make one run, or one conversation, is in one."""

import hashlib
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


def due_groups(traces: Mapping[str, Trace], surveyed_from: str) -> list[list[Trace]]:
    """A dispatcher is a guest in the group of each agent that links to it, and joins none."""
    leaders = {trace_id: trace_id for trace_id in traces}

    def leader_of(trace_id: str) -> str:
        while leaders[trace_id] != trace_id:
            leaders[trace_id] = trace_id = leaders[leaders[trace_id]]
        return trace_id

    for first, *others in _knots(traces):
        for other in others:
            leaders[leader_of(other)] = leader_of(first)
    members = defaultdict(list)
    periods: defaultdict[str | None, set[str]] = defaultdict(set)
    for trace in traces.values():
        members[leader_of(trace.id)].append(trace)
        periods[trace.group].update(trace.items if trace.group else ())
    found = (_if_due(each, traces, periods, surveyed_from) for each in members.values())
    return list(filter(None, found))


def _if_due(
    members: list[Trace],
    traces: Mapping[str, Trace],
    periods: Mapping[str | None, set[str]],
    surveyed_from: str,
) -> list[Trace]:
    """It is also due if a member was last scored in other company, as when a job was cut short.

    `periods` has, for each group that was scored together, those that it still has spans in.
    """
    linked = {it for each in members for it in links_of(each) if it in traces}
    guests = [traces[it]._replace(is_guest=True) for it in linked - {each.id for each in members}]
    everyone = (*members, *guests)
    present = {at for each in everyone for at in each.items}
    starts = {each.reaches_from for each in everyone}
    kept = present.union(*(periods[each.group] for each in everyone))
    expired = {each for each in starts - kept if each >= surveyed_from}
    # Scoring again what has lost its start could only make its results worse.
    if all(each.is_covered and each.reaches_from in expired for each in members):
        return []
    company = sorted((each.id, sorted(each.items.items())) for each in everyone)
    digest = hashlib.blake2b(repr(company).encode(), digest_size=8).hexdigest()
    # A result that was saved has no digest, and no need of one while it stands alone.
    fitting = {digest} if company[1:] else {digest, None}
    if not any(each.is_due or each.group not in fitting for each in members):
        return []
    first = min(present | (starts - expired), key=lambda period: (is_undated(period), period))
    return [*(each._replace(group=digest, reaches_from=first) for each in members), *guests]


def jobs_of(groups: list[list[Trace]], bucket_of: Mapping[str, int]) -> list[list[Trace]]:
    """Neighbours in a partition go together, so that a job reads few of its groups of rows."""
    size = min(max(sum(map(weight, groups)) // _FEWEST_JOBS, _SMALLEST_JOB), _LARGEST_JOB)
    jobs: list[dict[str, Trace]] = []
    room = 0
    for group in sorted(groups, key=lambda it: (min(it[0].items), bucket_of[it[0].id], it[0].id)):
        if (room := room - weight(group)) < 0:
            jobs.append({})
            room = size - weight(group)
        jobs[-1] |= {it.id: it for it in group if not (it.is_guest and it.id in jobs[-1])}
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
        linked = (traces[each] for each in links_of(trace) if each in traces)
        yield [trace.id, *(each.id for each in linked if each.leads_on or not trace.has_agent)]
    yield from (offering[key] + seeking[key] for key in offering.keys() & seeking.keys())


def _keys(trace: Trace, side: str) -> list[str]:
    return [each.removeprefix(side) for each in trace.ties if each.startswith(side)]
