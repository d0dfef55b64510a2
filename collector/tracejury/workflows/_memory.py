"""The cap on a server's memory, without which one query could take all of the machine's."""

import os
import sys
import threading
import time
from pathlib import Path

_THREAD_STACK = 2 * 2**20
# Allocators keep what a runaway query took, and then nothing else can have it.
_NEARLY_FULL, _SECONDS_NEARLY_FULL = 0.8, 3.0


def reserve_little() -> None:
    """Before Arrow is loaded: its allocator, and threads' stacks, count though never used."""
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    threading.stack_size(_THREAD_STACK)


class Cap:
    """On what this process, and each worker, takes beyond its code. Only Linux enforces one."""

    def __init__(self, memory: int) -> None:
        self._limit = 0
        self._had_room = time.monotonic()
        if sys.platform == "linux":
            import resource

            soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
            self._limit = min(each for each in (_data_bytes() + memory, soft) if each > 0)
            resource.setrlimit(resource.RLIMIT_DATA, (self._limit, hard))

    def fault(self) -> str | None:
        if not self._limit or _data_bytes() < _NEARLY_FULL * self._limit:
            self._had_room = time.monotonic()
        is_stuck = time.monotonic() - self._had_room > _SECONDS_NEARLY_FULL
        return "its memory is nearly used up" if is_stuck else None


def _data_bytes() -> int:
    return int(Path("/proc/self/statm").read_bytes().split()[5]) * os.sysconf("SC_PAGE_SIZE")
