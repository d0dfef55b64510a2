"""What the evidence says has already happened, such as an order whose status is "cancelled"."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from functools import lru_cache, partial

from tracejury.scoring._faithfulness._actions import Action, find_actions
from tracejury.scoring._faithfulness._source import Place
from tracejury.scoring._faithfulness._verbs import done_verb, families
from tracejury.scoring._text._languages import english_verbs
from tracejury.scoring._text._memo import per_text
from tracejury.scoring._text._words import NEGATION, terms, words

_KEPT = 32
_RULE = re.compile(r"\b(?:is|are)\b")
_OUTCOME_FIELDS = {"status", "state", "type"}
_FINISHED = {"complete", "confirmed", "done", "success", "successful", "succeeded"}
_WHEN = {"at", "on", "by", "date", "time"}
_WHEN_ENDINGS = ("ed", "sent", "paid", *_WHEN)
_NOT_YET = {"pending", "no", "none", "0", "eligible", "denied", "declined", "rejected", "failed"}


class States:
    def __init__(self) -> None:
        self._by_family: dict[str, deque[Place]] = defaultdict(lambda: deque(maxlen=_KEPT))
        self._unread: list[Callable[[], None]] = []
        """Evidence is read only once a claim tells of an action."""

    def add_sentence(self, sentence: str, place: Place) -> None:
        self._unread.append(partial(self._read_sentence, sentence, place))

    def add_field(self, key: str, text: str, place: Place) -> None:
        self._unread.append(partial(self._read_field, key, text, place))

    def reporting(self, action: Action) -> list[Place]:
        kinds = sorted(action.families)
        if kinds:
            for read in self._unread:
                read()
            self._unread.clear()
        return [place for kind in kinds for place in reversed(self._by_family.get(kind, ()))]

    def _read_sentence(self, sentence: str, place: Place) -> None:
        if place.source.kind == "failure" and "already" not in sentence:
            return
        if not families(terms(sentence)):
            return
        if place.source.kind == "result" and (status := sentence.partition(":")[2]):
            self._read_field(sentence.partition(":")[0], status.strip(), place)
        self._add(_sentence_families(sentence), place)

    def _read_field(self, key: str, text: str, place: Place) -> None:
        if text[:1].isdigit() and not key.lower().endswith(_WHEN_ENDINGS):
            return
        if len(text) <= 80 and (place.source.kind != "failure" or "already" in text):
            self._add(_field_families(key, text, place.source.tool), place)

    def _add(self, kinds: Iterable[str], place: Place) -> None:
        for kind in kinds:
            self._by_family[kind].append(place)


@per_text
def _sentence_families(sentence: str) -> tuple[str, ...]:
    """Remembered, since a policy in the system prompt is full of verbs, and every run has it."""
    return tuple(
        family
        for action in find_actions(sentence)
        if not _RULE.search(action.clause) or action.voice != "background"
        for family in action.families
    )


@lru_cache(maxsize=4096)
def _field_families(key: str, text: str, tool: str) -> frozenset[str]:
    """As in `"status": "refunded"`, `"refunded": true` and `"refund_status": "issued"`."""
    said, named = words(text), words(key)
    if text.lower() in _NOT_YET or NEGATION.search(" ".join(said)) or "be" in said:
        return frozenset()
    if kinds := families(_done(said)) or families(w for w in said if english_verbs(w)):
        return kinds
    if _done(said) or not _FINISHED.isdisjoint(said):
        # "Processed" is said of what the field names, or else of what the tool reads.
        return families(terms(key)) or families(terms(tool))
    if not _OUTCOME_FIELDS.isdisjoint(named) and len(said) == 1:
        return families(terms(text))
    # In "scheduled_arrival" the verb is an adjective; every record has a "created_at".
    kinds = families(_done([word for word in named if word not in _WHEN][-1:]))
    return kinds if text == "true" else kinds - {"create", "update"}


def _done(said: list[str]) -> list[str]:
    return [verb for word in said if word != "set" and (verb := done_verb(word))]
