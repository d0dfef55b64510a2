"""The CPU time and memory of every process below this one, which runs one server at a time."""

import ctypes
import os
import resource
import threading
from contextlib import suppress
from typing import Self

import psutil

_PR_SET_CHILD_SUBREAPER = 36
_SAMPLE_SECONDS = 0.05


def adopt_orphans() -> None:
    """A process that outlives its parent becomes our child, so it is still counted and stopped."""
    if ctypes.CDLL(None, use_errno=True).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def descendants() -> list[psutil.Process]:
    return psutil.Process().children(recursive=True)


def cpu_seconds() -> float:
    """User and system time so far. That of a process that ended has passed to its parent."""
    while True:
        processes = descendants()
        with suppress(psutil.NoSuchProcess):
            times = [process.cpu_times() for process in processes]
            # One that ended meanwhile may have been counted twice.
            if set(processes) <= set(descendants()):
                ended = resource.getrusage(resource.RUSAGE_CHILDREN)
                living = sum(t.user + t.system + t.children_user + t.children_system for t in times)
                return living + ended.ru_utime + ended.ru_stime


class PeakMemory:
    """The largest sum of resident sizes (RSS), in which a shared page counts for each process."""

    def __init__(self) -> None:
        self.bytes = 0
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._sample)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._thread.join()

    def _sample(self) -> None:
        while not self._done.wait(_SAMPLE_SECONDS):
            with suppress(psutil.NoSuchProcess):
                resident = sum(process.memory_info().rss for process in descendants())
                self.bytes = max(self.bytes, resident)
