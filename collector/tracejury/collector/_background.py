"""A thread that lasts as long as a block."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def in_background(name: str, work: Callable[[], None], stop: Callable[[], None]) -> Iterator[None]:
    """On leaving, `stop` asks the work to end, and it is waited for."""
    thread = threading.Thread(target=work, name=f"tracejury-{name}", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop()
        thread.join()
