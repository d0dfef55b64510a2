"""What a store must know of a trace to find the others that may share a run with it."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from tracejury.trajectory._fragments import offers_of, seeks
from tracejury.trajectory._runs import runs_by_structure
from tracejury.trajectory._span import Span, Telemetry


@dataclass(slots=True)
class Ties:
    linked: set[str] = field(default_factory=set)
    """The ids of other traces that its spans link to."""
    offers: set[str] = field(default_factory=set)
    seeks: set[str] = field(default_factory=set)
    """A trace may continue one that offers a key which it seeks."""


def ties_of(trace: Iterable[Telemetry]) -> Ties:
    telemetry = list(trace)
    spans = [item for item in telemetry if isinstance(item, Span)]
    ties = Ties({link.trace_id for span in spans for link in span.links})
    ties.linked -= {span.trace_id for span in spans}
    for run in runs_by_structure(telemetry):
        if not run.agent:
            ties.offers.update(key for _, keys in offers_of(run) for key in keys)
            ties.seeks.update(seeks(run)[1])
    return ties
