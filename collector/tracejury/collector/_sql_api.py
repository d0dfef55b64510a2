"""`POST /api/sql`: a query in, and its result out in the format asked for."""

import io
from collections.abc import Callable, Iterable

import pyarrow as pa
from starlette.responses import Response

from tracejury.collector._wire import QUERY
from tracejury.store._query import RESULT_LIMIT, too_large
from tracejury.store._store import Store
from tracejury.trajectory import TracejuryError
from tracejury.writers._rows import pieces
from tracejury.writers._table import csv_lines, json_document

# As text, a row takes several times this for a moment.
_HEAVIEST_ROW = 16 * 2**20


def answer(store: Store, body: bytes, accept: str) -> Response:
    """Raises TracejuryError for a bad query, and for a result over the limit in its format."""
    question = QUERY.read(body)
    media_type, encode = _FORMATS[question.format or _accepted(accept)]
    try:
        rows = store.sql(
            question.query,
            question.parameters,
            most_rows=question.most_rows,
            result_limit=RESULT_LIMIT,
        )
        content = memoryview(encode(rows))
    except MemoryError as error:
        raise TracejuryError("there is not enough memory for the result") from error
    if len(content) > RESULT_LIMIT:
        raise too_large(RESULT_LIMIT)
    # The text is anyone's, so no browser may take it for a page.
    return Response(content, headers={"X-Content-Type-Options": "nosniff"}, media_type=media_type)


def _accepted(accept: str) -> str:
    """The first that the header lists, and JSON if it lists none of ours."""
    names = {media_type: name for name, (media_type, _) in _FORMATS.items()}
    asked = (each.partition(";")[0].strip().lower() for each in accept.split(","))
    return next((names[each] for each in asked if each in names), "json")


def _json(table: pa.Table) -> bytearray:
    _check_rows(table)
    return _joined(json_document(table))


def as_csv(table: pa.Table) -> bytearray:
    _check_rows(table)
    return _joined(csv_lines(table))


def _arrow(table: pa.Table) -> memoryview:
    sink = io.BytesIO()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return sink.getbuffer()


def _parquet(table: pa.Table) -> pa.Buffer:
    # Loaded late, since it would slow every start.
    from tracejury.writers._parquet import fits, parquet

    _check_rows(table.select([n for n, each in enumerate(table.schema) if not fits(each.type)]))
    return parquet(table)


def _check_rows(table: pa.Table) -> None:
    if any(weight > _HEAVIEST_ROW for _, weight in pieces(table)):
        raise TracejuryError(
            f"a row is over the limit of {_HEAVIEST_ROW // 2**20} MiB for text; ask for Arrow"
        )


def _joined(texts: Iterable[str]) -> bytearray:
    """Text can be many times the size of the same rows in Arrow, so it is measured as it grows."""
    content = bytearray()
    for text in texts:
        content += text.encode()
        if len(content) > RESULT_LIMIT:
            raise too_large(RESULT_LIMIT)
    return content


_FORMATS: dict[str, tuple[str, Callable[[pa.Table], bytearray | memoryview | pa.Buffer]]] = {
    "json": ("application/json", _json),
    "csv": ("text/csv", as_csv),
    "arrow": ("application/vnd.apache.arrow.stream", _arrow),
    "parquet": ("application/vnd.apache.parquet", _parquet),
}
