"""What one bucket holds that is not scored as it stands, and what that is tied to."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import duckdb

from tracejury.lake._layout import Batch, Lake, Partition
from tracejury.lake._parquet import among, data_set, despite_compaction
from tracejury.lake._tables import TELEMETRY, to_store, winners
from tracejury.lake._views import once
from tracejury.semconv import _standard as standard
from tracejury.store._statements import Cursor, Row
from tracejury.store._tasks import Stored
from tracejury.store._traces import LARGEST, UNCLEAR, is_plain
from tracejury.trajectory._ties import ties_of

OFFERS, SEEKS, LINKS = "offers ", "seeks ", "links "
_BYTES_AT_ONCE = 32 * 2**20
_MEMORY = "250MB"


class Trace(NamedTuple):
    id: str
    periods: tuple[str, ...]
    size: int
    is_due: bool
    is_covered: bool
    """A result that did not fail accounts for all that it holds."""
    leads_on: bool
    """It is more than a dispatcher of unrelated jobs."""
    ties: tuple[str, ...]
    kept: tuple[Batch, ...]
    """Where its results are, if they may stand as long as its runs are the same."""
    reaches_from: str
    """The first period of all that was last scored together with it."""


def survey(
    lake: Lake, bucket: int, first_period: str, scorers: str, only: Sequence[str] | None = None
) -> list[Trace]:
    """The traces that are due or have ties; or else `only` these, whatever they are."""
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
            traces = [_trace(lake, bucket, row, outlines.get(row["trace_id"])) for row in found]
    unclear = {key for key, each in outlines.items() if not each["is_clear"]}
    ties = dict(_ties(lake, batches, [it for it in traces if it.id in unclear]))
    return (it._replace(ties=(*it.ties, *ties.get(it.id, ()))) for it in traces)


# A lake only gains rows, so a trace has changed exactly when it has more of them than were scored.
_STATES = f"""
CREATE TABLE states AS WITH received AS (
    SELECT trace_id, date_trunc('{{period}}', time)::TIMESTAMP AS period_start,
        count(DISTINCT item) AS items, sum(_size) AS size, bool_or(leads_on) AS leads_on
    FROM (SELECT trace_id, started_at AS time, span_id AS item, _size,
              operation IS NOT NULL OR links != '[]' AS leads_on FROM spans
          UNION ALL
          SELECT trace_id, logged_at, hex(_digest) || _copy, _size, false FROM logs
          WHERE trace_id IS NOT NULL)
    GROUP BY ALL
), periods AS (
    SELECT trace_id, period_start, size, leads_on, made_by, _ties, _batch, _reaches_from,
        coalesce(judged.items >= received.items AND state IN ('scored', 'skipped'), false)
            AS covered,
        made_by = 'saved' OR _scorers = $scorers AND state != 'failed' AS stands
    FROM received LEFT JOIN ({winners("traces")}) AS judged USING (trace_id, period_start)
)
SELECT trace_id, list(period_start ORDER BY period_start) AS periods, sum(size)::BIGINT AS size,
    bool_or(leads_on) AS leads_on, bool_and(covered) AS is_covered,
    NOT bool_and(covered AND coalesce(stands, false)) AS is_due,
    bool_and(covered AND _ties IS NOT NULL) AS is_known, any_value(_ties) AS ties,
    coalesce(list((period_start, _batch)) FILTER (stands), []) AS kept,
    min(_reaches_from) AS reaches_from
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


def _trace(lake: Lake, bucket: int, row: Row, outline: Row | None) -> Trace:
    period_of = lake.layout.period_of
    periods = tuple(map(period_of, row["periods"]))
    return Trace(
        row["trace_id"],
        periods,
        row["size"],
        row["is_due"],
        row["is_covered"],
        row["leads_on"],
        ties=tuple(outline["ties"] if outline else row["ties"] or ()),
        kept=tuple(Batch(Partition(period_of(at), bucket), name) for at, name in row["kept"]),
        reaches_from=row["reaches_from"] or periods[0],
    )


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
    periods = {period for each in traces for period in each.periods}
    with duckdb.connect(config={"threads": 1}) as engine:
        for table, order in (("spans", "start_ns, span_id"), ("logs", "logged_at, position")):
            files = data_set(
                lake, table, [b for b in batches[table] if b.partition.period in periods]
            )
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
