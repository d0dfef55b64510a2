"""Choosing which models to list."""

from collections.abc import Callable
from pathlib import Path

import pyarrow as pa

from tracejury.llm._catalogue import Listed, listed, providers, served
from tracejury.llm._providers import load_env
from tracejury.trajectory import TracejuryError

_COLUMNS = {
    "model": pa.string(),
    "ready": pa.bool_(),
    "window": pa.int64(),
    "usd_in": pa.float64(),
    "usd_out": pa.float64(),
}
_WELL_KNOWN = ("openai", "anthropic", "gemini")


def models_table(
    text: str, env_file: Path | None, on_error: Callable[[TracejuryError], None], *, whole: bool
) -> pa.Table:
    """Those with `text` in their name. With none, those that are ready, or else a few."""
    if env_file:
        load_env(env_file, providers())
    own = list(served(on_error))
    # An address in place of a provider's own has its own models.
    moved = {each.provider for each in own}
    found = [*own, *(each for each in listed() if each.provider not in moved)]
    if text or whole:
        found = [each for each in found if text.casefold() in each.model.casefold()]
    else:
        ready = [each for each in found if each.ready]
        found = ready or [each for each in found if each.provider in _WELL_KNOWN]
    return pa.Table.from_pylist(list(map(_row, found)), pa.schema(_COLUMNS))


def _row(each: Listed) -> dict[str, object]:
    values = (each.model, each.ready, each.window, *each.usd_per_million())
    return dict(zip(_COLUMNS, values, strict=True))
