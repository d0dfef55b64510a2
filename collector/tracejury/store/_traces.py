"""Reading whole traces for the scorer, as rows, and no more of them than fit in memory."""

from collections import defaultdict
from collections.abc import Sequence

from tracejury.store._database import Database
from tracejury.store._fetching import rows_at
from tracejury.store._schema import LOG_TIME
from tracejury.store._span_rows import SPAN_COLUMNS
from tracejury.store._statements import AMONG, Cursor, column
from tracejury.store._tasks import Stored

LARGEST = 128 * 2**20
"""Of the traces that are rebuilt together."""
_BYTES_AT_ONCE = 16 * 2**20
# What a row takes in memory, apart from its text.
_ROW_BYTES = 1024
_TABLES = {"spans": (SPAN_COLUMNS, "start_ns, span_id"), "logs": ("*", f"{LOG_TIME}, position")}
# A log record of no span adds nothing to a run, and a coding agent's session has very many.
_OF_A_SPAN = "span_id IS NOT NULL"
# An event or a log record can say what a span did, where its attributes do not.
UNCLEAR = "links::VARCHAR != '[]' OR (operation IS NULL AND events::VARCHAR != '[]')"
_OUTLINE = f"trace_id, span_id, parent_id, operation, {UNCLEAR} AS unclear"
_WITH_LOGS = f"SELECT DISTINCT trace_id FROM _store.logs WHERE trace_id {AMONG}"


def first_bundles(database: Database, bundles: Sequence[Sequence[str]]) -> list[Stored | None]:
    """The rows of the first few bundles of traces, at least one. None for one that is too large."""
    with database.snapshot() as cursor:
        place = {trace: index for index, bundle in enumerate(bundles) for trace in bundle}
        sizes = [0] * len(bundles)
        located = {table: _locate(cursor, table, list(place)) for table in _TABLES}
        for trace, _, size in (each for found in located.values() for each in found):
            sizes[place[trace]] += size

        taken: list[Stored | None] = []
        total = 0
        for size in sizes:
            taken.append(Stored() if size <= LARGEST else None)
            if (total := total + size) >= _BYTES_AT_ONCE:
                break
        holders = {
            trace: stored
            for bundle, stored in zip(bundles, taken, strict=False)
            for trace in (bundle if stored else ())
        }
        for table, (columns, _) in _TABLES.items():
            ids = [row_id for trace, own, _ in located[table] if trace in holders for row_id in own]
            for row in rows_at(cursor, table, columns, ids):
                getattr(holders[row["trace_id"]], table).append(row)
    return taken


def _locate(cursor: Cursor, table: str, traces: list[str]) -> list[tuple[str, list[int], int]]:
    return cursor.execute(
        f"""SELECT trace_id, list(rowid ORDER BY {_TABLES[table][1]}), sum(size + {_ROW_BYTES})
            FROM _store.{table} WHERE trace_id {AMONG} AND {_OF_A_SPAN} GROUP BY trace_id""",
        [traces],
    ).fetchall()


def without_activity(database: Database, traces: list[str]) -> set[str]:
    """Those that plainly hold no run and have no ties: no agent's span, link, event or log."""
    with database.reading() as cursor:
        query = f"""SELECT trace_id FROM _store.spans WHERE trace_id {AMONG} GROUP BY trace_id
                    HAVING bool_and(operation IS NULL AND links::VARCHAR = '[]'
                                    AND events::VARCHAR = '[]')
                    EXCEPT {_WITH_LOGS}"""
        return set(column(cursor, query, traces, traces))


def standing_alone(database: Database, traces: list[str]) -> set[str]:
    """Those that plainly have no ties: one tree without links, with an agent outermost in it.

    Most traces are so, and their text need not be read to show it.
    """
    with database.snapshot() as cursor:
        ids = column(cursor, f"SELECT rowid FROM _store.spans WHERE trace_id {AMONG}", traces)
        rows = rows_at(cursor, "spans", _OUTLINE, ids)
        unclear = set(column(cursor, _WITH_LOGS, traces))
    trees: defaultdict[str, dict[str, tuple[str, str | None]]] = defaultdict(dict)
    for row in rows:
        trees[row["trace_id"]][row["span_id"]] = row["parent_id"], row["operation"]
    unclear.update(row["trace_id"] for row in rows if row["unclear"])
    return {trace for trace, tree in trees.items() if trace not in unclear and is_plain(tree)}


def is_plain(tree: dict[str, tuple[str, str | None]]) -> bool:
    children = defaultdict(list)
    for span, (parent, _) in tree.items():
        children[parent if parent in tree else None].append(span)
    if len(children[None]) != 1:
        return False
    has_agent, reached, waiting = False, 0, [(children[None][0], True)]
    while waiting:
        span, is_outermost = waiting.pop()
        operation = tree[span][1]
        has_agent |= is_outermost and operation == "agent"
        reached += 1
        waiting += ((child, is_outermost and not operation) for child in children[span])
    return has_agent and reached == len(tree)
