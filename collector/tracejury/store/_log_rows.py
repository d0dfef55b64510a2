"""Log records to rows and back."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache

from tracejury.store._json import dumps, encoded, loads
from tracejury.store._span_rows import origin_columns, read_origin
from tracejury.store._statements import Row
from tracejury.trajectory._span import LogRecord

_VERBATIM = (
    "trace_id",
    "span_id",
    "event_name",
    "time_ns",
    "observed_ns",
    "severity_number",
    "severity_text",
    "flags",
    "dropped_attributes",
)


def log_rows(logs: Iterable[LogRecord]) -> list[Row]:
    """A record has no id, so a retry is known by its digest. Twins in one batch both count."""
    rows: list[Row] = []
    copies: Counter[bytes] = Counter()
    origin, of_origin = None, {}
    for log in logs:
        if log.origin is not origin:
            origin, of_origin = log.origin, origin_columns(log.origin)
        row = {name: getattr(log, name) for name in _VERBATIM} | of_origin
        row["body"] = None if log.body is None else dumps(log.body)
        row["attributes"] = dumps(log.attributes)
        whole = encoded(row)
        digest = hashlib.blake2b(whole, digest_size=16).digest()
        copies[digest] += 1
        rows.append(row | {"digest": digest, "copy": copies[digest], "size": len(whole)})
    return rows


def read_logs(rows: Iterable[Row]) -> Iterator[LogRecord]:
    origin = lru_cache(maxsize=256)(read_origin)
    for row in rows:
        yield LogRecord(
            **{name: row[name] for name in _VERBATIM},
            body=loads(row["body"] or "null"),
            attributes=loads(row["attributes"]),
            origin=origin(row["resource"], row["resource_schema_url"], row["scope"]),
        )
