"""Telling, without a query, that a span cannot be stored already. Nearly all are so."""

from collections.abc import Sequence

from tracejury.trajectory import Span

_IN_A_GENERATION = 100_000


class Recent:
    """It knows of every stored span that started after its horizon."""

    def __init__(self, latest_start_ns: int) -> None:
        self._horizon = self._latest_of_older = self._latest = latest_start_ns
        self._newer: set[int] = set()
        self._older: set[int] = set()

    def meet(self, spans: Sequence[Span]) -> list[Span]:
        """Note the spans, and give those that may have been met before."""
        keys = [hash((span.trace_id, span.span_id)) for span in spans]
        suspects = [
            span
            for span, key in zip(spans, keys, strict=True)
            if span.start_ns <= self._horizon or key in self._newer or key in self._older
        ]
        self._newer.update(keys)
        self._latest = max(self._latest, *(span.start_ns for span in spans))
        if len(self._newer) >= _IN_A_GENERATION:
            self._horizon, self._latest_of_older = self._latest_of_older, self._latest
            self._older, self._newer = self._newer, set()
        return suspects
