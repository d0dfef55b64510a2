"""Finds where a clause speaks of a true-or-false field, by the words of the field's name."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from tracejury.scoring._faithfulness._wording._frames import Frame, frame
from tracejury.scoring._text._memo import per_word
from tracejury.scoring._text._stance import ABSENCES, Clause, Stance
from tracejury.scoring._text._tokens import Token, key_of, keys, root, tokens
from tracejury.scoring._text._vocabulary import IRREGULAR
from tracejury.scoring._text._words import word_set

_AUXILIARY = keys(
    "allowed enabled available included offered supported accepted required provided flag "
    "permitted present status good friendly"
)
"""These leave a field's name meaning the same: `pets_allowed` is about pets."""
_VERBS = keys("contains requires allows accepts supports includes needs offers")
_INVERTING = word_set("no not non without disable disabled hide missing")
_OF_THE_CALL = word_set("success ok error errors result data message")
_PREFIXES = ("non", "un", "in", "dis")
_PARTICLES = word_set("in out on off up")
_PREPOSITIONS = word_set("for under on in at to with about from by")
_STAMPS = word_set("at on date time")
_ABLE = re.compile(r"(\w{3,})[ai]ble")
_KEPT = 16
_REACH = 4
"""How many words may stand between two parts of a name."""

_Places = dict[str, list[range]]


@dataclass(frozen=True, slots=True)
class Mention:
    key: str
    at: frozenset[int]
    """The words of the clause that name the field."""
    stance: Stance
    frame: Frame


@dataclass(frozen=True, slots=True)
class _Name:
    key: str
    group: str
    """The name of the object that it stands in, as `alerts` is for `alerts.email`."""
    parts: tuple[Token, ...]


class FlagNames:
    def __init__(self) -> None:
        self._by_root: dict[str, list[_Name]] = defaultdict(list)
        self._keys: set[str] = set()
        self._openers: Counter[str] = Counter()

    def add(self, key: str, group: str, *, is_flag: bool) -> None:
        parts = _parts(key)
        if key not in self._keys:
            self._keys.add(key)
            self._openers.update(part.key for part in parts[:1])
        if is_flag and parts:
            name = _Name(key, group, parts)
            joined = [one.word + other.word for one, other in pairwise(parts)]
            for word in (*(part.word for part in parts if part.weight), *joined):
                if name not in (kept := self._by_root[_root(word)]):
                    kept.append(name)
                    del kept[:-_KEPT]

    def mentioned(self, clause: Clause) -> Iterator[list[Mention]]:
        """For each spot in the clause, the fields whose names fit it best."""
        if not self._by_root:
            return
        places, inverted = _places(clause, self._by_root)
        names = {name: None for word in places for name in self._by_root.get(word, ())}
        spots: dict[frozenset[int], list[Mention]] = defaultdict(list)
        for name in names:
            if mention := self._mention(name, clause, places, inverted):
                spots[mention.at].append(mention)
        taken: set[int] = set()
        for at in sorted(spots, key=len, reverse=True):
            if taken.isdisjoint(at):
                taken |= {each for each in at if clause.tokens[each].key not in _AUXILIARY}
                yield spots[at]

    def _mention(
        self, name: _Name, clause: Clause, places: _Places, inverted: set[int]
    ) -> Mention | None:
        at, missing = _locate(name.parts, places)
        # An opening word that other fields share names the thing that has them all.
        if len(name.parts) > 1 and self._openers[name.parts[0].key] > 1:
            missing = [each for each in missing if each is not name.parts[0]]
        if not at or any(_is_needed(each, name) for each in missing):
            return None
        if len(at) < len(name.parts) and all(clause.tokens[n].key in _AUXILIARY for n in at):
            return None
        group = keys(name.group)
        if len(at) == 1 and _means_another_thing(clause, min(at), group):
            return None
        stance = clause.stances[max(at)]
        if stance == "denied" and _is_beside_the_denial(clause, min(at)):
            return None
        if not inverted.isdisjoint(at) and stance in ("affirmed", "denied"):
            stance = "denied" if stance == "affirmed" else "affirmed"
        # The "alerts" of "email alerts" belongs to the name of `alerts.email`.
        last = max(at) + any(each.key in group for each in clause.tokens[max(at) + 1 : max(at) + 2])
        opening = clause.tokens[min(at)]
        has_verb = len(at) > 1 and opening.key in _VERBS
        return Mention(name.key, at, stance, frame(clause, min(at), last, has_verb=has_verb))


