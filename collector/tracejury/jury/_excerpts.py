"""Cutting entries to size, and choosing the passages that bear on some steps."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from tracejury.jury._record import Entry
from tracejury.llm._prompt import encode
from tracejury.scoring._search import Search
from tracejury.scoring._text._sentences import sentences

_PASSAGE = 700
_FOR_EACH_CLAIM = 6
_MOST_CLAIMS = 1_000
_NAMES = ("step", "from", "kind", "role", "name", "status")
_LONGEST_NAME = 100
_LAST_BREAK = re.compile(r"(?s).*\n|.*[.,;] |.*\s")


def size(value: object) -> int:
    """In bytes of a prompt."""
    return len(encode(value).encode()) + 1


def pieces(entry: Entry, most: int) -> Iterator[Entry]:
    """All of the entry, in pieces of about `most` bytes or fewer."""
    if size(entry) <= most:
        yield entry
        return
    head = {key: _short(entry[key]) for key in _NAMES if key in entry}
    for key, value in entry.items():
        if key not in head or head[key] != value:
            text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            for number, piece in enumerate(_cut(text, max(most - size(head) - 40, most // 2)), 1):
                yield {**head, "piece": number, key: piece}


def _short(name: object) -> object:
    return name[:_LONGEST_NAME] if isinstance(name, str) else name


def _cut(text: str, most: int) -> Iterator[str]:
    start = 0
    while start < len(text):
        piece = text[start : start + most]
        while (taken := size(piece)) > most:
            piece = piece[: len(piece) * most // taken]
        if start + len(piece) < len(text) and (end := _LAST_BREAK.match(piece, len(piece) // 2)):
            piece = piece[: end.end()]
        yield piece
        start += len(piece)


class Excerpts:
    def __init__(self, entries: Iterable[Entry]) -> None:
        self._passages = [piece for entry in entries for piece in pieces(entry, _PASSAGE)]
        self._search = Search()
        for passage in self._passages:
            self._search.add(" ".join(map(str, passage.values())))
        self._rules = [at for at, it in enumerate(self._passages) if _is_a_rule(it)]
        self._requests = [at for at, it in enumerate(self._passages) if _opens_a_request(it)]

    def bearing_on(self, steps: Sequence[Entry], room: int) -> list[Entry]:
        """The agent's rules and the request come first. Each claim then gets a passage in turn."""
        shown = {entry["step"] for entry in steps if "piece" not in entry}
        first = steps[0]["step"] if steps else 0
        asked = [at for at in self._requests if self._passages[at].get("step", -1) < first]
        chosen: dict[int, int] = {}
        self._take([*asked[-1:], *asked[:1], *self._rules], chosen, shown, room // 2)
        ranked = [self._search.best(claim, _FOR_EACH_CLAIM) for claim in _claims(steps)]
        by_rank = (at for rank in zip_longest(*ranked) for at in rank if at is not None)
        self._take([*by_rank, *self._rules], chosen, shown, room)
        return [self._passages[at] for at in sorted(chosen)]

    def _take(self, wanted: list[int], chosen: dict[int, int], shown: set[int], room: int) -> None:
        room -= sum(chosen.values())
        for at in dict.fromkeys(wanted):
            passage = self._passages[at]
            is_new = at not in chosen and passage.get("step") not in shown
            if is_new and (needed := size(passage)) <= room:
                chosen[at] = needed
                room -= needed


def _is_a_rule(passage: Entry) -> bool:
    return passage.get("role") == "system" or passage.get("from") in ("system_prompt", "the brief")


def _opens_a_request(passage: Entry) -> bool:
    return passage.get("role") == "user" and passage.get("piece", 1) == 1


def _claims(steps: Sequence[Entry]) -> list[str]:
    """What the agent said and passed to its tools, and then what it was asked."""
    texts = [entry.get("content", "") for entry in steps if entry.get("role") == "assistant"]
    texts += [f"{it.get('name')} {it['arguments']}" for it in steps if "arguments" in it]
    texts += [entry.get("content", "") for entry in steps if entry.get("role") == "user"]
    claims = list(dict.fromkeys(text[a:b] for text in texts for a, b in sentences(text)))
    return claims[:: len(claims) // _MOST_CLAIMS + 1]
