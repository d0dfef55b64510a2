"""Stored runs as turns of conversations: whose history holds which."""

import hashlib
from collections.abc import Collection, Iterable
from typing import Literal, NamedTuple

from tracejury.store._json import dumps, encoded
from tracejury.store._statements import AMONG, Cursor, Row
from tracejury.trajectory import Trajectory
from tracejury.trajectory._conversation import (
    MOST_HISTORY_STEPS,
    Conversations,
    conversation_of,
    counts_for,
)


class Place(NamedTuple):
    """Where a run stands. Places sort in the order of the turns."""

    conversation: str
    start_ns: int
    run_id: str


class Turn(NamedTuple):
    run_id: str
    first_trace: str
    was_saved: bool
    """Its result was made elsewhere."""


def place_of(run: Trajectory) -> Place | None:
    """Made-up times do not say which turn came first, and a later one is no evidence."""
    key = conversation_of(run)
    if key is None or run.start_ns is None or run.made_up_times:
        return None
    return Place(dumps(key), run.start_ns, run.run_id)


def add_earlier_turns(runs: Iterable[Trajectory], stored: Iterable[Trajectory]) -> None:
    """Give each run its history, from among the others and from the stored turns."""
    fresh = {place: run for run in runs if (place := place_of(run))}
    turns = {place: run for run in stored if (place := place_of(run))} | fresh
    conversations = Conversations()
    for place in sorted(turns):
        (conversations.add_history if place in fresh else conversations.remember)(turns[place])


def turn_columns(run: Trajectory) -> Row:
    """`turn_digest` covers what the run gives to later turns, and is null if that is nothing."""
    if (place := place_of(run)) is None:
        return {}
    told = [step for step in run.steps if step.content]
    whole = encoded([place, [step.model_dump() for step in told]])
    digest = hashlib.blake2b(whole, digest_size=16).hexdigest()
    return {
        "turn_of": place.conversation,
        "turn_start_ns": place.start_ns,
        "turn_steps": sum(map(counts_for, told)),
        "turn_digest": digest if told else None,
    }


def earlier_turns(cursor: Cursor, places: Collection[Place], without: Collection[str]) -> list[str]:
    """The runs that the histories at these places draw on, leaving out the runs named."""
    among = f"turn_steps > 0 AND run_id NOT {AMONG}"
    return [turn.run_id for turn in _within_reach(cursor, places, "DESC", among, list(without))]


def later_turns(cursor: Cursor, places: Collection[Place]) -> list[Turn]:
    """The runs whose history reaches back to one of the places."""
    return _within_reach(cursor, places, "ASC", "true")


def _within_reach(
    cursor: Cursor,
    places: Collection[Place],
    order: Literal["ASC", "DESC"],
    condition: str,
    *parameters: object,
) -> list[Turn]:
    """Going one way from each place, the turns met before a history's worth of steps is passed."""
    if not places:
        return []
    way = f"PARTITION BY turn_of ORDER BY turn_start_ns {order}, run_id {order}, is_place"
    rows = cursor.execute(
        f"""WITH places AS (
                SELECT unnest(?::VARCHAR[]) AS turn_of, unnest(?::BIGINT[]) AS turn_start_ns,
                       unnest(?::VARCHAR[]) AS run_id, 0 AS steps, true AS is_place
            ), turns AS (
                SELECT turn_of, turn_start_ns, run_id, greatest(turn_steps, 1) AS steps,
                       false AS is_place, trace_ids[1] AS trace_id, saved_after
                FROM _store.runs SEMI JOIN places USING (turn_of) WHERE {condition}
            ), counted AS (
                SELECT *, sum(steps) OVER ({way} ROWS UNBOUNDED PRECEDING) - steps AS passed
                FROM (FROM places UNION ALL BY NAME FROM turns)
            )
            SELECT run_id, trace_id, saved_after IS NOT NULL FROM counted
            QUALIFY passed - max(passed) FILTER (is_place) OVER ({way} ROWS UNBOUNDED PRECEDING)
                    < {MOST_HISTORY_STEPS} AND NOT is_place""",
        [*map(list, zip(*places, strict=True)), *parameters],
    ).fetchall()
    return [Turn(*row) for row in rows]
