"""The SQL editor."""

import re
import time
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from starlette.responses import Response

from tracejury.collector._app import status_of
from tracejury.collector._sql_api import as_csv
from tracejury.store._schema import PUBLIC_TABLES
from tracejury.trajectory import TracejuryError
from tracejury.web._visit import Row, Visit, download
from tracejury.writers._rows import as_text, plain_rows

_MOST_ROWS, _MOST_CELLS, _LONGEST_CELL = 500, 10_000, 2_000
_FIRST_QUERY = """SELECT run_id, agent, verdict, score, cost_usd, started_at
FROM runs
ORDER BY started_at DESC
LIMIT 20"""
_LINK = re.compile(r"\[([^]]*)\]\([^)]*\)|`")
_schema: dict[str, list[Row]] = {}


@cache
def recipes() -> list[dict[str, str]]:
    text = files("tracejury.web").joinpath("recipes.toml").read_text(encoding="utf-8")
    return list(tomllib.loads(text)["recipe"])


def editor(visit: Visit) -> Response:
    query = visit.asked("q").replace("\r\n", "\n")
    values: dict[str, Any] = {"result": None, "problem": None}
    status = 200
    # Any site can link here, and must not be able to spend the store's time.
    if query.strip() and not visit.comes_from_elsewhere:
        try:
            if visit.asked("format") == "csv":
                return download(memoryview(as_csv(visit.store.sql(query))), "query.csv", "text/csv")
            values["result"] = _result(visit, query)
        except TracejuryError as error:
            values["problem"], status = str(error), status_of(error)
    chosen = next((each for each in recipes() if each["query"].strip() == query.strip()), {})
    return visit.page(
        "sql.html",
        status,
        query=query or _FIRST_QUERY,
        note=_LINK.sub(r"\1", chosen.get("note", "")),
        recipes=recipes(),
        schema=_tables(visit),
        **values,
    )


def _result(visit: Visit, query: str) -> dict[str, Any]:
    started = time.monotonic()
    table = visit.store._select(query, most_rows=_MOST_ROWS + 1)
    milliseconds = 1000 * (time.monotonic() - started)
    most = min(_MOST_ROWS, max(1, _MOST_CELLS // table.num_columns))
    return {
        "names": table.column_names,
        "rows": [list(map(_cell, row)) for row in plain_rows(table.slice(0, most))],
        "is_cut": table.num_rows > most,
        "milliseconds": milliseconds,
    }


def _cell(value: Any) -> Any:
    if value is None or type(value) in (int, float):
        return value
    text = as_text(value)
    return text if len(text) <= _LONGEST_CELL else f"{text[:_LONGEST_CELL]}…"


def _tables(visit: Visit) -> dict[str, list[Row]]:
    """They change only with the version of tracejury."""
    if not _schema:
        _schema.update({name: visit.rows(f"DESCRIBE {name}") for name in PUBLIC_TABLES})
    return _schema
