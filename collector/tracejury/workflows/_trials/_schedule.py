"""Doing jobs side by side, and giving their results in order."""

import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

_T = TypeVar("_T")
_AHEAD = 16
"""Results held for each worker, so that one slow job neither idles the rest nor fills memory."""


@contextmanager
def side_by_side(
    jobs: Iterable[Callable[[threading.Event], _T]], workers: int
) -> Iterator[Iterator[_T]]:
    """Leaving, also at Ctrl-C or SIGTERM, sets the event that each job was given and waits."""
    stop = threading.Event()
    pool = ThreadPoolExecutor(workers, thread_name_prefix="tracejury-trial")

    def results() -> Iterator[_T]:
        waiting: deque[Future[_T]] = deque()
        for job in jobs:
            waiting.append(pool.submit(job, stop))
            if len(waiting) >= workers * _AHEAD:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()

    with exiting_on_signals():
        try:
            yield results()
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)


@contextmanager
def exiting_on_signals() -> Iterator[None]:
    """By default they end us on the spot, and our children would live on."""
    signals = (signal.SIGTERM, signal.SIGHUP)
    is_main = threading.current_thread() is threading.main_thread()
    ours = [each for each in signals if is_main and signal.getsignal(each) == signal.SIG_DFL]
    for each in ours:
        signal.signal(each, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        for each in ours:
            signal.signal(each, signal.SIG_DFL)
