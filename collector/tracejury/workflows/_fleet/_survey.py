"""What one bucket holds that is not scored as it stands, and what that is tied to."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

import duckdb

from tracejury.lake._layout import Batch, Lake
from tracejury.lake._parquet import among, data_set, despite_compaction
from tracejury.lake._tables import TELEMETRY, to_store, winners
from tracejury.lake._views import items, once
from tracejury.semconv import _standard as standard
from tracejury.store._statements import Cursor, Row
from tracejury.store._tasks import Stored
from tracejury.store._traces import LARGEST, UNCLEAR, is_plain
from tracejury.trajectory._ties import ties_of

OFFERS, SEEKS, LINKS = "offers ", "seeks ", "links "
STANDS = "(made_by = 'saved' OR _scorers = $scorers AND state != 'failed')"
"""Of a row of `traces`."""
_BYTES_AT_ONCE = 32 * 2**20
_MEMORY = "250MB"


class Trace(NamedTuple):
    id: str
    items: dict[str, int]
    """Its spans and log records, by period, in order."""
    size: int
    is_due: bool
    """For its own sake."""
    is_covered: bool
    """A result that did not fail accounts for all that it holds."""
    may_stand: bool
    """It has results that may be kept, if its runs are the same."""
    has_agent: bool
    leads_on: bool
    """It is more than a dispatcher of unrelated jobs."""
    ties: tuple[str, ...]
    group: str | None
    """A digest of all that it was scored together with."""
    reaches_from: str
    """The first period of those."""
    made_at: datetime | None
    """Of its latest result."""
    is_guest: bool = False
    """It is in a job only for the others' sake."""


def survey(
    lake: Lake, bucket: int, first_period: str, scorers: str, only: Sequence[str] | None = None
) -> list[Trace]:
    """The traces that are due or have ties; or else `only` these, whatever they are."""
    lake.confirm()
    with lake.files.errors():
        return despite_compaction(lambda: list(_survey(lake, bucket, first_period, scorers, only)))


def _survey(
    lake: Lake, bucket: int, first_period: str, scorers: str, only: Sequence[str] | None
) -> Iterator[Trace]:
    with tempfile.TemporaryDirectory(prefix="tracejury-") as spill:
        config: dict[str, Any] = {"threads": 1, "memory_limit": _MEMORY, "temp_directory": spill}
        with duckdb.connect(config=config) as engine:
            batches = {it: lake.batches(it, first_period, bucket) for it in (*TELEMETRY, "traces")}
            for table, own in batches.items():
                rows = data_set(lake, table, own)
                engine.register(table, rows.filter(among("trace_id", only)) if only else rows)
            engine.execute(_STATES.format(period=lake.layout.period), {"scorers": scorers})
            outlines = {each["trace_id"]: each for each in _outlines(engine)}
            wanted = "true" if only else "is_due OR NOT is_known OR len(ties) > 0"
            found = _rows(engine, f"FROM states WHERE {wanted} ORDER BY trace_id")
            traces = [_trace(lake, row, outlines.get(row["trace_id"])) for row in found]
    unclear = {key for key, each in outlines.items() if not each["is_clear"]}
    ties = dict(_ties(lake, batches, [it for it in traces if it.id in unclear]))
    return (it._replace(ties=(*it.ties, *ties.get(it.id, ()))) for it in traces)


