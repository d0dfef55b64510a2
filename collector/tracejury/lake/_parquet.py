"""Batches as Parquet files, and many of them as one data set."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
import pyarrow.parquet as pq

from tracejury.lake._layout import REQUESTS_AT_ONCE, Batch, Lake, Partition
from tracejury.lake._tables import RESULTS, TIMES, schema_of
from tracejury.trajectory import TracejuryError

_Answer = TypeVar("_Answer")
# Rows are sorted by trace, so whoever wants some traces reads only the groups that hold them.
_ROW_GROUP = 2_048
_TRIES = 4
_SIGNS_OF_A_LOST_FILE = ("No such file", "does not exist '", "NO_SUCH_KEY", "RESOURCE_NOT_FOUND")


def write_rows(lake: Lake, path: str, rows: pa.Table) -> None:
    sink = pa.BufferOutputStream()
    pq.write_table(rows, sink, compression="zstd", row_group_size=_ROW_GROUP)
    lake.files.write(path, sink.getvalue())


def write_telemetry(
    lake: Lake, table: str, partition: Partition, stem: str, rows: pa.Table
) -> None:
    batch = Batch(partition, f"{stem}-{rows.nbytes}")
    write_rows(
        lake,
        batch.path(table),
        rows.sort_by([(it, "ascending") for it in ("trace_id", TIMES[table])]),
    )


def write_results(
    lake: Lake, partition: Partition, stem: str, tables: Mapping[str, pa.Table]
) -> None:
    """Every table gets its file, rows or none, so that a missing one is never taken for empty."""
    batch = Batch(partition, f"{stem}-{sum(each.nbytes for each in tables.values())}")
    for table in RESULTS:
        rows, schema = tables[table], schema_of(table)
        columns = dict(zip(rows.column_names, rows.columns, strict=True))
        columns["_batch"] = pa.repeat(batch.name, rows.num_rows)
        whole = pa.table([columns[name] for name in schema.names], schema=schema)
        key = "trace_id" if table == "traces" else "_trace"
        write_rows(lake, batch.path(table), whole.sort_by(key))


def side_by_side(work: Callable[[Partition], None], partitions: Iterable[Partition]) -> None:
    """Most of the time is spent waiting for the bucket."""
    with ThreadPoolExecutor(REQUESTS_AT_ONCE) as threads:
        list(threads.map(work, partitions))


def split(rows: pa.Table, places: Iterable[Partition]) -> dict[Partition, pa.Table]:
    numbers = defaultdict(list)
    for number, place in enumerate(places):
        numbers[place].append(number)
    return {place: rows.take(own) for place, own in numbers.items()}


def data_set(
    lake: Lake, table: str, batches: Sequence[Batch], *, numbered: bool = False
) -> ds.Dataset:
    """A condition on the table's time passes over other periods' files without opening them.

    If it is `numbered`, the column `_file` says which file each row is in.
    """
    schema, known = schema_of(table), [_within(lake, table, each.partition) for each in batches]
    if numbered:
        schema = schema.append(pa.field("_file", pa.int64()))
        known = [each & (pc.field("_file") == number) for number, each in enumerate(known)]
    return files_as_one(lake, schema, [each.path(table) for each in batches], known)


def files_as_one(
    lake: Lake, schema: pa.Schema, paths: list[str], known: list[ds.Expression] | None = None
) -> ds.Dataset:
    return ds.FileSystemDataset.from_paths(
        paths, schema, ds.ParquetFileFormat(), lake.files.system, known
    )


def among(column: str, values: Sequence[str]) -> ds.Expression:
    """With its bounds, by which groups of rows are passed over."""
    field = pc.field(column)
    return (field >= min(values)) & (field <= max(values)) & field.isin(values)


def despite_compaction(attempt: Callable[[], _Answer]) -> _Answer:
    """A file can be merged away between its listing and its reading. The attempt lists anew."""
    for _ in range(_TRIES - 1):
        try:
            return attempt()
        except (OSError, duckdb.Error, TracejuryError) as error:
            if not any(sign in str(error) for sign in _SIGNS_OF_A_LOST_FILE):
                raise
    return attempt()


def _within(lake: Lake, table: str, partition: Partition) -> ds.Expression:
    if table not in TIMES:
        return pc.scalar(True)
    time, start = pc.field(TIMES[table]), partition.start
    first, last = (pa.scalar(it, pa.timestamp("us")) for it in (start, start + lake.layout.length))
    return ((time >= first) | time.is_null()) & ((time < last) | time.is_null())
