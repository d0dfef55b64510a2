"""What someone else's SQL may say: one SELECT that reads our tables and nothing else.

A read-only transaction is not enough. `COMMIT; INSERT ...` leaves it, and DuckDB lets a query
read the database's own file, which drops the writer's lock. So the parse tree is checked.
"""

import re
from collections.abc import Iterator
from typing import Any

import duckdb
import orjson

from tracejury.store._schema import PUBLIC_TABLES
from tracejury.store._statements import Cursor
from tracejury.trajectory import TracejuryError

_LONGEST_QUERY = 100_000
_DEEPEST_BRACKETS = 100

_Node = dict[str, Any]

_ONLY_SELECT = "only one SELECT, DESCRIBE, SUMMARIZE or SHOW TABLES statement is allowed"
_TABLES = {*((name,) for name in PUBLIC_TABLES), *(("main", name) for name in PUBLIC_TABLES)}
_QUERY_NODES = {"SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE", "CTE_NODE"}
_TABLE_FUNCTIONS = {"generate_series", "json_each", "json_tree", "range", "unnest"}
_REFUSED_FUNCTIONS = {
    # These parse SQL that we have not seen.
    *("json_deserialize_sql", "json_serialize_plan", "json_serialize_sql"),
    # These do something besides giving a value.
    *("nextval", "pg_sleep", "setval", "sleep_ms", "write_log"),
    # These read the settings, the environment or the catalog.
    *("current_setting", "currval", "format_type", "get_block_size", "getenv", "getvariable"),
    *("index_key", "pg_get_constraintdef", "pg_get_viewdef"),
    # These take a value for DuckDB's own working state, as do those named `__internal...`.
    *("combine", "finalize", "to_aggregate_state"),
}
# DuckDB reads an unknown table name as a file if it looks like one.
_NO_FILE_NAME = re.compile(r"[\w -]+")


def check(cursor: Cursor, query: str) -> None:
    """Raises TracejuryError unless the query may run."""
    _check_text(query)
    for node, defined in _nodes(_parse(cursor, query)):
        if problem := _problem(node, defined):
            raise TracejuryError(problem)


def _check_text(query: str) -> None:
    if len(query) > _LONGEST_QUERY:
        raise TracejuryError(f"the query is over the limit of {_LONGEST_QUERY:,} characters")
    if re.search("[\0\ud800-\udfff]", query):
        raise TracejuryError("the query holds a character that is not text")
    text, depth = query.encode(), 0
    for start, _ in duckdb.tokenize(query):
        first = text[start : start + 1]
        depth += (first in (b"(", b"[", b"{")) - (first in (b")", b"]", b"}"))
        if depth > _DEEPEST_BRACKETS:
            raise TracejuryError(
                f"the query is nested deeper than the limit of {_DEEPEST_BRACKETS} brackets"
            )


def _parse(cursor: Cursor, query: str) -> _Node:
    [(text,)] = cursor.execute("SELECT json_serialize_sql(?::VARCHAR)", [query]).fetchall()
    try:
        tree = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise TracejuryError("the query is nested too deeply") from error
    if tree["error"] and tree["error_type"] != "not implemented":
        raise TracejuryError(f"Parser Error: {' '.join(tree['error_message'].split())}")
    if tree["error"] or len(tree["statements"]) != 1:
        raise TracejuryError(_ONLY_SELECT)
    return dict(tree["statements"][0])


def _nodes(tree: _Node) -> Iterator[tuple[_Node, frozenset[bytes]]]:
    """Each with the names that a WITH defines at that place.

    Anywhere else, the same name could mean one of DuckDB's views of its settings or catalog.
    """
    waiting: list[tuple[Any, frozenset[bytes]]] = [(tree, frozenset())]
    while waiting:
        value, defined = waiting.pop()
        if isinstance(value, list):
            waiting += ((item, defined) for item in value)
        elif isinstance(value, dict):
            for entry in (value.get("cte_map") or {}).get("map", ()):
                waiting.append((entry["value"], defined))
                defined |= {_folded(entry["key"])}
            yield value, defined
            for key, item in value.items():
                if key == "right" and value.get("type") == "RECURSIVE_CTE_NODE":
                    waiting.append((item, defined | {_folded(value["cte_name"])}))
                elif key != "cte_map":
                    waiting.append((item, defined))


def _folded(name: str) -> bytes:
    """As DuckDB compares names: only ASCII letters have a case."""
    return name.encode().lower()


def _problem(node: _Node, defined: frozenset[bytes]) -> str | None:
    match node.get("type"):
        case "BASE_TABLE":
            path = node["qualified_name"]["path"]
            name = ".".join(path)
            is_defined = _folded(name) in defined and _NO_FILE_NAME.fullmatch(name)
            if not is_defined and tuple(map(str.lower, path)) not in _TABLES:
                return f"there is no table {name}; the tables are {', '.join(PUBLIC_TABLES)}"
        case "TABLE_FUNCTION":
            name = node["function"].get("function_name", "").lower()
            if name not in _TABLE_FUNCTIONS:
                return f"the table function {name} is not allowed"
        case "SHOW_REF":
            if not node.get("query") and node["table_name"].lower() != '"tables"':
                return _ONLY_SELECT
        case str(kind) if kind.endswith("_NODE") and kind not in _QUERY_NODES:
            return _ONLY_SELECT
    name = node.get("function_name", "").lower()
    if name in _REFUSED_FUNCTIONS or name.startswith("__internal"):
        return f"the function {name} is not allowed"
    return None
