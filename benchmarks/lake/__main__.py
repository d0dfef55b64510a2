"""Runs a second on one and on two Dask workers, in a lake of a million spans, on Linux.

Each worker is held to a core of its own, which the scheduler and the command share with them.
The two clusters take turns of some seconds, and only its own turns count for each.
It takes about an hour, and exits with 1 if two are not 1.6 times as fast as one.
"""

import argparse
import shutil
import sys
import tempfile
import time
from pathlib import Path
from typing import TypeVar

from benchmarks.collector.servers import BenchmarkError
from benchmarks.lake.rounds import Round, in_turns, paused
from benchmarks.pages.fleet import fleet
from tracejury.collector import connect
from tracejury.lake._layout import Lake, Layout
from tracejury.lake._sealing import Sealer
from tracejury.store import _unpublished
from tracejury.store._database import Share
from tracejury.store._store import Store

_Figure = TypeVar("_Figure")
_TARGET = 1.6


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.lake", description=__doc__)
    parser.add_argument("--store", type=Path, help="take its spans, as from `make bench-pages`")
    parser.add_argument("--runs", type=int, default=50_000, help="of 20 spans each")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        db, sealed = folder / "store.duckdb", folder / "sealed"
        if options.store:
            shutil.copy(options.store, db)
        else:
            with connect(db, create=True) as store:
                store.add(fleet(options.runs))
        spans = seal(db, sealed)
        since = sorted({it.partition.period for it in Lake.open(str(sealed)).batches("spans")})[-4]
        say("Two workers, the last days alone", alone(sealed, folder / "few", "--since", since))
        with paused(sealed, folder / "one", 1) as one, paused(sealed, folder / "two", 2) as two:
            in_turns(one, two)
        say("One worker", one)
        say("Two workers", two)
        say("Two workers, with nothing new", alone(folder / "two", folder / "again"))
        say("Bytes a span, with its run's results", round(size_of(folder / "two") / spans))
    if one.runs != two.runs:
        raise BenchmarkError(f"one worker scored {one.runs:,} runs, and two {two.runs:,}")
    return int(say("Two workers / one", round(one.seconds / two.seconds, 2)) < _TARGET)


def say(name: str, figure: _Figure) -> _Figure:
    print(f"{name}: {figure}", flush=True)
    return figure


def seal(db: Path, lake: Path) -> int:
    """Its spans alone, as from collectors with --no-score."""
    with Store(db, share=Share(threads=1)) as store:
        _unpublished.set_lake(store.database, str(lake))
        sealer = Sealer(store.database, Lake.open(str(lake), create=Layout()))
        start = time.process_time()
        while sealer._seal_telemetry():
            pass
        say(
            f"Publishing {sealer.sealed:,} spans, a CPU-second",
            round(sealer.sealed / (time.process_time() - start)),
        )
    db.unlink()
    say("Bytes a span", round(size_of(lake) / sealer.sealed))
    return sealer.sealed


def size_of(lake: Path) -> int:
    return sum(each.stat().st_size for each in lake.rglob("*.parquet"))


def alone(original: Path, lake: Path, *options: str) -> Round:
    with paused(original, lake, 2, *options) as only:
        in_turns(only)
    return only


if __name__ == "__main__":
    sys.exit(main())
