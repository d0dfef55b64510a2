"""Passing on what the store has gained: to the outlets, the metrics and the scorer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tracejury.collector._metrics import Metrics
from tracejury.collector._outlets import Outlets
from tracejury.store._replace import Change
from tracejury.store._store import Listener
from tracejury.trajectory._span import Telemetry


@dataclass(frozen=True)
class News(Listener):
    outlets: Outlets
    metrics: Metrics
    wake_scorer: Callable[[], None]

    def received(self, telemetry: Sequence[Telemetry]) -> None:
        if telemetry:
            self.outlets.received(telemetry)
            self.metrics.count_received(telemetry)
            self.wake_scorer()

    def scored(self, changes: Sequence[Change]) -> None:
        final = [each for each in changes if each.rows.run["final"]]
        if self.outlets.wants_scores:
            self.outlets.scored([each.rows.result() for each in final])
        if self.outlets.wants_failures:
            # A run that is still going on is the one most worth hearing of.
            self.outlets.failed([each.rows.result() for each in changes if _has_just_failed(each)])
        for each in final:
            self.metrics.count_result(each)


def _has_just_failed(change: Change) -> bool:
    had_failed = change.before is not None and change.before["verdict"] == "fail"
    return change.rows.run["verdict"] == "fail" and not had_failed and not change.rescored
