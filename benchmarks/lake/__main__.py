"""Runs a second on one and on two Dask workers, in a lake of a million spans, on Linux.

Each worker is held to a core of its own, which the scheduler and the command share with them.
It takes most of an hour, and exits with 1 if two are not 1.6 times as fast as one.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import psutil

from benchmarks.collector.servers import BenchmarkError
from benchmarks.pages.fleet import fleet
from tests.support.cluster import dask
from tracejury.collector import connect
from tracejury.lake._layout import Lake, Layout
from tracejury.lake._sealing import Sealer
from tracejury.store import _unpublished
from tracejury.store._database import Share
from tracejury.store._store import Store

_Figure = TypeVar("_Figure")
_TARGET = 1.6
_TRACEJURY = Path(sys.executable).with_name("tracejury")


@dataclass
class Round:
    runs: int = 0
    seconds: float = 0
    worker_bytes: int = 0
    command_bytes: int = 0

    def __str__(self) -> str:
        return (
            f"{self.runs:,} runs in {self.seconds:,.0f} s, {self.runs / self.seconds:.1f} a second"
            "; at most "
            f"{self.worker_bytes / 1e6:.0f} MB a worker, and "
            f"{self.command_bytes / 1e6:.0f} MB in the command"
        )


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
        say(
            "Two workers, the last days alone", rescore(sealed, folder / "few", 2, "--since", since)
        )
        two = say("Two workers", rescore(sealed, folder / "two", 2))
        say("Two workers, with nothing new", rescore(folder / "two", folder / "again", 2))
        say("Bytes a span, with its run's results", round(size_of(folder / "two") / spans))
        one = say("One worker", rescore(sealed, folder / "one", 1))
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


def rescore(original: Path, lake: Path, workers: int, *options: str) -> Round:
    """From the command's start to its end: surveying, scoring and compacting."""
    shutil.copytree(original, lake)
    cores, measured = sorted(os.sched_getaffinity(0)), Round()
    with dask(lake.parent, workers, lambda n: ("taskset", "-c", cores[n])) as (address, started):
        watched = [psutil.Process(each.pid) for each in started]
        command = [_TRACEJURY, "rescore", "--lake", lake, "--dask", address, "--format", "json"]
        start = time.perf_counter()
        with psutil.Popen([*command, *options], stdout=subprocess.PIPE) as running:
            while running.poll() is None:
                measured.worker_bytes = max(measured.worker_bytes, *map(resident, watched))
                measured.command_bytes = max(measured.command_bytes, resident(running))
                time.sleep(0.5)
            measured.seconds = time.perf_counter() - start
            if running.returncode:
                raise BenchmarkError(f"rescore exited with {running.returncode}")
            measured.runs = json.load(running.stdout)["runs"]
    return measured


def resident(process: psutil.Process) -> int:
    """With the process that scores for it."""
    with suppress(psutil.NoSuchProcess):
        return sum(it.memory_info().rss for it in (process, *process.children(recursive=True)))
    return 0


if __name__ == "__main__":
    sys.exit(main())
