"""Which traces must be rebuilt together, because they may hold parts of one run.

A trace offers keys and seeks keys; a link seeks the id of its target. Traces on both sides of a key
are put in one group when they arrive, so finding a trace's fellows never takes a search.
"""

import secrets
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from tracejury.store._statements import AMONG, Cursor, change
from tracejury.trajectory._ties import Ties

if TYPE_CHECKING:
    from tracejury.store._database import Database

MOST_TRACES = 1_000
"""In one group. It bounds what a late span can cost."""


@dataclass(eq=False, slots=True)
class Group:
    trace_ids: list[str]
    cut: bool = False
    """It would have grown past the limit, so its runs may lack parts."""
    changed: bool = False


@dataclass(slots=True)
class _Knot:
    """The traces on each side of one key."""

    offering: set[str] = field(default_factory=set)
    seeking: set[str] = field(default_factory=set)
    vital: bool = True
    """Whether a run can lack a part for want of it."""


def groups_of(cursor: Cursor, traces: Collection[str]) -> dict[str, Group]:
    """The group of each of these traces, and of each of their fellows."""
    rows = cursor.execute(
        f"""SELECT list(trace_id ORDER BY trace_id), bool_or(cut) FROM _store.groups
            WHERE group_id IN (SELECT group_id FROM _store.groups WHERE trace_id {AMONG})
            GROUP BY group_id""",
        [list(traces)],
    ).fetchall()
    stored = [Group(*row) for row in rows]
    alone = {trace: Group([trace]) for trace in traces}
    return alone | {trace: group for group in stored for trace in group.trace_ids}


def regroup(database: "Database", cursor: Cursor, ties: Mapping[str, Ties]) -> list[str]:
    """Keep the traces' ties in place of their old ones. Gives a trace of each group newly cut."""
    had_ties = _replace_ties(database, cursor, ties)
    knots = _knots(cursor, ties)
    knotted = {trace for knot in knots for trace in knot.offering | knot.seeking}
    # A trace looks like a fragment until its agent span arrives.
    if loose := had_ties - knotted:
        change(cursor, f"DELETE FROM _store.groups WHERE trace_id {AMONG}", list(loose))
    if not knots:
        return []

    groups = groups_of(cursor, knotted)
    whole = [trace for trace, group in groups.items() if not group.cut]
    for knot in knots:
        first, *others = (*sorted(knot.offering), *sorted(knot.seeking))
        for other in others:
            _merge(groups, groups[first], groups[other], knot.vital)
    _write(database, cursor, {group for group in groups.values() if group.changed})
    return list({groups[trace]: trace for trace in whole if groups[trace].cut}.values())


def _replace_ties(database: "Database", cursor: Cursor, ties: Mapping[str, Ties]) -> set[str]:
    """Gives the traces that had some before."""
    old = cursor.execute(
        f"DELETE FROM _store.ties WHERE trace_id {AMONG} RETURNING trace_id", [list(ties)]
    ).fetchall()
    rows = [
        {"trace_id": trace, "key": key, "seeks": seeks}
        for trace, own in ties.items()
        for seeks, keys in ((False, own.offers), (True, own.seeks | own.linked))
        for key in keys
    ]
    database.insert(cursor, "ties", rows)
    return {trace for (trace,) in old}


def _knots(cursor: Cursor, ties: Mapping[str, Ties]) -> list[_Knot]:
    """The keys of these traces that are both offered and sought."""
    knots: defaultdict[str, _Knot] = defaultdict(_Knot)
    for trace, own in ties.items():
        knots[trace].offering.add(trace)
        for key in own.offers:
            knots[key].offering.add(trace)
        for key in own.seeks | own.linked:
            knots[key].seeking.add(trace)
    holders = cursor.execute(
        f"""SELECT key, seeks, min(trace_id, {MOST_TRACES + 1}) FROM _store.ties
            WHERE key {AMONG} GROUP BY key, seeks""",
        [list(knots)],
    ).fetchall()
    for key, seeks, traces in holders:
        (knots[key].seeking if seeks else knots[key].offering).update(traces)

    linked = {target for own in ties.values() for target in own.linked}
    linked.update(trace for trace in ties if knots[trace].seeking)
    for target, leads_on in _targets(cursor, linked):
        knots[target].offering.add(target)
        knots[target].vital = leads_on
    return [
        knot
        for _, knot in sorted(knots.items())
        if knot.offering and knot.seeking and len(knot.offering | knot.seeking) > 1
    ]


def _targets(cursor: Cursor, traces: Collection[str]) -> list[tuple[str, bool]]:
    """Those that are stored, and whether each is more than a dispatcher of unrelated jobs."""
    if not traces:
        return []
    return cursor.execute(
        f"""SELECT trace_id, bool_or(operation IS NOT NULL OR links::VARCHAR != '[]')
            FROM _store.spans WHERE trace_id {AMONG} GROUP BY trace_id""",
        [list(traces)],
    ).fetchall()


def _merge(groups: dict[str, Group], one: Group, other: Group, vital: bool) -> None:
    if one is other:
        return
    small, large = sorted((one, other), key=lambda group: len(group.trace_ids))
    if len(small.trace_ids) + len(large.trace_ids) <= MOST_TRACES:
        large.trace_ids += small.trace_ids
        large.cut |= small.cut
        large.changed = True
        groups.update(dict.fromkeys(small.trace_ids, large))
    elif vital:
        for group in (one, other):
            group.changed |= not group.cut
            group.cut = True


def _write(database: "Database", cursor: Cursor, groups: Collection[Group]) -> None:
    rows = [
        {"trace_id": trace, "group_id": group_id, "cut": group.cut}
        for group, group_id in ((group, secrets.randbits(63)) for group in groups)
        for trace in group.trace_ids
    ]
    if rows:
        traces = [row["trace_id"] for row in rows]
        change(cursor, f"DELETE FROM _store.groups WHERE trace_id {AMONG}", traces)
        database.insert(cursor, "groups", rows)
