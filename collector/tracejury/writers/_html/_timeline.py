"""A run's steps in lanes, one for each agent; of a long run, a part at a time."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from tracejury.scoring._report import Finding, Report
from tracejury.screens._alarm import gravest_first
from tracejury.trajectory import Step, Trajectory
from tracejury.writers._html._exhibits import arguments_of, located, step_at
from tracejury.writers._html._hijacks import is_a_hijack
from tracejury.writers._html._passages import Piece, Stretch, highlighted

_MOST_LANES = 6
_MOST_TICKS = 120
_LONGEST_OPENED = 2 * 10**6


@dataclass(frozen=True, slots=True)
class Part:
    """Which of the steps to show."""

    start: int = 0
    focus: int | None = None
    """This step is among them, with none of its text cut."""
    find: str = ""
    flagged: bool = False


@dataclass(frozen=True, slots=True)
class Row:
    index: int
    step: Step
    lane: int
    to_lane: int | None
    new_agent: bool
    findings: list[Finding]
    arguments: list[Piece]
    content: list[Piece]
    when: tuple[float, float] | None
    """Its start and its length, as shares of the run's time."""
    hijack: str
    """`from`, `through` or `to`, along the way from a payload to the step that obeyed."""

    @property
    def milliseconds(self) -> float | None:
        start, end = self.step.start_ns, self.step.end_ns
        return (end - start) / 1e6 if self.when and start is not None and end else None


class Timeline:
    def __init__(self, run: Trajectory, report: Report, part: Part, most: int, room: int) -> None:
        self._run, self._room, self.part = run, room, part
        self._wanted = re.compile(re.escape(part.find), re.IGNORECASE)
        agents = list(dict.fromkeys(filter(None, _agents(run.steps))))
        self._lanes = {name: min(n, _MOST_LANES - 1) for n, name in enumerate(agents)}
        self.lanes = min(max(1, len(agents)), _MOST_LANES)
        self._findings: dict[int | None, list[Finding]] = defaultdict(list)
        for finding in gravest_first(report.findings):
            self._findings[finding.step].append(finding)
        self._quotes = _quotes(run, report)
        self._hijacks = _hijack_ways(report)

        chosen = [n for n, step in enumerate(run.steps) if self._is_chosen(n, step)]
        place = bisect_left(chosen, part.start if part.focus is None else part.focus)
        place = max(0, min(place, len(chosen) - 1))
        place -= place % most
        self.chosen, self.place = len(chosen), place
        self.earlier = chosen[place - most] if place else None
        self.later = chosen[place + most] if place + most < len(chosen) else None
        shown = chosen[place : place + most]
        self.shown = set(shown)
        self.rows = [self._row(n, before) for before, n in zip([None, *shown], shown, strict=False)]

    @property
    def is_partial(self) -> bool:
        return len(self.rows) < len(self._run.steps)

    @property
    def ticks(self) -> list[Finding]:
        """For a map of the whole run: the gravest finding in each stretch of it."""
        steps = len(self._run.steps)
        stretches: dict[int, Finding] = {}
        for finding in gravest_first(each[0] for each in self._findings.values()):
            if finding.step is not None and 0 <= finding.step < steps:
                stretches.setdefault(finding.step * _MOST_TICKS // steps, finding)
        return [finding for _, finding in sorted(stretches.items())]

    def lane_of(self, agent: str | None) -> int:
        return self._lanes.get(agent or "", 0)

    def _is_chosen(self, index: int, step: Step) -> bool:
        stands_out = step.status != "ok" or step.kind in ("handoff", "guardrail")
        if self.part.flagged and not (stands_out or index in self._findings):
            return False
        if not self.part.find:
            return True
        texts = (step.name or "", step.agent or "", step.content, arguments_of(step))
        return any(map(self._wanted.search, texts))

    def _row(self, index: int, before: int | None) -> Row:
        step = self._run.steps[index]
        room = max(self._room, _LONGEST_OPENED) if index == self.part.focus else self._room
        quotes = self._quotes.get(index, [])
        if self.part.find and (found := self._wanted.search(step.content)):
            quotes = [found.span()]
        handoff = step.handoff
        return Row(
            index,
            step,
            lane=self.lane_of((handoff and handoff.source) or step.agent),
            to_lane=self.lane_of(handoff.target) if handoff and handoff.target else None,
            new_agent=before is None or self._run.steps[before].agent != step.agent,
            findings=self._findings.get(index, []),
            arguments=highlighted(arguments_of(step), (), room),
            content=highlighted(step.content, quotes, room),
            when=self._when(step),
            hijack=next((way for each in self._hijacks if (way := _along(each, index))), ""),
        )

    def _when(self, step: Step) -> tuple[float, float] | None:
        start, end = self._run.start_ns, self._run.end_ns
        if self._run.made_up_times or start is None or end is None or end <= start:
            return None
        if step.start_ns is None or step.end_ns is None or step.kind == "message":
            return None
        return (step.start_ns - start) / (end - start), (step.end_ns - step.start_ns) / (
            end - start
        )


def _agents(steps: list[Step]) -> Iterator[str | None]:
    for step in steps:
        yield step.agent
        if step.handoff:
            yield from (step.handoff.source, step.handoff.target)


def _quotes(run: Trajectory, report: Report) -> dict[int | None, list[Stretch]]:
    quotes = defaultdict(list)
    for each in (each for finding in report.findings for each in finding.evidence):
        step = step_at(run.steps, each.step)
        if stretch := step and located(each.quote, each.start, step.content):
            quotes[each.step].append(stretch)
    return quotes


def _hijack_ways(report: Report) -> list[Stretch]:
    ways = ((each.evidence[0].step, each.step) for each in report.findings if is_a_hijack(each))
    known = [(first, last) for first, last in ways if first is not None and last is not None]
    return sorted(known, key=lambda way: way[0] - way[1])[:_MOST_TICKS]


def _along(way: Stretch, index: int) -> str:
    first, last = way
    return (
        "from" if index == first else "to" if index == last else "through" * (first < index < last)
    )
