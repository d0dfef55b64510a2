"""The store's tables, as views of the lake's files."""

from datetime import UTC, datetime

from tracejury.lake._tables import (
    HISTORY,
    IDENTITY,
    TELEMETRY,
    TIMES,
    json_columns,
    schema_of,
    to_store,
    winners,
)
from tracejury.store._schema import RUN_TABLES, RUN_TIME

_NOT_PUBLIC = {"releases": ("heading",), "labels": ("person", "trace_ids", "span_id")}
_UNSCORED = """
WITH received AS (
    SELECT trace_id, date_trunc('{period}', time)::TIMESTAMP AS period_start,
        count(DISTINCT item) AS items
    FROM ({items}) GROUP BY ALL
), periods AS (
    SELECT trace_id, coalesce(judged.items, 0) < received.items AS is_behind,
        if(is_behind, 'pending', state) AS state_now,
        if(is_behind, 'waiting for `tracejury rescore`', reason) AS reason_now
    FROM received LEFT JOIN _lake.winners AS judged USING (trace_id, period_start)
    WHERE period_start >= {first} OR year(period_start) = 1970
)
SELECT trace_id, state_now AS state, reason_now AS reason FROM periods WHERE state_now != 'scored'
QUALIFY row_number() OVER (PARTITION BY trace_id ORDER BY state_now != 'pending', state_now) = 1
"""


def files_view(table: str) -> str:
    return f"files_of_{table}"


def views(period: str, since: datetime | None) -> str:
    """`_lake` has each row once, and `_store` has it under the store's names."""
    moment = f"'{since.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f}'::TIMESTAMP" if since else None
    found = {"_lake.winners": winners(files_view("traces"))}
    for table in TELEMETRY:
        found[f"_lake.{table}"] = once(table, files_view(table))
        recent = (
            f"WHERE {TIMES[table]} >= {moment} OR year({TIMES[table]}) = 1970" if moment else ""
        )
        found[table] = f"SELECT {_public(table)} FROM _lake.{table} {recent}"
    for table in RUN_TABLES:
        rows = f"""FROM {files_view(table)} AS own SEMI JOIN _lake.winners
                   ON own._batch = winners._batch AND own._trace = winners.trace_id"""
        if moment and table == "runs":
            rows += f" WHERE {RUN_TIME} >= {moment}"
        elif moment:
            rows = f"FROM {files_view(table)} SEMI JOIN _lake.runs USING (_batch, _trace, run_id)"
        found[f"_lake.{table}"] = rows
        found[table] = f"SELECT {_public(table)} FROM _lake.{table}"
    found["_store.runs"] = f"SELECT {to_store('runs', '_trace', '_batch')} FROM _lake.runs"
    for table in HISTORY:
        # A store that left the lake and joined it again has published its rows twice.
        found[f"_store.{table}"] = f"SELECT DISTINCT *, 0 AS rowid FROM {files_view(table)}"
        found[table] = f"SELECT {_public(table)} FROM _store.{table}"
    first = f"date_trunc('{period}', {moment})" if moment else "'-infinity'"
    found["unscored"] = _UNSCORED.format(
        period=period, first=first, items=items(*map(files_view, TELEMETRY))
    )
    return "".join(f"CREATE OR REPLACE VIEW {name} AS {query};" for name, query in found.items())


def items(spans: str, logs: str) -> str:
    """What traces hold, with repeats."""
    return f"""SELECT trace_id, started_at AS time, span_id AS item, _size, operation, links
               FROM {spans}
               UNION ALL
               SELECT trace_id, logged_at, hex(_digest) || _copy, _size, NULL, '[]'
               FROM {logs} WHERE trace_id IS NOT NULL"""


def once(table: str, source: str) -> str:
    """Of a row that is in several files, the one in the first.

    Only the keys are gathered, and the text streams past them. A condition spares their files only
    if it is on a key, so the keys include the time.
    """
    key = ", ".join((*IDENTITY[table], TIMES[table]))
    firsts = f"SELECT {key}, min(_file) AS _file FROM {source} GROUP BY ALL"
    return f"SELECT * EXCLUDE (_file) FROM {source} JOIN ({firsts}) USING ({key}, _file)"


def _public(table: str) -> str:
    hidden = _NOT_PUBLIC.get(table, ())
    names = (it for it in schema_of(table).names if not it.startswith("_") and it not in hidden)
    return ", ".join(f'"{it}"{"::JSON" * (it in json_columns(table))} AS "{it}"' for it in names)
