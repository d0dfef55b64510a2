"""A Jupyter notebook: each cell, and what it printed."""

import re
from collections.abc import Iterator

from pydantic import BaseModel, JsonValue, ValidationError

from tracejury.readers._texts._html import html_text
from tracejury.readers._texts._sheet import Sheet
from tracejury.trajectory import TracejuryError
from tracejury.trajectory._keys import first_fault

_COLOUR = re.compile(r"\x1b\[[\d;]*m")


class _Output(BaseModel):
    text: JsonValue = None
    data: dict[str, JsonValue] = {}
    ename: str | None = None
    evalue: str = ""


class _Cell(BaseModel):
    cell_type: str
    source: str | list[str] = ""
    outputs: list[_Output] = []


class _Notebook(BaseModel):
    cells: list[_Cell]


def notebook_sheets(name: str, text: str) -> list[Sheet]:
    try:
        cells = _Notebook.model_validate_json(text).cells
    except ValidationError as error:
        raise TracejuryError(f"not a notebook of format 4: {first_fault(error)}") from error
    return [sheet for number, cell in enumerate(cells, 1) for sheet in _sheets(name, number, cell)]


def _sheets(name: str, number: int, cell: _Cell) -> Iterator[Sheet]:
    is_code = cell.cell_type == "code"
    yield Sheet(name, "".join(cell.source), f"cell {number}", "code" if is_code else "prose")
    printed = "\n\n".join(filter(None, map(_printed, cell.outputs)))
    yield Sheet(name, _COLOUR.sub("", printed), f"output of cell {number}", "data")


def _printed(output: _Output) -> str:
    if output.ename:
        return f"{output.ename}: {output.evalue}"
    if "<table" in (html := _joined(output.data.get("text/html"))):
        return html_text(html)[0]
    return _joined(output.text or output.data.get("text/markdown") or output.data.get("text/plain"))


def _joined(lines: JsonValue) -> str:
    return "".join(map(str, lines)) if isinstance(lines, list) else str(lines or "")
