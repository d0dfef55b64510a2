"""Running someone else's SQL: one SELECT that reads our tables and nothing else.

A read-only transaction is not enough. `COMMIT; INSERT ...` leaves it, and DuckDB lets a query
read the database's own file, which drops the writer's lock. So the parse tree is checked too.
"""

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

import duckdb
import orjson
import pyarrow as pa

from tracejury.store._schema import PUBLIC_TABLES
from tracejury.store._statements import Cursor
from tracejury.trajectory import TracejuryError

TIME_LIMIT = 30.0
RESULT_LIMIT = 256 * 2**20

_Node = dict[str, Any]

_ONLY_SELECT = "only one SELECT, DESCRIBE, SUMMARIZE or SHOW TABLES statement is allowed"
_TABLES = {
    *((name,) for name in PUBLIC_TABLES),
    *(("main", name) for name in PUBLIC_TABLES),
    ("information_schema", "tables"),
    ("information_schema", "columns"),
}
_QUERY_NODES = {"SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE", "CTE_NODE"}
_TABLE_FUNCTIONS = {"generate_series", "json_each", "json_tree", "range", "unnest"}
# These plan SQL that we have not seen, or do something besides giving a value.
_REFUSED_FUNCTIONS = {"json_serialize_plan", "nextval", "setval", "sleep_ms", "write_log"}
# DuckDB reads an unknown table name as a file if it looks like one.
_NO_FILE_NAME = re.compile(r"[\w -]+")


def run_query(
    cursor: Cursor, query: str, time_limit: float = TIME_LIMIT, result_limit: int = RESULT_LIMIT
) -> pa.Table:
    # In a thread, because Python would hear no Ctrl-C while DuckDB works.
    with ThreadPoolExecutor(1) as thread:
        answer = thread.submit(_answer, cursor, query, result_limit)
        try:
            if wait([answer], time_limit).done:
                return answer.result()
        finally:
            while not answer.done():  # An interrupt that falls between two statements is lost.
                cursor.interrupt()
                wait([answer], 0.05)
    raise TracejuryError(f"the query ran past the limit of {time_limit:g} s")


def _answer(cursor: Cursor, query: str, result_limit: int) -> pa.Table:
    try:
        _check(cursor, query)
        cursor.execute("BEGIN TRANSACTION READ ONLY")
        return _fetch(cursor.sql(query), result_limit)
    except (duckdb.Error, pa.ArrowException, OSError) as error:
        # After the cause and its hints, DuckDB draws the place in the query.
        raise TracejuryError(" ".join(str(error).partition("\nLINE ")[0].split())) from error


def _fetch(relation: duckdb.DuckDBPyRelation, result_limit: int) -> pa.Table:
    types = [str(each) for each in relation.types]
    batches, size = [], 0
    with relation.to_arrow_reader(2048) as reader:
        for batch in reader:
            size += batch.nbytes
            if size > result_limit:
                raise TracejuryError(
                    f"the result is over the limit of {result_limit / 2**20:g} MiB; "
                    "select fewer rows or columns"
                )
            batches.append(batch)
        # Arrow alone would not tell JSON from text.
        fields = [
            field.with_metadata({"type": name})
            for field, name in zip(reader.schema, types, strict=True)
        ]
    return pa.Table.from_batches(batches, pa.schema(fields))


def _check(cursor: Cursor, query: str) -> None:
    nodes = list(_nodes(_parse(cursor, query)))
    defined = {
        entry["key"].lower()
        for node in nodes
        for entry in (node.get("cte_map") or {}).get("map", ())
    }
    for node in nodes:
        if problem := _problem(node, defined):
            raise TracejuryError(problem)


def _parse(cursor: Cursor, query: str) -> _Node:
    if re.search("[\0\ud800-\udfff]", query):
        raise TracejuryError("the query holds a character that is not text")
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


def _nodes(tree: _Node) -> Iterator[_Node]:
    waiting: list[Any] = [tree]
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict):
            yield value
            waiting += value.values()
        elif isinstance(value, list):
            waiting += value


def _problem(node: _Node, defined: set[str]) -> str | None:
    match node.get("type"):
        case "BASE_TABLE":
            path = tuple(part.lower() for part in node["qualified_name"]["path"])
            name = ".".join(path)
            if path not in _TABLES and not (name in defined and _NO_FILE_NAME.fullmatch(name)):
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
    if (name := node.get("function_name", "").lower()) in _REFUSED_FUNCTIONS:
        return f"the function {name} is not allowed"
    return None
