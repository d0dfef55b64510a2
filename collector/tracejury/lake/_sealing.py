"""Publishing what a store has gained. Any step can be cut short, and done again."""

from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.parquet as pq

from tracejury.lake._layout import Lake, Partition, new_stem
from tracejury.lake._parquet import side_by_side, split, write_rows, write_telemetry
from tracejury.lake._results import publish_results, results_of
from tracejury.lake._tables import TELEMETRY, TIMES, from_store, schema_of
from tracejury.store import _unpublished as unpublished
from tracejury.store._database import Database
from tracejury.store._statements import column

_BYTES_AT_ONCE = 32 * 2**20
# As after retention, or a restored backup. A label that is gone while its run is not was removed.
_ONLY_IN_THE_LAKE = {
    "releases": "ANTI JOIN _store.releases USING (release_id)",
    "profiles": "ANTI JOIN _store.profiles USING (agent, stored_at)",
    "sign_offs": "ANTI JOIN _store.sign_offs USING (agent, signed_at)",
    "labels": "ANTI JOIN _store.runs USING (run_id) ANTI JOIN _store.labels USING (run_id)",
}


@dataclass
class Sealer:
    database: Database
    lake: Lake
    sealed: int = 0
    """Spans and log records, since it was made."""
    _history: dict[str, object] = field(default_factory=dict)

    def seal_some(self) -> bool:
        """False if nothing more was waiting."""
        return any([self._seal_telemetry(), self._seal_results()])

    def _seal_telemetry(self) -> bool:
        # The plan is kept first, so that a second try writes the same files and not more of them.
        plan = unpublished.plan(self.database, new_stem(), _BYTES_AT_ONCE)
        if plan is None:
            return False
        count = 0
        for table in TELEMETRY:
            with self.database.reading() as cursor:
                rows = cursor.sql(
                    f"""SELECT {from_store(table)} FROM _store.{table}
                        WHERE arrival > {plan.after} AND arrival <= {plan.up_to}"""
                ).to_arrow_table()
            self._write(table, plan.stem, rows)
            count += rows.num_rows
        unpublished.carried_out(self.database)
        self.sealed += count
        return plan.is_cut

    def _write(self, table: str, stem: str, rows: pa.Table) -> None:
        layout = self.lake.layout
        periods = map(layout.period_of, rows[TIMES[table]].to_pylist())
        parts = split(
            rows, map(Partition, periods, map(layout.bucket_of, rows["trace_id"].to_pylist()))
        )
        side_by_side(lambda at: write_telemetry(self.lake, table, at, stem, parts[at]), parts)

    def _seal_results(self) -> bool:
        with self.database.snapshot() as cursor:
            changed, is_cut = unpublished.changed_traces(cursor, _BYTES_AT_ONCE)
            traces = list({trace for trace, noted_at in changed if noted_at > 0})
            results = results_of(cursor, self.lake, traces) if traces else {}
        publish_results(self.lake, results)
        self._seal_history()  # Before the notes of new labels are struck off.
        if changed:
            unpublished.strike_off(self.database, changed)
        return is_cut

    def _seal_history(self) -> None:
        """These are small, so each is written whole, with the rows that only the lake still has."""
        for table, kept in _ONLY_IN_THE_LAKE.items():
            with self.database.reading() as cursor:
                [state] = column(cursor, f"SELECT sum(hash(it)) FROM _store.{table} AS it")
                path = f"{table}/{unpublished.store_id(cursor)}.parquet"
            if table in self._history and state == self._history[table]:
                continue
            before = self.lake.files.read(path)
            earlier = (
                pq.read_table(pa.py_buffer(before)) if before else schema_of(table).empty_table()
            )
            with self.database.reading() as cursor:
                cursor.register("earlier", earlier)
                rows = cursor.sql(
                    f"FROM _store.{table} UNION ALL FROM earlier {kept}"
                ).to_arrow_table()
            if before or rows.num_rows:
                write_rows(self.lake, path, rows.cast(schema_of(table)))
            self._history[table] = state
