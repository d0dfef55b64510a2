"""Making the layout in a new file, and bringing an older file's up to date."""

import time
from pathlib import Path

from tracejury.store._schema import FORMAT_VERSION, HISTORY, LABELS, PUBLISHING, SCHEMA, VIEWS
from tracejury.store._statements import Cursor, column
from tracejury.trajectory import TracejuryError

# Each leads from its format to the next. The views are made anew after the last.
_MIGRATIONS = {
    1: """
    ALTER TABLE _store.spans ADD size BIGINT DEFAULT 4096;
    ALTER TABLE _store.spans ADD arrival BIGINT DEFAULT 0;
    ALTER TABLE _store.spans ADD received_at DOUBLE DEFAULT {now};
    ALTER TABLE _store.spans ADD settled BOOLEAN;
    ALTER TABLE _store.logs ADD size BIGINT DEFAULT 4096;
    ALTER TABLE _store.logs ADD arrival BIGINT DEFAULT 0;
    ALTER TABLE _store.logs ADD received_at DOUBLE DEFAULT {now};
    ALTER TABLE _store.logs ADD settled BOOLEAN;
    ALTER TABLE _store.runs ADD size BIGINT DEFAULT 65536;
    ALTER TABLE _store.runs ADD final BOOLEAN DEFAULT true;
    CREATE TABLE _store.stale (run_id VARCHAR);
    CREATE TABLE _store.progress AS SELECT
        greatest(0, (SELECT max(arrival) FROM _store.pending),
                    (SELECT max(arrival) FROM _store.untied),
                    (SELECT max(saved_after) FROM _store.runs)) AS queued,
        0::BIGINT AS bulk;
    """,
    2: """
    ALTER TABLE _store.runs ALTER trajectory TYPE BLOB USING encode(trajectory);
    ALTER TABLE _store.runs ALTER report TYPE BLOB USING encode(report);
    """,
    3: HISTORY,
    4: LABELS + PUBLISHING,
}


def bring_up_to_date(cursor: Cursor, path: Path, *, create: bool, read_only: bool) -> None:
    """In one transaction, so that a file is never left between two formats."""
    tables = "SELECT table_schema || '.' || table_name FROM information_schema.tables"
    found = column(cursor, tables)
    if create and not found:
        cursor.execute(f"BEGIN; {SCHEMA} {VIEWS} COMMIT")
        return
    if "_store.format" not in found:
        raise TracejuryError(f"{path} is not a tracejury store")
    [version] = column(cursor, "SELECT max(version) FROM _store.format")
    if version == FORMAT_VERSION:
        return
    formats = f"{path} has store format {version}, and this tracejury reads {FORMAT_VERSION}"
    if version not in _MIGRATIONS:
        raise TracejuryError(f"{formats}; upgrade tracejury")
    if read_only:
        raise TracejuryError(f"{formats}; it must be writable once, to be brought up to date")
    steps = "".join(_MIGRATIONS[each] for each in range(version, FORMAT_VERSION))
    cursor.execute(
        f"""BEGIN; {steps.format(now=time.time())} {VIEWS}
            UPDATE _store.format SET version = {FORMAT_VERSION}; COMMIT"""
    )
