"""What a store has that its lake has not. Retention waits for it."""

import math
import secrets
import time
from collections.abc import Collection
from typing import NamedTuple

from tracejury.store._database import Database
from tracejury.store._schema import OWN_TRACE
from tracejury.store._statements import AMONG, Cursor, change, column

_TRACES_AT_ONCE = 4_096
_WAITING = """(SELECT arrival, size, received_at FROM _store.spans WHERE arrival > {0}
               UNION ALL SELECT arrival, size, received_at FROM _store.logs WHERE arrival > {0})"""
# What a row takes in memory, apart from its text.
_ROW_BYTES = 256


class Plan(NamedTuple):
    """The arrivals that go into the files of one name."""

    after: int
    up_to: int
    stem: str
    is_cut: bool = True


class Waiting(NamedTuple):
    items: int = 0
    """Spans, log records, and traces whose result has changed."""
    size: int = 0
    since: float = math.inf


def lake_of(database: Database) -> tuple[str | None, str | None]:
    """Its address, and its id once it has been reached."""
    with database.reading() as cursor:
        found = cursor.execute("SELECT url, lake_id FROM _store.lake").fetchall()
    return next(((url, lake_id) for url, lake_id in found), (None, None))


def set_lake(database: Database, url: str | None, lake_id: str | None = None) -> None:
    """Another lake than before is given all that the store holds."""
    if lake_of(database) == (url, lake_id):
        return
    with database.writing() as cursor:
        change(cursor, "DELETE FROM _store.unpublished")
        if url is None:
            change(cursor, "DELETE FROM _store.lake")
            return
        [own_id] = column(cursor, "DELETE FROM _store.lake RETURNING store_id") or [None]
        row = "INSERT INTO _store.lake (url, lake_id, store_id, published) VALUES (?, ?, ?, -1)"
        change(cursor, row, url, lake_id, own_id or secrets.token_hex(8))
        traces = f"""SELECT unnest(list_append(trace_ids, {OWN_TRACE})) FROM _store.runs
                     UNION ALL SELECT trace_id FROM _store.passed_over"""
        change(cursor, f"INSERT INTO _store.unpublished SELECT *, ? FROM ({traces})", time.time())


def store_id(cursor: Cursor) -> str:
    return str(column(cursor, "SELECT store_id FROM _store.lake")[0])


def note_changes(database: Database, cursor: Cursor, traces: Collection[str]) -> None:
    if traces and column(cursor, "SELECT 1 FROM _store.lake"):
        now = time.time()
        database.insert(cursor, "unpublished", [{"trace_id": t, "noted_at": now} for t in traces])


def note_label(cursor: Cursor, run_id: str) -> None:
    """With a time below zero: it holds retention back, but the run's result is not new."""
    statement = f"""INSERT INTO _store.unpublished
        SELECT {OWN_TRACE}, ? FROM _store.runs, _store.lake WHERE run_id = ?"""
    change(cursor, statement, -time.time(), run_id)


def plan(database: Database, stem: str, most_bytes: int) -> Plan | None:
    """The one that was not carried out, or else a new one."""
    with database.snapshot() as cursor:
        [(after, up_to, planned)] = cursor.execute(
            "SELECT published, planned, planned_stem FROM _store.lake"
        ).fetchall()
        if planned:
            return Plan(after, up_to, planned)
        [(up_to, last)] = cursor.execute(
            f"""SELECT max(arrival) FILTER (earlier < ?), max(arrival) FROM (
                    SELECT arrival, sum(bytes) OVER (ORDER BY arrival) - bytes AS earlier FROM (
                        SELECT arrival, sum(size + {_ROW_BYTES}) AS bytes
                        FROM {_WAITING.format(after)} GROUP BY arrival))""",
            [most_bytes],
        ).fetchall()
    if up_to is None:
        return None
    with database.writing() as cursor:
        change(cursor, "UPDATE _store.lake SET planned = ?, planned_stem = ?", up_to, stem)
    return Plan(after, up_to, stem, is_cut=up_to < last)


def carried_out(database: Database) -> None:
    with database.writing() as cursor:
        change(cursor, "UPDATE _store.lake SET published = planned, planned_stem = NULL")


def changed_traces(cursor: Cursor, most_bytes: int) -> tuple[list[tuple[str, float]], bool]:
    """The earliest notes, and whether there are more."""
    query = f"FROM _store.unpublished ORDER BY rowid LIMIT {_TRACES_AT_ONCE + 1}"
    if not (notes := cursor.execute(query).fetchall()):
        return [], False
    sizes = dict(
        cursor.execute(
            f"SELECT {OWN_TRACE} AS own, sum(size) FROM _store.runs WHERE own {AMONG} GROUP BY own",
            [[trace for trace, _ in notes]],
        ).fetchall()
    )
    taken = 0
    while taken < min(len(notes), _TRACES_AT_ONCE) and most_bytes > 0:
        most_bytes -= sizes.pop(notes[taken][0], 0)
        taken += 1
    return notes[:taken], taken < len(notes)


def strike_off(database: Database, notes: Collection[tuple[str, float]]) -> None:
    """A trace that has changed again meanwhile has another note, which stays."""
    with database.writing() as cursor:
        change(
            cursor,
            """DELETE FROM _store.unpublished AS note
               USING (SELECT unnest(?::VARCHAR[]) AS trace_id, unnest(?::DOUBLE[]) AS noted_at) done
               WHERE note.trace_id = done.trace_id AND note.noted_at = done.noted_at""",
            *map(list, zip(*notes, strict=True)),
        )


def waiting(cursor: Cursor) -> Waiting:
    for published in column(cursor, "SELECT published FROM _store.lake"):
        [(rows, size, since, results)] = cursor.execute(
            f"""SELECT count(*), coalesce(sum(size), 0), min(received_at),
                       (SELECT count(DISTINCT trace_id) FROM _store.unpublished)
                FROM {_WAITING.format(published)}"""
        ).fetchall()
        return Waiting(rows + results, size, math.inf if since is None else since)
    return Waiting()


def held_back(cursor: Cursor) -> float:
    """Retention may delete only what was received before this moment."""
    if not column(cursor, "SELECT 1 FROM _store.lake"):
        return math.inf
    [of_results] = column(
        cursor,
        f"""WITH noted AS (SELECT trace_id FROM _store.unpublished)
            SELECT min(received_at) FROM (
                SELECT received_at FROM _store.spans SEMI JOIN noted USING (trace_id)
                UNION ALL SELECT received_at FROM _store.logs SEMI JOIN noted USING (trace_id)
                UNION ALL SELECT epoch(scored_at) FROM _store.runs WHERE {OWN_TRACE} IN (FROM noted)
            )""",
    )
    return min(waiting(cursor).since, math.inf if of_results is None else of_results)
