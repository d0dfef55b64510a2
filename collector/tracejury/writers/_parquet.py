"""The result of a query as a Parquet file."""

import pyarrow as pa
import pyarrow.parquet as pq

from tracejury.trajectory import TracejuryError
from tracejury.writers._rows import JSON_COLUMN, as_text, distinct, pieces, plain_rows


def parquet(table: pa.Table) -> pa.Buffer:
    columns = [_column(table.select([number])) for number in range(table.num_columns)]
    sink = pa.BufferOutputStream()
    try:
        pq.write_table(pa.table(columns, distinct(table.column_names)), sink, compression="zstd")
    except pa.ArrowException as error:
        raise TracejuryError(f"cannot write Parquet: {error}") from error
    return sink.getvalue()


def fits(kind: pa.DataType) -> bool:
    """Parquet has no interval in nanoseconds, no union and no empty struct."""
    if pa.types.is_interval(kind) or pa.types.is_union(kind) or kind == pa.struct([]):
        return False
    return all(fits(kind.field(number).type) for number in range(kind.num_fields))


def _column(alone: pa.Table) -> pa.ChunkedArray:
    [field], [column] = alone.schema, alone.columns
    if field.metadata == JSON_COLUMN:
        return column.cast(pa.json_())
    if fits(field.type):
        return column
    texts = (
        [None if value is None else as_text(value) for [value] in plain_rows(pa.table(piece))]
        for piece, _ in pieces(alone)
    )
    return pa.chunked_array([pa.array(each, pa.string()) for each in texts], pa.string())