@lru_cache(maxsize=4096)
def _parts(key: str) -> tuple[Token, ...]:
    """The words of a field's name; none where a word such as "no" turns its meaning round."""
    parts = tokens(key)
    if (
        len(parts) > 6
        or key.lower() in _OF_THE_CALL
        or any(part.word in _INVERTING for part in parts)
    ):
        return ()
    # `shipped_at` is about having been shipped.
    if len(parts) > 1 and parts[-1].word in _STAMPS and parts[-2].word.endswith("ed"):
        parts.pop()
    while parts and not parts[0].weight and parts[0].word not in ("in", "on", "all", "out"):
        del parts[0]
    return tuple(parts)


@per_word
def _root(word: str) -> str:
    """One for "refundable" and "can be refunded"; others for "refunded" and for "refund"."""
    if (word.endswith("ed") or word in IRREGULAR) and key_of(word) not in _AUXILIARY:
        return word
    able = _ABLE.fullmatch(word)
    return f"can {root(able[1] + 'ed')}" if able else root(word)


def _is_needed(part: Token, name: _Name) -> bool:
    if part.weight:
        return part.key not in _AUXILIARY
    # The "in" of `in_stock` is no mere joint, as the "for" of `fit_for_kids` is.
    return part is name.parts[0] or (part is name.parts[-1] and part.word in _PARTICLES)


def _places(clause: Clause, known: Container[str]) -> tuple[_Places, set[int]]:
    """Where each word, and each pair as one word, stands; and the words such as "unpaid"."""
    places: _Places = defaultdict(list)
    inverted = set()
    words = [token.word for token in clause.tokens]
    for at, word in enumerate(words):
        before = words[max(0, at - 3) : at]
        is_possible = before[-1:] == ["be"] and not {"can", "cannot"}.isdisjoint(before)
        forms = [f"can {root(word)}" if is_possible else _root(word)]
        # A name may cut a long word short, as `auth` does.
        forms += [word[:4]] if len(word) > 9 else []
        opposite = [_root(word.removeprefix(each)) for each in _PREFIXES if word.startswith(each)]
        if len(word) > 5 and forms[0] not in known and any(each in known for each in opposite):
            forms = opposite
            inverted |= set() if word in ABSENCES and clause.stances[at] == "denied" else {at}
        for form in forms:
            places[form].append(range(at, at + 1))
        if at and (joined := _root(words[at - 1] + word)) != _root(words[at - 1]):
            places[joined].append(range(at - 1, at + 1))
        if before[-2:] == ["out", "of"]:
            places["in"].append(range(at - 2, at))
            inverted.add(at - 1)
        is_free = (
            clause.text.startswith("-free", clause.tokens[at].end) and _root("free") not in known
        )
        if is_free or before[-1:] == ["non"]:
            inverted.add(at)
    return {form: spans[:_KEPT] for form, spans in places.items()}, inverted


def _locate(parts: Sequence[Token], places: _Places) -> tuple[frozenset[int], list[Token]]:
    """The words that spell the name close together, and the parts of it that none does."""
    at: set[int] = set()
    missing, left = [], list(parts)
    while left:
        part = left.pop()
        spans = places.get(_root(left[-1].word + part.word), []) if left else []
        if spans and _root(left[-1].word + part.word) != _root(left[-1].word):
            left.pop()
        else:
            spans = places.get(_root(part.word), []) if part.weight or len(parts) == 2 else []
        reach = _REACH if part.weight else 2
        near = [each for each in spans if not at or abs(each[0] - min(at)) <= reach]
        if near:
            at.update(near[0])
        else:
            missing.append(part)
    return frozenset(at), missing


def _means_another_thing(clause: Clause, at: int, group: frozenset[str]) -> bool:
    """As in "Elm Street" and "a lot of"."""
    token, said = clause.tokens[at], clause.tokens
    if any(each.key in group for each in said[max(0, at - 1) : at + 2] if each is not token):
        return False
    if at and clause.words(at, at).istitle() and clause.text[said[at - 1].start].isupper():
        return said[at - 1].end + 1 == token.start and bool(said[at - 1].weight)
    return [each.word for each in said[at + 1 : at + 2]] == ["of"]


def _is_beside_the_denial(clause: Clause, at: int) -> bool:
    """As the insurance is in "there is no refund under the insurance"."""
    return any(
        one.weight == 1 and one.key not in _AUXILIARY and other.word in _PREPOSITIONS
        for (one, other), stance in zip(pairwise(clause.tokens[:at]), clause.stances, strict=False)
        if stance == "denied"
    )
