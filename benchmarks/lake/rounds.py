"""`rescore --lake` on clusters that take turns, so that changes in the host's speed hit all."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from benchmarks.collector.servers import BenchmarkError
from tests.support.cluster import dask

_TRACEJURY = Path(sys.executable).with_name("tracejury")
# Shared among a cluster's workers, so that all clusters get through their work at the same pace.
_SECONDS_IN_A_TURN = 10


@dataclass
class Round:
    """From the command's start to its end: surveying, scoring and compacting."""

    command: psutil.Popen
    workers: list[psutil.Process]
    scheduler: psutil.Process
    runs: int = 0
    seconds: float = 0
    command_bytes: int = 0
    worker_bytes: list[int] = field(default_factory=list)
    """Of the largest, twice a second."""

    def __str__(self) -> str:
        half = len(self.worker_bytes) // 2 or 1
        first, whole = max(self.worker_bytes[:half]), max(self.worker_bytes)
        return (
            f"{self.runs:,} runs in {self.seconds:,.0f} s, {self.runs / self.seconds:.1f} a second"
            f"; at most {whole / 1e6:.0f} MB a worker ({first / 1e6:.0f} by half time), and "
            f"{self.command_bytes / 1e6:.0f} MB in the command"
        )

    def take_turn(self) -> bool:
        """Whether it has more to do."""
        start = time.perf_counter()
        self.signal("resume")
        while (code := self.command.poll()) is None:
            if time.perf_counter() - start > _SECONDS_IN_A_TURN / len(self.workers):
                break
            self.worker_bytes.append(max(map(_resident, self.workers)))
            self.command_bytes = max(self.command_bytes, _resident(self.command))
            time.sleep(0.5)
        self.signal("suspend")
        self.seconds += time.perf_counter() - start
        if code:
            raise BenchmarkError(f"rescore exited with {code}")
        if code == 0:
            self.runs = json.load(self.command.stdout)["runs"]
        return code is None

    def signal(self, action: str) -> None:
        for parent in (self.command, *self.workers, self.scheduler):
            for process in _family(parent):
                with suppress(psutil.NoSuchProcess):
                    getattr(process, action)()


@contextmanager
def paused(original: Path, lake: Path, workers: int, *options: str) -> Iterator[Round]:
    """In a copy of the lake, with each worker held to a core of its own."""
    shutil.copytree(original, lake)
    cores, before = sorted(os.sched_getaffinity(0)), set(psutil.Process().children())
    with dask(lake.parent, workers, lambda n: ("taskset", "-c", cores[n])) as (address, started):
        hands = [psutil.Process(each.pid) for each in started]
        [scheduler] = set(psutil.Process().children()) - before - set(hands)
        command = [_TRACEJURY, "rescore", "--lake", lake, "--dask", address, "--format", "json"]
        with psutil.Popen([*command, *options], stdout=subprocess.PIPE) as running:
            prepared = Round(running, hands, scheduler)
            prepared.signal("suspend")
            try:
                yield prepared
            finally:
                prepared.signal("kill")


def in_turns(*rounds: Round) -> None:
    going = list(rounds)
    while going := [each for each in going if each.take_turn()]:
        pass


def _family(process: psutil.Process) -> list[psutil.Process]:
    with suppress(psutil.NoSuchProcess):
        return [process, *process.children(recursive=True)]
    return []


def _resident(process: psutil.Process) -> int:
    """With the process that scores for it."""
    with suppress(psutil.NoSuchProcess):
        return sum(each.memory_info().rss for each in _family(process))
    return 0
