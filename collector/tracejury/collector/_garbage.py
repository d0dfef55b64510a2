"""Tuning Python's cycle collector, in processes that are ours alone."""

import gc


def collect_seldom() -> None:
    """Call it once all is loaded. Spans make many objects and no cycles; it saves about a tenth."""
    gc.freeze()
    gc.set_threshold(50_000, 20, 20)
