"""Whether the evidence gives a name, or something that general knowledge turns into it."""

import re
from collections import defaultdict, deque
from collections.abc import Container

from tracejury.scoring._faithfulness._wording._fields import Field, spelling
from tracejury.scoring._faithfulness._wording._names import Name, capitalised
from tracejury.scoring._text._tokens import fold, folded_words, keys, tokens

_DERIVED = re.compile(r"\w{3,}(?:ian|ican|ean|ese|ish)s?|french|dutch|greek|swiss|german|thai")
_CODE = re.compile(r"(?<![\w-])[A-Z]{2,4}(?![\w-])")
_PLACE_CODE = re.compile(r"[A-Z]{2,3}")
_BESIDE_A_CODE = re.compile(r"[\w ,.'’/-]{0,30}\(\W{0,2}[A-Z]{2,4}\W{0,2}\)|\)")
_AS_A_PLACE = re.compile(
    r"(?:\b(?:in|at|to|from|via|near|and|through|for|of)(?: the)?|[,(>→:-])\W*$"
)
_HANDLE = re.compile(r"[\w.+-]{1,64}@[\w.-]{1,64}|(?:https?://|www\.)[^\s\"']{1,120}")
_PLACE_KEY = re.compile(
    "city|state|country|region|province|location|origin|dest|airport|station|iata|depart|arriv"
    "|^from$|^to$|code|lang|currency",
    re.IGNORECASE,
)
"""Such a field often holds a code, or a name that each language spells in its own way."""
_STEM = 4
"""Letters that "Mexico" and "Mexican" have in common."""
_KEPT = 64


class KnownNames:
    def __init__(self, vocabulary: Container[str]) -> None:
        self._vocabulary = vocabulary
        self._initials: set[str] = set()
        self._codes: dict[str, set[str]] = defaultdict(set)
        self._handles: deque[str] = deque(maxlen=_KEPT)
        self._followed: set[str] = set()
        self._preceded: set[str] = set()
        self._stems: set[str] = set()
        self._has_coded_places = False
        """It has places under a code or in another language's spelling."""
        self._unread: list[str] = []
        """Most names that a claim gives are in the vocabulary, and need no more than that."""

    def add(self, text: str) -> None:
        self._unread.append(text)

    def _catch_up(self) -> None:
        for text in self._unread:
            self._read(text)
        self._unread.clear()

    def _read(self, text: str) -> None:
        if "@" in text or "//" in text or "www." in text:
            self._handles.extend(map(fold, _HANDLE.findall(text)))
        for code in map(str.lower, _CODE.findall(text)):
            if len(kept := self._codes[code[0]]) < _KEPT:
                kept.add(code)
        for words in capitalised(text):
            full = [each for each in words if keys(each)]
            self._stems.update(each[:_STEM] for each in full)
            self._followed.update(full[:-1])
            self._preceded.update(full[1:])
            initials = "".join(each[0] for each in words)
            self._initials.update((initials, initials[1:]))

    def add_field(self, field: Field) -> None:
        self.add(field.text)
        key = field.key.lower()
        is_code = _PLACE_CODE.fullmatch(field.text) and _PLACE_KEY.search(key)
        self._has_coded_places |= bool(is_code) or not field.text.isascii()
        if key.endswith("name") and key.startswith(("first", "given")):
            self._followed.add(fold(field.text))

    def missing(self, name: Name) -> list[str]:
        """The words of the name that the evidence holds in no form."""
        if all(map(self._is_in_vocabulary, name.words)):
            return []
        self._catch_up()
        initials = "".join(word[0] for word in name.text.lower().split() if word != "of")
        if len(initials) > 1 and initials in self._codes.get(initials[0], ()):
            return []
        return [word for word in name.words if not self._holds(word)]

    def may_be_known(self, name: Name, missing: list[str], claim: str) -> bool:
        """Whether general knowledge may have made this name of something in the evidence."""
        self._catch_up()
        if len(missing) < len(name.words) and self._replaces_a_part(name, missing):
            return False
        if all(word.upper() in name.text or self._may_be_derived(word) for word in missing):
            return True
        if len(missing) < len(name.words) or _BESIDE_A_CODE.match(claim, name.end):
            return True
        as_a_place = _AS_A_PLACE.search(claim[max(0, name.start - 16) : name.start])
        spelt = "".join(name.words)
        codes = self._codes.get(spelt[0], ())
        return bool(as_a_place) and (
            self._has_coded_places or any(_abbreviates(code, spelt) for code in codes)
        )

    def _may_be_derived(self, word: str) -> bool:
        """Also true of plain words with a capital, as in "Customer Support"."""
        is_plain = all(each.concreteness < 1 for each in tokens(word))
        return is_plain or word[:_STEM] in self._stems or bool(_DERIVED.fullmatch(word))

    def _replaces_a_part(self, name: Name, missing: list[str]) -> bool:
        """As "John Miller" does, where the evidence has "John Smith"."""
        pairs = zip(name.words, name.words[1:], strict=False)
        is_plain = any(each.concreteness < 1 for each in tokens(" ".join(missing)))
        return (
            len(name.words) == 2
            and not is_plain
            and not any(word.upper() in name.text for word in missing)
            and any(
                (one in self._followed and other in missing)
                or (one in missing and other in self._preceded)
                for one, other in pairs
            )
        )

    def _is_in_vocabulary(self, word: str) -> bool:
        return any(key in self._vocabulary for key in keys(word))

    def _holds(self, word: str) -> bool:
        if word in self._initials or self._is_in_vocabulary(word):
            return True
        return len(word) > 2 and any(word in handle for handle in self._handles)


def may_be_the_same(name: Name, field: Field) -> bool:
    """As "Texas" is "TX", "Chicago" is "ORD", "Munich" is "München" and "Rob" is "Robert"."""
    other = field.text
    ours, theirs = "".join(name.words), spelling(other)
    if name.text.isupper() != other.isupper():
        code, full = sorted((ours, theirs), key=len)
        return _abbreviates(code, full) or bool(_PLACE_KEY.search(field.key))
    if other.isascii() != name.text.isascii() and _PLACE_KEY.search(field.key):
        return True
    return any(name.words[-1][:3] == each[:3] for each in folded_words(other))


def _abbreviates(code: str, name: str) -> bool:
    letters = iter(name)
    return all(letter in letters for letter in code)
