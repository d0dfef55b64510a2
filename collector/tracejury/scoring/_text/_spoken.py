"""A rough guess at a text's language: enough to tell that two texts cannot share their words."""

import re
import unicodedata
from itertools import chain

from tracejury.scoring._text._memo import per_word
from tracejury.scoring._text._vocabulary import FUNCTION_WORDS
from tracejury.scoring._text._words import ascii_words, word_set

ENGLISH, GERMAN, PORTUGUESE, OTHER = "en", "de", "pt", "other"

# Only words that are rare in the other languages of the list.
_COMMONEST = {
    ENGLISH: """the and is are with your you that this has have it from will been not what which
        there they does please my""",
    GERMAN: """der die das und ist sind nicht ein eine mit ihre ihr wurde wird für von auf ich sie
        kein keine gibt mein meine zum im""",
    "es": "el los las y una con su sus fue ha sido del está tiene hay usted por pero",
    "fr": "le les est et une avec votre vous été pour dans pas sont du au aux je elle",
    "it": "il gli è che di della sono stato stata tuo suo alle nel",
    PORTUGUESE: "uma seu sua foi não são você em ao às pelo tem é",
    "nl": "het een uw niet zijn voor wordt heeft ik naar geen",
    OTHER: "nie jest się czy och inte ikke ei tidak yang dan anda ada bir yok için este není",
}
_LANGUAGE_OF = {word: name for name, text in _COMMONEST.items() for word in word_set(text)}
_OF_ENGLISH = word_set(_COMMONEST[ENGLISH])
_FOREIGN = frozenset(_LANGUAGE_OF) - _OF_ENGLISH
_WORD = re.compile(r"(?<![\w@./-])[^\W\d_]+(?![\w@/])")
_words = per_word(lambda written: tuple(_WORD.findall(written)))
_BEYOND_LATIN = re.compile(r"[^\W\d\x00-\u036f\u1e00-\u1eff]")
_SAMPLE = 600
_ENOUGH = 5
"""English seldom has this many words in small letters, and no function word among them."""


def language(text: str) -> str | None:
    """A language, or the name of a script; None where the text does not tell."""
    text = text[:_SAMPLE]
    return ENGLISH if _is_plainly_english(text) else _by_vote(text)


def _is_plainly_english(text: str) -> bool:
    """English has a vote, and no other language can have one."""
    has_a_vote = text.isascii() and not _OF_ENGLISH.isdisjoint(text.split())
    return has_a_vote and _FOREIGN.isdisjoint(ascii_words(text))


def _by_vote(text: str) -> str | None:
    found = list(chain.from_iterable(map(_words, text.split())))
    letters = [] if text.isascii() else _BEYOND_LATIN.findall(text)
    if len(letters) > max(1, len(found)):
        scripts = {unicodedata.name(letter, "?").split()[0] for letter in letters[:40]}
        return "HIRAGANA" if scripts & {"HIRAGANA", "KATAKANA"} else min(scripts)
    # A capital within the sentence marks a name, as in "Los Angeles".
    plain = [*map(str.lower, found[:1]), *filter(str.islower, found[1:])]
    if votes := list(filter(None, map(_LANGUAGE_OF.get, plain))):
        return max(dict.fromkeys(votes), key=lambda name: (votes.count(name), name == ENGLISH))
    if any(len(word) > 2 and word in FUNCTION_WORDS for word in plain):
        return ENGLISH
    is_foreign = len(plain) > _ENOUGH and FUNCTION_WORDS.isdisjoint(plain)
    return OTHER if is_foreign or not "".join(plain).isascii() else None
