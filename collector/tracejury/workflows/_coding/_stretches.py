"""A session as a series of runs of bounded size, whose steps follow on from each other."""

from collections.abc import Iterable, Iterator

from tracejury.trajectory import Span, Trajectory, rebuild

LARGEST_STRETCH = 4 * 2**20
"""In characters. Most sessions are one stretch."""
_A_SPAN = 1024


def size_of(span: Span) -> int:
    return _A_SPAN + sum(len(each) for each in span.attributes.values() if isinstance(each, str))


def stretches(spans: Iterable[Span]) -> Iterator[list[Span]]:
    stretch, size = [], 0
    for span in spans:
        stretch.append(span)
        size += size_of(span)
        if size >= LARGEST_STRETCH:
            yield stretch
            stretch, size = [], 0
    if stretch:
        yield stretch


def with_their_agents(spans: list[Span], agents: list[Span]) -> list[Span]:
    parents = {span.parent_id for span in spans}
    return [*(it for it in agents if it.parent_id is None or it.span_id in parents), *spans]


class Rebuilder:
    def __init__(self) -> None:
        self._met: set[str | None] = set()

    def run_of(self, spans: list[Span], *, is_final: bool = True) -> Trajectory:
        """A subagent is handed its work once, in however many stretches it does it."""
        [run] = rebuild(spans, history=False)
        for step in run.steps:  # In a stretch where nobody else spoke, it would seem the answer.
            step.internal |= step.role == "assistant" and step.depth > 0
        run.steps = [
            step
            for step in run.steps
            if not (step.handoff and step.handoff.target in self._met and step.span_id is None)
            and not (step.internal and step.role == "user" and step.agent in self._met)
        ]
        if is_final:
            self._met.update(step.agent for step in run.steps if step.depth)
        return run
