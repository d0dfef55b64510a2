"""Putting trials in a store, without holding its file for as long as they take."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from tracejury.collector import connect
from tracejury.scoring import Report
from tracejury.workflows._trials._trial import Trial

_EVERY = 3.0


@contextmanager
def keeping(db: Path | None, url: str | None) -> Iterator[Callable[[Trial, Report], None]]:
    """A store that cannot be reached is an error before any trial is paid for."""
    if not (db or url):
        yield lambda *_: None
        return
    with connect(db, url=url, create=True) as store:
        store.sql("SELECT 1")
    waiting: list[tuple[Trial, Report]] = []
    written = time.monotonic()

    def write() -> None:
        batch, waiting[:] = waiting.copy(), []
        with connect(db, url=url, create=True) as store:
            store.add(item for trial, _ in batch for item in trial.telemetry)
            for trial, report in batch:
                store.save(trial.trajectory, report)

    def keep(trial: Trial, report: Report) -> None:
        nonlocal written
        waiting.append((trial, report))
        if time.monotonic() - written >= _EVERY:
            write()
            written = time.monotonic()

    try:
        yield keep
    finally:
        if waiting:
            write()
