"""The result of a query as a table, JSON or CSV."""

import csv
import io
import json
from collections.abc import Iterator
from itertools import chain
from typing import Any, TextIO

import pyarrow as pa
from rich import box
from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.table import Table
from rich.text import Text

from tracejury.writers._plain import one_line, printable
from tracejury.writers._rows import as_text, distinct, plain_rows

# One long value should not pad every other row to its length.
_WIDEST_PADDING = 80
_LONGEST_ON_SCREEN = 400


def write_json(table: pa.Table, out: TextIO) -> None:
    out.writelines(json_lines(table))


def json_lines(table: pa.Table) -> Iterator[str]:
    """One object a line, in ASCII so that no character can drive a terminal."""
    names = distinct(table.column_names)
    for row in plain_rows(table, parse_json=True):
        yield json.dumps(dict(zip(names, row, strict=True))) + "\n"


def json_document(table: pa.Table) -> Iterator[str]:
    """One object, with the names and types of the columns, and each row as a list."""
    columns = [
        {"name": field.name, "type": field.metadata[b"type"].decode()} for field in table.schema
    ]
    yield f'{{"columns": {json.dumps(columns)}, "rows": ['
    for number, row in enumerate(plain_rows(table, parse_json=True)):
        yield f"{', ' if number else ''}{json.dumps(row)}"
    yield "]}\n"


def csv_lines(table: pa.Table) -> Iterator[str]:
    line = io.StringIO()
    writer = csv.writer(line, lineterminator="\n")
    for row in chain([table.column_names], plain_rows(table)):
        writer.writerow(map(_csv_cell, row))
        yield line.getvalue()
        line.seek(0)
        line.truncate()


def table_lines(table: pa.Table) -> Iterator[str]:
    """A line a row, with every value whole."""
    return _aligned(*_cells(table))


def write_table(table: pa.Table, console: Console) -> None:
    """Fitted to a terminal; anywhere else, a line a row with every value whole."""
    if not console.is_terminal:
        console.file.writelines(table_lines(table))
        return
    names, rows, numeric = _cells(table)
    drawn = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name, right in zip(names, numeric, strict=True):
        drawn.add_column(Text(name), justify="right" if right else "left", overflow="fold")
    for row in rows:
        drawn.add_row(*(Text(one_line(cell, _LONGEST_ON_SCREEN)) for cell in row))
    console.print(drawn)


def _cells(table: pa.Table) -> tuple[list[str], list[list[str]], list[bool]]:
    names = [one_line(name) for name in table.column_names]
    rows = [[_table_cell(value) for value in row] for row in plain_rows(table)]
    return names, rows, [_is_number(field.type) for field in table.schema]


def _aligned(names: list[str], rows: list[list[str]], numeric: list[bool]) -> Iterator[str]:
    widths = [
        min(max(map(cell_len, column)), _WIDEST_PADDING)
        for column in zip(names, *rows, strict=True)
    ]
    for row in (names, ["-" * width for width in widths], *rows):
        yield "  ".join(map(_padded, row, widths, numeric)).rstrip() + "\n"


def _padded(cell: str, width: int, right: bool) -> str:
    if cell_len(cell) >= width:
        return cell
    return cell.rjust(width) if right else set_cell_size(cell, width)


def _table_cell(value: Any) -> str:
    if value is None:
        return "NULL"
    return printable(as_text(value)).replace("\n", "\\n").replace("\t", "\\t")


def _csv_cell(value: Any) -> str:
    if value is None:
        return ""
    cell = printable(as_text(value))
    is_formula = isinstance(value, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell


def _is_number(kind: pa.DataType) -> bool:
    return bool(
        pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)
    )
