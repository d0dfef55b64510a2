"""What the store's modules share. It loads no DuckDB, which scoring workers have no use for."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection as Cursor
else:
    Cursor = Any

__all__ = ["AMONG", "USE", "Cursor", "Row", "change", "column"]

Row = dict[str, Any]

# Each new cursor starts in an empty database, to which the file is attached.
USE = "USE tracejury"
AMONG = "IN (SELECT unnest(?::VARCHAR[]))"


def change(cursor: Cursor, statement: str, *parameters: object) -> None:
    cursor.execute(statement, parameters).fetchall()


def column(cursor: Cursor, query: str, *parameters: object) -> list[Any]:
    return [value for (value,) in cursor.execute(query, parameters).fetchall()]
