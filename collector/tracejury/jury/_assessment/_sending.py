"""Which of a run's model calls were sent a passage, and what a token of it cost."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from tracejury.jury._assessment._fault import Passage
from tracejury.jury._assessment._parts import Part
from tracejury.jury._assessment._tokens import estimate
from tracejury.semconv._effects import tool_key
from tracejury.semconv._operation import Usage
from tracejury.semconv._prices import price
from tracejury.trajectory import Step, Trajectory

_PRICED_TOKENS = 1_000


class Amount(NamedTuple):
    per_call: int
    in_run: int | None
    usd: float | None


class Sending:
    def __init__(self, run: Trajectory, size: int) -> None:
        """`size` is that of all that is resent, in tokens."""
        self._size = max(size, 1)
        self._calls: dict[str | None, list[Step]] = {}
        for step in filter(_is_billed, run.steps):
            self._calls.setdefault(step.agent, []).append(step)
        prompted = (s.agent for s in run.steps if s.role == "system" and s.agent in self._calls)
        self.agent = next(prompted, next(iter(self._calls), None))
        """Whose prompt it is."""
        self.model_calls = len(self._calls.get(self.agent, ()))
        self.is_alone = len(self._calls) <= 1
        calls = (s for s in run.steps if s.kind == "tool" and s.agent in self._calls)
        self._callers = {tool_key(step.name or ""): step.agent for step in calls}
        self._rates: dict[str | None, float | None] = {}

    def of_waste(self, passages: Iterable[Passage]) -> Amount:
        return self._amount((each.part, estimate(each.text)) for each in _merged(passages))

    def of_addition(self, part: Part, text: str) -> Amount:
        return self._amount([(part, estimate(text))])

    def _amount(self, counted: Iterable[tuple[Part, int]]) -> Amount:
        by_agent: Counter[str | None] = Counter()
        for part, tokens in counted:
            caller = self._callers.get(tool_key(part.tool.name)) if part.tool else None
            by_agent[caller or self.agent] += tokens
        if not self.model_calls:
            return Amount(by_agent.total(), None, None)
        in_run = sum(tokens * len(self._calls[agent]) for agent, tokens in by_agent.items())
        usd = 0.0
        for agent, tokens in by_agent.items():
            if (rate := self._rate(agent)) is None:
                return Amount(by_agent.total(), in_run, None)
            usd += tokens * rate
        return Amount(by_agent.total(), in_run, round(usd, 9))

    def _rate(self, agent: str | None) -> float | None:
        """Dollars for one token in each of the agent's calls."""
        if agent not in self._rates:
            rates = [_price_of_token(c.name, self._cached_share(c)) for c in self._calls[agent]]
            self._rates[agent] = None if None in rates else sum(filter(None, rates))
        return self._rates[agent]

    def _cached_share(self, call: Step) -> float:
        """The context opens each request, so a provider's cache holds it before anything else."""
        cached = (call.usage and call.usage.cache_read_tokens) or 0
        return round(min(1, max(0, cached / self._size)), 1)


@lru_cache(maxsize=256)
def _price_of_token(model: str | None, cached_share: float) -> float | None:
    cached = round(_PRICED_TOKENS * cached_share)
    usd = price(Usage(_PRICED_TOKENS, 0, cache_read_tokens=cached or None), model)
    return None if usd is None else usd / _PRICED_TOKENS


def _is_billed(step: Step) -> bool:
    return step.kind == "model" and (step.status == "ok" or step.usage not in (None, Usage()))


def _merged(passages: Iterable[Passage]) -> Iterator[Passage]:
    by_part: dict[Part, list[tuple[int, int]]] = defaultdict(list)
    for part, start, end in passages:
        if part.is_resent:
            by_part[part].append((start, end))
    for part, spans in by_part.items():
        (start, end), *later = sorted(spans)
        for next_start, next_end in later:
            if next_start > end:
                yield Passage(part, start, end)
                start = next_start
            end = max(end, next_end)
        yield Passage(part, start, end)
