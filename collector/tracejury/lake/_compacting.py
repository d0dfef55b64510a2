"""Merging a partition's small files, and dropping results that others have replaced.

Nothing is deleted before what replaces it is written, and readers count a row once. So this may
be cut short, or run twice at once, beside collectors and readers.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import duckdb
import pyarrow as pa

from tracejury.lake._layout import Batch, Lake, Partition, new_stem
from tracejury.lake._parquet import data_set, despite_compaction, write_results, write_telemetry
from tracejury.lake._tables import IDENTITY, RESULTS, TELEMETRY, winners

_LARGEST = 64 * 2**20
_SMALL = _LARGEST // 2
_ABANDONED_AFTER = 86_400


@dataclass(frozen=True, slots=True)
class Compacted:
    files_before: int = 0
    files_after: int = 0

    def __add__(self, other: "Compacted") -> "Compacted":
        return Compacted(
            self.files_before + other.files_before, self.files_after + other.files_after
        )


def untidy_partitions(lake: Lake, first_period: str = "") -> list[Partition]:
    found: set[Partition] = set()
    for table in (*TELEMETRY, "traces"):
        batches = lake.batches(table, first_period)
        counts = Counter(it.partition for it in batches if table == "traces" or it.size < _SMALL)
        found.update(place for place, count in counts.items() if count > 1)
    return sorted(found)


def compact(lake: Lake, place: Partition) -> Compacted:
    before = _files_in(lake, place)
    with lake.files.errors():
        for table in TELEMETRY:
            despite_compaction(partial(_merge_telemetry, lake, table, place))
        despite_compaction(lambda: _merge_results(lake, place))
    _drop_abandoned(lake, place)
    return Compacted(before, _files_in(lake, place))


def _files_in(lake: Lake, place: Partition) -> int:
    return sum(len(lake.batches_in(table, [place])) for table in (*TELEMETRY, *RESULTS))


def _merge_telemetry(lake: Lake, table: str, place: Partition) -> None:
    for group in _groups(lake.batches_in(table, [place])):
        rows = data_set(lake, table, group).to_table()
        numbered = rows.select(IDENTITY[table]).append_column("n", pa.arange(0, rows.num_rows))
        firsts = numbered.group_by(IDENTITY[table]).aggregate([("n", "min")])["n_min"]
        write_telemetry(lake, table, place, new_stem(after=group), rows.take(firsts.sort()))
        for batch in group:
            lake.files.delete(batch.path(table))


def _merge_results(lake: Lake, place: Partition) -> None:
    batches = lake.batches_in("traces", [place])
    with duckdb.connect(config={"threads": 1}) as engine:
        engine.register("traces", data_set(lake, "traces", batches))
        standing = engine.sql(
            f"SELECT trace_id, _batch FROM ({winners('traces')})"
        ).to_arrow_table()
    counting = set(standing["_batch"].unique().to_pylist())
    for batch in (each for each in batches if each.name not in counting):
        _delete(lake, batch)
    for group in _groups([each for each in batches if each.name in counting]):
        tables = {table: _standing_rows(lake, table, group, standing) for table in RESULTS}
        write_results(lake, place, new_stem(after=group), tables)
        for batch in group:
            _delete(lake, batch)


def _standing_rows(lake: Lake, table: str, group: Sequence[Batch], standing: pa.Table) -> pa.Table:
    rows = data_set(lake, table, group).to_table()
    keys = ["trace_id" if table == "traces" else "_trace", "_batch"]
    # Only the keys are joined, since Arrow's join takes no lists.
    numbered = rows.select(keys).append_column("n", pa.arange(0, rows.num_rows))
    kept = numbered.join(standing, keys, ["trace_id", "_batch"], join_type="left semi")
    return rows.take(kept["n"].sort())


def _delete(lake: Lake, batch: Batch) -> None:
    for table in reversed(RESULTS):
        lake.files.delete(batch.path(table))


def _drop_abandoned(lake: Lake, place: Partition) -> None:
    """The files of a batch that was never finished. Its age is by the lake's clock, not ours."""
    finished = lake.batches_in("traces", [place])
    names, now = {each.name for each in finished}, max((it.modified for it in finished), default=0)
    for table in RESULTS[:-1]:
        for batch in lake.batches_in(table, [place]):
            if batch.name not in names and batch.modified < now - _ABANDONED_AFTER:
                lake.files.delete(batch.path(table))


def _groups(batches: Sequence[Batch]) -> Iterator[list[Batch]]:
    groups: list[list[Batch]] = [[]]
    size = 0
    for batch in (each for each in batches if each.size < _SMALL):
        if size + batch.size > _LARGEST:
            groups.append([])
            size = 0
        groups[-1].append(batch)
        size += batch.size
    return (group for group in groups if len(group) > 1)
