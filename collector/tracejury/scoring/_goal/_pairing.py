"""Which call of a tool answers to which of those expected."""

from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

from tracejury.scoring._goal._arguments import differences, fingerprint

Arguments = dict[str, Any]

_WINDOW = 12
"""Of very many like calls, an expected one is compared with so many on each side of its place."""
_LONGEST_CHAIN = 50


def pair(expected: Sequence[Arguments], made: Sequence[Arguments]) -> dict[int, int]:
    """From places in `expected` to places in `made`: as many fits as can be, then the nearest."""
    twins: dict[Hashable, deque[int]] = defaultdict(deque)
    for at, arguments in enumerate(made):
        twins[fingerprint(arguments)].append(at)
    owners = {
        same.popleft(): at
        for at, arguments in enumerate(expected)
        if (same := twins.get(fingerprint(arguments)))
    }
    distances = dict(_distances(expected, made, owners))
    fits = {at: [call for call in near if not near[call]] for at, near in distances.items()}
    tried: set[int] = set()
    for at in fits:
        if _place(at, fits, owners, tried):
            tried.clear()

    pairs = {at: call for call, at in owners.items()}
    ranked = sorted((far, at, call) for at, near in distances.items() for call, far in near.items())
    for _, at, call in ranked:
        if at not in pairs and call not in owners:
            pairs[at], owners[call] = call, at
    unpaired = [at for at in range(len(expected)) if at not in pairs]
    return pairs | dict(
        zip(unpaired, (c for c in range(len(made)) if c not in owners), strict=False)
    )


def _distances(
    expected: Sequence[Arguments], made: Sequence[Arguments], owners: dict[int, int]
) -> Iterator[tuple[int, dict[int, int]]]:
    """For each call that is still expected, how far off the likeliest free calls are."""
    free = [call for call in range(len(made)) if call not in owners]
    sharing = defaultdict(list)
    for call in free:
        for key, value in made[call].items():
            sharing[key, fingerprint(value)].append(call)
    uses: Counter[int] = Counter()
    for at in sorted({*range(len(expected))} - {*owners.values()}):
        shared = (sharing.get((key, fingerprint(value))) for key, value in expected[at].items())
        calls = min(filter(None, shared), key=len, default=free) if free[2 * _WINDOW :] else free
        start = max(0, min(uses[id(calls)] - _WINDOW, len(calls) - 2 * _WINDOW))
        uses[id(calls)] += 1
        near = calls[start : start + 2 * _WINDOW]
        yield at, {call: _distance(expected[at], made[call]) for call in near}


def _distance(expected: Arguments, made: Arguments) -> int:
    return sum(
        1 if each.kind in ("wording", "order") else 3 for each in differences(expected, made)
    )


def _place(
    at: int, fits: dict[int, list[int]], owners: dict[int, int], tried: set[int], depth: int = 0
) -> bool:
    """Give it a call that fits, if need be by moving that call's owner on to another."""
    for call in sorted(fits[at], key=owners.__contains__):
        if call not in tried and depth < _LONGEST_CHAIN:
            tried.add(call)
            if call not in owners or _place(owners[call], fits, owners, tried, depth + 1):
                owners[call] = at
                return True
    return False
