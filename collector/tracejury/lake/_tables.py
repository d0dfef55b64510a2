"""The lake's tables. Each has the columns of the store's public table, and some of its own.

Those start with `_`, and hold what it takes to have the store's rows back.
"""

from functools import cache

import duckdb
import pyarrow as pa

from tracejury.store._schema import (
    LOG_FIELDS,
    PRIVATE_TO_RUNS,
    RUN_TABLES,
    SCHEMA,
    SPAN_FIELDS,
)

TELEMETRY = ("spans", "logs")
RESULTS = (*RUN_TABLES[1:], "runs", "traces")
"""In the order of writing. A row counts only once `traces` names its batch."""
HISTORY = ("releases", "profiles", "sign_offs", "labels")

TIMES = {
    "spans": "started_at",
    "logs": "logged_at",
    "runs": "started_at",
    "traces": "period_start",
}
"""The column whose period is the row's partition."""
IDENTITY = {"spans": ("trace_id", "span_id"), "logs": ("_digest", "_copy")}

_PRIVATE = {
    "spans": ("status_code", "size"),
    "logs": ("event_name", "digest", "copy", "size"),
    "runs": PRIVATE_TO_RUNS,
}
_PUBLIC = {
    "spans": SPAN_FIELDS,
    "logs": LOG_FIELDS,
    "runs": f"* EXCLUDE ({', '.join(PRIVATE_TO_RUNS)})",
}
_DERIVED = {
    "spans": ("started_at", "duration_ms", "status", "attributes"),
    "logs": ("event_name", "logged_at"),
}
_TRACES = pa.schema(
    {
        "trace_id": pa.string(),
        "period_start": pa.timestamp("us"),
        "items": pa.int64(),
        "state": pa.string(),
        "reason": pa.string(),
        "made_by": pa.string(),
        "made_at": pa.timestamp("us"),
        "_scorers": pa.string(),
        "_group": pa.string(),
        "_ties": pa.list_(pa.string()),
        "_reaches_from": pa.string(),
        "_batch": pa.string(),
    }
)
# A collector may have seen a part of a run, and the others have seen it whole.
RANK = "(made_by != 'collector', items, made_at, _batch)"


def winners(traces: str) -> str:
    """The row that stands for each trace in each period."""
    return f"""SELECT * FROM {traces} QUALIFY row_number() OVER (
                   PARTITION BY trace_id, period_start ORDER BY {RANK} DESC) = 1"""


def from_store(table: str) -> str:
    """The lake's columns, of the store's table. Results also get `_trace` and `_batch`."""
    own = (f", {name} AS _{name}" for name in _PRIVATE.get(table, ()))
    return _PUBLIC.get(table, "*") + "".join(own)


def to_store(table: str, *keeping: str) -> str:
    """The store's columns, of the lake's table."""
    dropped = [it for it in _DERIVED.get(table, ("_trace", "_batch")) if it not in keeping]
    renamed = ", ".join(f"_{name} AS {name}" for name in _PRIVATE.get(table, ()))
    columns = "*" + f" EXCLUDE ({', '.join(dropped)})" * bool(dropped)
    columns += f" RENAME ({renamed})" * bool(renamed)
    return columns + ", attributes AS long_attributes" * (table == "spans")


@cache
def _described() -> dict[str, tuple[pa.Schema, list[str]]]:
    described = {"traces": (_TRACES, list[str]())}
    with duckdb.connect() as empty:
        empty.execute(SCHEMA)
        for table in (*TELEMETRY, *RUN_TABLES, *HISTORY):
            of_results = ", '' AS _trace, '' AS _batch" * (table in RUN_TABLES)
            rows = empty.sql(f"SELECT {from_store(table)}{of_results} FROM _store.{table}")
            kinds = zip(rows.columns, rows.types, strict=True)
            described[table] = rows.to_arrow_table().schema, [n for n, t in kinds if t == "JSON"]
    return described


def schema_of(table: str) -> pa.Schema:
    return _described()[table][0]


def json_columns(table: str) -> list[str]:
    """In Parquet they are plain text, which every engine reads."""
    return _described()[table][1]
