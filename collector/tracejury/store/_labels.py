"""People's labels on runs. A label stays with its run, whatever id the run comes to have."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import UTC, datetime
from itertools import chain

from tracejury.store._database import Database
from tracejury.store._run_rows import RunRows, spans_of
from tracejury.store._statements import AMONG, Cursor, Row, change, column
from tracejury.store._unpublished import note_label
from tracejury.trajectory import TracejuryError


def person(name: str | None) -> str:
    """Equal for the names of one person."""
    return (name or "").strip().casefold()


def remove_label(cursor: Cursor, run_id: str, name: str | None) -> None:
    if not column(cursor, "SELECT run_id FROM _store.runs WHERE run_id = ?", run_id):
        raise TracejuryError(f"no stored run has the id {run_id!r:.200}")
    note_label(cursor, run_id)
    statement = "DELETE FROM _store.labels WHERE run_id = ? AND person = ?"
    change(cursor, statement, run_id, person(name))


def put_label(cursor: Cursor, run_id: str, name: str | None, label: str, note: str | None) -> None:
    remove_label(cursor, run_id, name)
    [trajectory] = column(cursor, "SELECT trajectory FROM _store.runs WHERE run_id = ?", run_id)
    span_id = next(iter(spans_of({"trajectory": trajectory})), None)
    now = datetime.now(UTC).replace(tzinfo=None)
    statement = """INSERT INTO _store.labels
        SELECT run_id, ?, ?, ?, ?, ?, trace_ids, ? FROM _store.runs WHERE run_id = ?"""
    change(cursor, statement, label, note, name, now, person(name), span_id, run_id)


def delete_labels(cursor: Cursor, runs: Collection[str], traces: Collection[str]) -> None:
    """By trace too, for a run that is missing because it could not be rebuilt."""
    statement = f"""DELETE FROM _store.labels WHERE run_id {AMONG} OR run_id IN (
        SELECT run_id FROM (SELECT run_id, unnest(trace_ids) AS trace_id FROM _store.labels)
        WHERE trace_id {AMONG})"""
    change(cursor, statement, list(runs), list(traces))


def hand_on_labels(database: Database, cursor: Cursor, runs: Mapping[str, RunRows]) -> None:
    """Give runs that have just been stored the labels of those that they grew from."""
    if not (runs and column(cursor, "SELECT true FROM _store.labels LIMIT 1")):
        return
    query = f"""FROM _store.labels WHERE run_id {AMONG}
        OR run_id NOT IN (SELECT run_id FROM _store.runs) ORDER BY labelled_at"""
    labels = cursor.sql(query, params=[list(runs)]).to_arrow_table().to_pylist()
    by_trace = defaultdict(list)
    for run in runs.values():
        for trace in run.trace_ids:
            by_trace[trace].append(run)

    # Where one person labelled two runs that have become one, the later label stands.
    kept: dict[tuple[str, str], Row] = {}
    for label in labels:
        row, namesake = label, runs.get(label["run_id"])
        if kin := [run for trace in label["trace_ids"] for run in by_trace[trace]]:
            heir = _heir(label, kin)
            row = label | {"run_id": heir.run_id, "trace_ids": heir.trace_ids}
        elif namesake and namesake.trace_ids and label["trace_ids"]:
            continue  # Another run has taken the id, and nobody has looked at that one.
        kept[row["run_id"], row["person"]] = row
    if (rows := list(kept.values())) != labels:
        delete_labels(cursor, {label["run_id"] for label in labels}, ())
        database.insert(cursor, "labels", rows)


def _heir(label: Row, kin: list[RunRows]) -> RunRows:
    """Of the runs that share a trace with the one that was labelled."""
    alike = chain(
        (run for run in kin if run.run_id == label["run_id"]),
        (run for run in kin if label["span_id"] in spans_of(run.run)),
    )
    return next(alike, kin[0])
