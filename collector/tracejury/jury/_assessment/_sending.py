"""Which of a run's model calls were sent a passage, and what a token of it cost."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from tracejury.jury._assessment._fault import Passage
from tracejury.jury._assessment._parts import Part, clean
from tracejury.jury._assessment._tokens import estimate
from tracejury.semconv._effects import tool_key
from tracejury.semconv._operation import Usage
from tracejury.semconv._prices import price
from tracejury.trajectory import Step, Trajectory

_OPENING = 40
_MOSTLY = 0.8
_PRICED_TOKENS = 1_000


class Amount(NamedTuple):
    per_call: int
    in_run: int | None
    usd: float | None


class Sending:
    def __init__(self, prompt: Part | None, run: Trajectory, size: int) -> None:
        """`size` is that of all that is resent, in tokens."""
        self._size = max(size, 1)
        self._calls: dict[str | None, list[Step]] = defaultdict(list)
        for step in filter(_is_billed, run.steps):
            self._calls[step.agent].append(step)
        self.model_calls = sum(map(len, self._calls.values()))
        self.agents = len(self._calls)
        self._callers = {tool_key(s.name or ""): s.agent for s in run.steps if s.kind == "tool"}
        self._first_agents = next(iter(self._calls.values()), [])
        messages = _located(prompt, _system_messages(run)) if prompt else {}
        self.starts = list(messages) or [0]
        """Where each system message begins in a prompt that was put together from several."""
        self._readers = list(messages.values()) or [self._first_agents]
        self._rates: dict[int, float | None] = {}

    def of_waste(self, passages: Iterable[Passage]) -> Amount:
        return self._amount((each, estimate(each.text)) for each in _merged(passages))

    def of_addition(self, at: Passage | Part, text: str) -> Amount:
        return self._amount([(Passage(at, 0, 0) if isinstance(at, Part) else at, estimate(text))])

    def _amount(self, counted: Iterable[tuple[Passage, int]]) -> Amount:
        sent = [(tokens, self._calls_with(passage)) for passage, tokens in counted]
        per_call = sum(tokens for tokens, _ in sent)
        if not self.model_calls:
            return Amount(per_call, None, None)
        in_run, usd = sum(tokens * len(calls) for tokens, calls in sent), 0.0
        for tokens, calls in sent:
            if (rate := self._rate(calls)) is None:
                return Amount(per_call, in_run, None)
            usd += tokens * rate
        return Amount(per_call, in_run, round(usd, 9))

    def _calls_with(self, passage: Passage) -> list[Step]:
        if passage.part.kind == "prompt":
            return self._readers[max(0, bisect_right(self.starts, passage.start) - 1)]
        if passage.part.tool and (key := tool_key(passage.part.tool.name)) in self._callers:
            return self._calls.get(self._callers[key], self._first_agents)
        return self._first_agents

    def _rate(self, calls: list[Step]) -> float | None:
        """Dollars for one token in each of the calls."""
        if id(calls) not in self._rates:
            rates = [_price_of_token(call.name, self._cached_share(call)) for call in calls]
            self._rates[id(calls)] = None if None in rates else sum(filter(None, rates))
        return self._rates[id(calls)]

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


def _system_messages(run: Trajectory) -> dict[str, list[Step]]:
    """Each with its agent's later calls, until a message that opens alike takes its place."""
    readers: dict[str, list[Step]] = {}
    standing: dict[str | None, dict[str, str]] = defaultdict(dict)
    for step in (*(each for each in run.history if each.role == "system"), *run.steps):
        if step.role == "system" and (text := clean(step.text or "").strip()):
            standing[step.agent][text[:_OPENING]] = text
            readers.setdefault(text, [])
        elif _is_billed(step):
            for text in standing[step.agent].values():
                readers[text].append(step)
    return readers


def _located(prompt: Part, messages: dict[str, list[Step]]) -> dict[int, list[Step]]:
    """Empty unless the prompt is made of these messages."""
    found, position, covered = {}, 0, 0
    for text, calls in messages.items():
        if (start := prompt.text.find(text, position)) < 0:
            break
        found[start], position, covered = calls, start + len(text), covered + len(text)
    return found if covered >= _MOSTLY * len(prompt.text.strip()) else {}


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
