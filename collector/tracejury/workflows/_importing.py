"""Putting files in a store."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from tracejury.collector import Connection, connect
from tracejury.readers._inputs import Inputs
from tracejury.trajectory import Span, TracejuryError
from tracejury.trajectory._span import Telemetry
from tracejury.workflows._stored import failed_traces


@dataclass(slots=True)
class Imported:
    """What the files held, whether or not the store had it already."""

    spans: int = 0
    log_records: int = 0

    def counting(
        self, telemetry: Iterable[Telemetry], traces: set[str | None]
    ) -> Iterator[Telemetry]:
        for item in telemetry:
            traces.add(item.trace_id)
            if isinstance(item, Span):
                self.spans += 1
            else:
                self.log_records += 1
            yield item


def import_files(inputs: Inputs, db: Path | None, url: str | None, *, score: bool) -> Imported:
    """The store is opened only once there is something to put in it."""
    imported = Imported()
    traces: set[str | None] = set()
    telemetry = imported.counting(chain.from_iterable(inputs.telemetry()), traces)
    if first := next(telemetry, None):
        with connect(db, url=url, create=True) as store:
            store.add(chain([first], telemetry))
            if score:
                _score(store, traces)
    return imported


def _score(store: Connection, traces: set[str | None]) -> None:
    try:
        store.wait_until_scored(math.inf)
    except TracejuryError as error:
        raise TracejuryError(f"stored, but not scored: {error}") from error
    if failed := [f"{it}: {why}" for it, why in failed_traces(store).items() if it in traces]:
        others = f"; {len(failed) - 1:,} more are in the table unscored" * (len(failed) > 1)
        raise TracejuryError(f"stored, but not scored: {failed[0]}{others}")