# A lake only gains rows, so a trace has changed exactly when it has more of them than were scored.
_STATES = f"""
CREATE TABLE states AS WITH received AS (
    SELECT trace_id, date_trunc('{{period}}', time)::TIMESTAMP AS period_start,
        count(DISTINCT item) AS items, sum(_size) AS size,
        bool_or(operation IS NOT NULL OR links != '[]') AS leads_on,
        bool_or(operation IS NOT DISTINCT FROM 'agent') AS has_agent
    FROM ({items(*TELEMETRY)}) GROUP BY ALL
), periods AS (
    SELECT received.*, _ties, _group, _reaches_from, made_at,
        coalesce({STANDS}, false) AS stands,
        coalesce(judged.items >= received.items AND state IN ('scored', 'skipped'), false)
            AS covered
    FROM received LEFT JOIN ({winners("traces")}) AS judged USING (trace_id, period_start)
)
SELECT trace_id, list((period_start, items) ORDER BY period_start) AS items,
    sum(size)::BIGINT AS size, bool_or(leads_on) AS leads_on, bool_or(has_agent) AS has_agent,
    bool_and(covered) AS is_covered, bool_or(stands) AS may_stand,
    NOT bool_and(covered AND stands) OR count(DISTINCT _group) > 1 AS is_due,
    bool_and(covered AND _ties IS NOT NULL) AS is_known, any_value(_ties) AS ties,
    any_value(_group) AS "group", min(_reaches_from) AS reaches_from, max(made_at) AS made_at
FROM periods GROUP BY trace_id"""
_NAMED = ", ".join(
    f"""short_attributes ->> '$."{key}"'"""
    for key in (standard.CONVERSATION_ID, standard.SESSION_ID)
)
_OUTLINES = f"""
SELECT trace_id, list((span_id, parent_id, operation)) AS tree,
    bool_or({UNCLEAR}) OR trace_id IN (SELECT trace_id FROM logs WHERE span_id IS NOT NULL)
        AS unclear,
    bool_and(operation IS NULL AND events = '[]') AS is_idle,
    list_distinct(flatten(list([conversation_id, {_NAMED}]))) AS conversations
FROM spans SEMI JOIN (FROM states WHERE NOT is_known) USING (trace_id) GROUP BY trace_id"""


def _outlines(engine: Cursor) -> Iterator[Row]:
    """Most traces plainly have no ties but their conversation, and their text need not be read."""
    for row in _rows(engine, _OUTLINES):
        tree = {span: (parent, operation) for span, parent, operation in row.pop("tree")}
        is_idle = row["is_idle"] and not row["unclear"]
        row["is_clear"] = is_idle or (not row["unclear"] and is_plain(tree))
        turns = () if is_idle else row["conversations"]
        yield row | {
            "ties": [f"{side}conversation {it}" for it in turns for side in (OFFERS, SEEKS)]
        }


def _trace(lake: Lake, row: Row, outline: Row | None) -> Trace:
    counts = {lake.layout.period_of(start): count for start, count in row["items"]}
    row |= {
        "id": row["trace_id"],
        "items": counts,
        "ties": tuple(outline["ties"] if outline else row["ties"] or ()),
        "reaches_from": row["reaches_from"] or min(counts),
    }
    return Trace(**{name: row[name] for name in Trace._fields if name in row})


def _ties(
    lake: Lake, batches: dict[str, list[Batch]], traces: list[Trace]
) -> Iterator[tuple[str, list[str]]]:
    waiting = [each for each in reversed(traces) if each.size <= LARGEST]
    while waiting:
        some = [waiting.pop()]
        room = _BYTES_AT_ONCE - some[0].size
        while waiting and (room := room - waiting[-1].size) > 0:
            some.append(waiting.pop())
        for trace_id, stored in _read(lake, batches, some).items():
            # What cannot be tied cannot be rebuilt either, and is reported then.
            with suppress(Exception):
                own = ties_of(stored.telemetry())
                sides = {OFFERS: own.offers, SEEKS: own.seeks, LINKS: own.linked}
                yield trace_id, [side + key for side, keys in sides.items() for key in sorted(keys)]


def _read(lake: Lake, batches: dict[str, list[Batch]], traces: list[Trace]) -> dict[str, Stored]:
    found = {each.id: Stored() for each in traces}
    periods = {period for each in traces for period in each.items}
    with duckdb.connect(config={"threads": 1}) as engine:
        for table, order in (("spans", "start_ns, span_id"), ("logs", "logged_at, position")):
            own = [each for each in batches[table] if each.partition.period in periods]
            files = data_set(lake, table, own, numbered=True)
            engine.register("own", files.to_table(filter=among("trace_id", list(found))))
            query = (
                f"FROM ({once(table, 'own')}) SELECT {to_store(table)} WHERE span_id IS NOT NULL"
            )
            for row in _rows(engine, f"{query} ORDER BY {order}"):
                getattr(found[row["trace_id"]], table).append(row)
    return found


def _rows(engine: Cursor, query: str) -> Iterator[Row]:
    names = [each[0] for each in engine.execute(query).description]
    while rows := engine.fetchmany(1_024):
        yield from (dict(zip(names, row, strict=True)) for row in rows)
