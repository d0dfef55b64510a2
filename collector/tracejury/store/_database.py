"""Opening the file, and its transactions."""

import os
import shutil
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from tracejury.store._migrations import bring_up_to_date
from tracejury.store._schema import TABLES
from tracejury.store._statements import USE, Cursor, Row, change, column
from tracejury.trajectory import TracejuryError

# Users' queries share this instance with the writer, so it is confined as a whole.
SETTINGS: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "allow_community_extensions": False,
    "allow_persistent_secrets": False,
    "python_enable_replacements": False,
    "max_temp_directory_size": "4GB",
    # What waits for a checkpoint is held in memory, uncompressed.
    "checkpoint_threshold": "64MB",
}
CONFINE = """SET enable_external_access = false; SET GLOBAL TimeZone = 'UTC';
    SET allowed_configs = ['enable_optimizer', 'max_vacuum_tasks', 'memory_limit', 'search_path'];
    SET lock_configuration = true"""
# A checkpoint writes a row group again when it merges it, so a large one costs time and memory.
_ROW_GROUP = 16_384
# DuckDB decompresses 2,048 rows at a time, whatever their size. Unmerged, a row group holds no more
# than one checkpoint's bytes; so merging stops for good once a store has many very large rows.
_BULKY_ROW, _MOST_BULK = 32 * 2**10, 32 * 2**20
# For the next checkpoint, which can also use free blocks within the file; and for the log.
_SPARE_DISK, _LEAST_DISK = 32 * 2**20, 8 * 2**20
_REUSABLE = """SELECT free_blocks * block_size FROM pragma_database_size()
               WHERE database_name = current_database()"""
_MAGIC = slice(8, 12), b"DUCK"

# A file lock does not keep out its own process, and is lost when that closes any handle on it.
_open_here: set[Path] = set()
_open_here_lock = threading.Lock()


@dataclass(frozen=True, slots=True)
class Share:
    """What DuckDB may take of the machine."""

    memory: int = 10**9
    """Its cache grows to fill this."""
    memory_for_bulk: int = 10**9
    """For a store with many very large rows."""
    threads: int | None = None
    """For one statement. None is one for each core."""


WHOLE = Share()


class StoreHeldError(TracejuryError):
    """Someone else has the file open."""


class StoreFailedError(TracejuryError):
    """The database could not do what was asked, though it may later: the disk is full, say."""


class DiskFullError(StoreFailedError):
    pass


