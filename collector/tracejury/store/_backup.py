"""Copying a store while it is written, as pieces that can cross a network.

DuckDB itself may touch no other file, so the rows go through Arrow. A piece is an Arrow stream of
one batch, whose schema names its table. An empty piece ends the copy.
"""

import os
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa

from tracejury.store._database import Database
from tracejury.store._schema import FORMAT_VERSION, TABLES
from tracejury.store._statements import change
from tracejury.trajectory import TracejuryError

_ROWS_READ_AT_ONCE = 256
_PIECE_BYTES = 8 * 2**20
_FORMAT = str(FORMAT_VERSION).encode()


def pieces(database: Database) -> Iterator[bytes]:
    """Of the store as it stood at one moment."""
    with database.snapshot() as cursor:
        for table in TABLES:
            with cursor.sql(f"FROM _store.{table}").to_arrow_reader(_ROWS_READ_AT_ONCE) as reader:
                batches, size = [], 0
                for batch in reader:
                    batches.append(batch)
                    if (size := size + batch.nbytes) >= _PIECE_BYTES:
                        yield _piece(table, batches)
                        batches, size = [], 0
                if batches:
                    yield _piece(table, batches)
    yield b""


def write_copy(source: Iterable[bytes], path: Path) -> None:
    """The file appears whole, or not at all."""
    if os.path.lexists(path):
        raise TracejuryError(f"{path} exists already")
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=f".{path.name}.") as folder:
            draft = Path(folder, "store")
            copy = Database(draft, create=True)
            try:
                _fill(copy, source)
                copy.checkpoint()
            finally:
                copy.close()
            draft.chmod(0o600)
            draft.rename(path)
    except OSError as error:
        raise TracejuryError(f"{path}: {error.strerror}") from error


def _piece(table: str, batches: list[pa.RecordBatch]) -> bytes:
    rows = pa.Table.from_batches(batches).combine_chunks()
    schema = rows.schema.with_metadata({"table": table, "format": _FORMAT})
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, schema, options=pa.ipc.IpcWriteOptions(compression="lz4")) as out:
        out.write_table(rows)
    return bytes(sink.getvalue())


def _fill(copy: Database, source: Iterable[bytes]) -> None:
    for piece in source:
        if not piece:
            return
        rows = pa.ipc.open_stream(piece).read_all()
        table = rows.schema.metadata[b"table"].decode()
        if rows.schema.metadata[b"format"] != _FORMAT or table not in TABLES:
            raise TracejuryError("the collector has another store format: use its version")
        with copy.writing() as cursor:
            if table == "progress":
                change(cursor, "DELETE FROM _store.progress")
            copy.insert_table(cursor, table, rows)
    raise TracejuryError("the copy was cut short, and has not been kept")