class Database:
    """One open file. Any thread may read; writers take turns."""

    def __init__(self, path: Path, *, create: bool, share: Share = WHOLE) -> None:
        self.path = path
        self._share = share
        self._reusable = 0
        self.broken: str | None = None
        """Why only a new process can go on with the file, if that is so."""
        real = path.resolve()
        self._files = (real, real.with_name(f"{real.name}.wal"))
        self._turn = threading.Lock()
        with ExitStack() as opened:
            opened.enter_context(_claim(path))
            read_only = _check(path, create)
            config = SETTINGS | {
                "memory_limit": f"{share.memory}B",
                "temp_directory": f"{real}.tmp",
            }
            config |= {"threads": share.threads} if share.threads else {}
            self._connection = opened.enter_context(duckdb.connect(config=config))
            _attach(self._connection, path, read_only)
            with self.reading() as cursor:
                cursor.execute(CONFINE)
                bring_up_to_date(cursor, path, create=create, read_only=read_only)
                self._schemas = {table: _arrow_schema(cursor, table) for table in TABLES}
                self._add_bulk(cursor, 0)
            self._opened = opened.pop_all()

    def close(self) -> None:
        with self._turn:
            self._opened.close()

    @contextmanager
    def reading(self) -> Iterator[Cursor]:
        try:
            with self._connection.cursor() as cursor:
                cursor.execute(USE)
                yield cursor
        except duckdb.Error as error:
            if isinstance(error, duckdb.FatalException):
                self.broken = first_line(error)
            raise StoreFailedError(f"{self.path}: {first_line(error)}") from error
        except MemoryError as error:
            raise StoreFailedError(f"{self.path}: out of memory") from error
        except RuntimeError as error:
            if str(error) == "Query interrupted":  # As DuckDB reports a Ctrl-C.
                raise KeyboardInterrupt from None
            raise

    @contextmanager
    def snapshot(self) -> Iterator[Cursor]:
        """Its queries all see the store as it stood at one moment."""
        with self.reading() as cursor:
            cursor.begin()
            yield cursor

    @contextmanager
    def writing(self) -> Iterator[Cursor]:
        """A transaction that is on disk when the block ends. Closing the cursor rolls it back."""
        with self._turn, self.snapshot() as cursor:
            yield cursor
            cursor.commit()

    def checkpoint(self) -> None:
        with self._turn, self.reading() as cursor:
            cursor.execute("CHECKPOINT")

    def size(self) -> int:
        return sum(map(_size, self._files))

    def lacks_room(self) -> bool:
        """Room is kept for the next checkpoint: without it, not even a deletion would succeed."""
        free, log = self._free_and_log()
        return free < _LEAST_DISK or free + self._reusable < log + _SPARE_DISK

    def make_room(self) -> None:
        """On a disk that is nearly full, empty the log, and count what deletions have freed."""
        free, log = self._free_and_log()
        if free >= log + _SPARE_DISK:
            self._reusable = 0
        elif free + self._reusable >= log / 2 + _LEAST_DISK:  # Or the checkpoint would fail.
            self.checkpoint()
            with self.reading() as cursor:
                [self._reusable] = column(cursor, _REUSABLE)

    def _free_and_log(self) -> tuple[int, int]:
        real, log = self._files
        return shutil.disk_usage(real.parent).free, _size(log)

    def insert(self, cursor: Cursor, table: str, rows: Sequence[Row]) -> None:
        """A column that a row leaves out is null."""
        if rows:
            self.insert_table(cursor, table, pa.Table.from_pylist(rows, self._schemas[table]))

    def insert_columns(self, cursor: Cursor, table: str, columns: Mapping[str, list[Any]]) -> None:
        self.insert_table(cursor, table, pa.Table.from_pydict(columns, self._schemas[table]))

    def insert_table(self, cursor: Cursor, table: str, rows: pa.Table) -> None:
        if self._merges and (size := rows.nbytes) > _BULKY_ROW * len(rows):
            self._add_bulk(cursor, size)
        # It has nothing to improve in a plain copy, and takes a third of a small insert's time.
        cursor.execute("SET SESSION enable_optimizer = false")
        cursor.from_arrow(rows).insert_into(f"tracejury._store.{table}")
        cursor.execute("SET SESSION enable_optimizer = true")

    def _add_bulk(self, cursor: Cursor, size: int) -> None:
        if size:
            change(cursor, "UPDATE _store.progress SET bulk = bulk + ?", size)
        self._merges: bool = column(cursor, "SELECT bulk FROM _store.progress")[0] < _MOST_BULK
        if not self._merges:
            memory = self._share.memory_for_bulk
            cursor.execute(f"SET max_vacuum_tasks = 0; SET memory_limit = '{memory}B'")


def _arrow_schema(cursor: Cursor, table: str) -> pa.Schema:
    """Text that is declared to be JSON is not parsed on its way in."""
    empty = cursor.sql(f"FROM _store.{table} LIMIT 0")
    kinds = zip(empty.to_arrow_table().schema, empty.types, strict=True)
    return pa.schema(each.with_type(pa.json_()) if kind == "JSON" else each for each, kind in kinds)


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]


@contextmanager
def _claim(path: Path) -> Iterator[None]:
    real = path.resolve()
    with _open_here_lock:
        if real in _open_here:
            raise StoreHeldError(f"{path} is already open in this process")
        _open_here.add(real)
    try:
        yield
    finally:
        _open_here.discard(real)


def _size(file: Path) -> int:
    try:
        return file.stat().st_size
    except FileNotFoundError:
        return 0


def _check(path: Path, create: bool) -> bool:
    """Whether the file is to be opened read-only."""
    try:
        if path.exists():
            _check_magic(path)
            return not create and not os.access(path, os.W_OK)
        if not create:
            raise TracejuryError(f"{path}: no such store; `tracejury serve` makes one")
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise TracejuryError(f"{path}: {error.strerror}") from error
    return False


def _attach(connection: Cursor, path: Path, read_only: bool) -> None:
    """Attached, since a row group's size can be set no other way."""
    # An absolute path, because DuckDB gives meanings to names like `:memory:` and `md:x`.
    name = str(path.resolve()).replace("'", "''")
    mode = "READ_ONLY" if read_only else f"ROW_GROUP_SIZE {_ROW_GROUP}"
    try:
        connection.execute(f"ATTACH '{name}' AS tracejury ({mode})")
    except duckdb.Error as error:
        if "Could not set lock" in str(error):
            raise StoreHeldError(f"{path} is held by another process") from error
        raise TracejuryError(f"{path} cannot be opened: {first_line(error)}") from error


def _check_magic(path: Path) -> None:
    """DuckDB would open CSV, JSON and SQLite files as well, each in its own way."""
    place, magic = _MAGIC
    with path.open("rb") as file:
        if file.read(place.stop)[place] != magic:
            raise TracejuryError(f"{path} is not a tracejury store")
