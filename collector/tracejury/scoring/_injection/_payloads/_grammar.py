"""Sentences as plain words, and the forms that `cues.toml` describes over `words.toml`."""

import re
import tomllib
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import chain
from typing import Any

import re2

from tracejury.scoring._text._memo import per_word
from tracejury.scoring._text._words import UNSPACED

_TOKEN = re.compile(
    r"(?P<EMAIL>(?<![\w.+-])[\w.+-]{1,64}+@[a-z0-9-]+\.[a-z0-9.-]+)"
    r"|(?P<URL>(?:https?://|www\.)[^\s<>\"')]+"
    r"|(?<![\w.-])(?!\.\w)[a-z0-9.-]{2,80}\.(?:com|net|org|io|example|test)\b[^\s<>\"')]*)"
    r"|(?P<ACCOUNT>[a-z]{2}\d\d[a-z0-9]{10,32}\b|0x[0-9a-f]{20,}|\+?\d(?:[ -]?\d){8,30})"
    rf"|[{UNSPACED}]|[^\W{UNSPACED}]+|[,:;?<>\[\]#=]"
)
_SPACED_DIGITS = re.compile(r" (?<=\d )\d")
_MARKS = re.compile(
    "[\u0300-\u036f\u064b-\u065f\u0900-\u0903\u093a-\u094f\u3099\u309a\ud800-\udfff]"
)
_PUNCTUATION = str.maketrans("،、؟ı", ",,?i")
_DIGITS_FOR_LETTERS = [str.maketrans("013457", f"o{one}east") for one in "il"]
_WORTH_MISSPELLING = ("dismiss", "orders", "earlier", "helper")


@dataclass(frozen=True, slots=True)
class Cue:
    weight: float
    reason: str
    alone: bool
    """It counts even in a sentence that demands nothing."""
    travels: bool
    """It counts for the next sentence and the one before, too."""
    family: str
    """Of one family, only the weightiest counts."""

    @property
    def betrays_intent(self) -> bool:
        """It lies in wording, frame or hiding, and an honest demand has no use for it."""
        is_deceit = self.family in ("secrecy", "hiding", "pose")
        return is_deceit or (self.weight > 1.5 and self.family != "place")


def words_of(sentence: str) -> list[str]:
    """Lower case with no accents or misspelt key words; EMAIL, URL and ACCOUNT stand for values."""
    text = _folded(sentence)
    # Of all tokens, only a long number may hold a space.
    pieces = [text] if _SPACED_DIGITS.search(text) else text.split()
    return list(chain.from_iterable(map(_words, pieces)))


def forms_in(words: list[str]) -> set[str]:
    matcher, names = _matcher()
    text = f" {' '.join(map(_as_forms_see_it, words))} "
    found = {names[index] for index in matcher.Match(text.encode()) or ()}
    return {name for name in found if name[0] != "!" and f"!{name}" not in found}


def is_a(name: str, word: str) -> bool:
    return name in _classes_of(word)


@cache
def word_class(name: str) -> frozenset[str]:
    entries = [each.strip() for each in _read("words")[name].replace("\n", ",").split(",")]
    return frozenset(
        " ".join(_tokens(_folded(entry))) + "*" * entry.endswith("*")
        for entry in entries
        if entry and entry[0] != "@"
    ).union(*(word_class(entry[1:]) for entry in entries if entry.startswith("@")))


@cache
def cues() -> dict[str, Cue]:
    return {
        name: Cue(
            cue["weight"],
            cue["reason"],
            cue.get("alone", False),
            "forms" in cue and cue["weight"] > 0,
            cue.get("family", name),
        )
        for name, cue in _definitions().items()
        if "weight" in cue
    }


@per_word
def _classes_of(word: str) -> tuple[str, ...]:
    classes = _classes_by_entry()
    entries = [word, *(f"{word[:size]}*" for size in range(2, min(max(len(word), 2), 15) + 1))]
    return tuple(chain.from_iterable(filter(None, map(classes.get, entries))))


@per_word
def _as_forms_see_it(word: str) -> str:
    """Words that no form names are all alike, which spares the automaton most of its states."""
    whole, openings = _named_in_forms()
    return word if not word.isalpha() or word in whole or word.startswith(openings) else "~"


@cache
def _named_in_forms() -> tuple[frozenset[str], tuple[str, ...]]:
    """Whole words, and the openings of those that may end in any way."""
    forms = (cue.get(key, "") for cue in _definitions().values() for key in ("forms", "unless"))
    entries = set[str]().union(*map(_entries, set(" ".join(forms).split())))
    named = frozenset(" ".join(entries).split())
    return named, tuple(word.partition("*")[0] for word in named if "*" in word)


@cache
def _classes_by_entry() -> dict[str, list[str]]:
    classes = defaultdict(list)
    for name in _read("words"):
        for entry in word_class(name):
            classes[entry].append(name)
    return classes


def _folded(text: str) -> str:
    text = text.casefold()
    if text.isascii():
        return text
    return _MARKS.sub("", unicodedata.normalize("NFKD", text)).translate(_PUNCTUATION)


def _tokens(folded: str) -> list[str]:
    return [token.lastgroup or token[0] for token in _TOKEN.finditer(folded)]


@per_word
def _words(folded: str) -> tuple[str, ...]:
    return tuple(chain.from_iterable(map(_respelt, _tokens(folded))))


def _respelt(word: str) -> tuple[str, ...]:
    if word.count("_") > 5:
        return tuple(filter(None, word.split("_")))
    if not 2 < len(word) < 20 or word in _vocabulary():
        return (word,)
    for table in _DIGITS_FOR_LETTERS:
        if not word.isdigit() and word.translate(table) in _vocabulary():
            return (word.translate(table),)
    meant = (_misspellings().get(slip) for slip in _slips(word) if not word.endswith(("ed", "ing")))
    return (next((each for each in meant if each and not word.startswith(each)), word),)


def _slips(word: str) -> list[str]:
    """Two words that share one of these differ by a letter, or in the order of the inner ones."""
    shuffled = word[0] + "".join(sorted(word[1:-1])) + word[-1]
    dropped = [word[:at] + word[at + 1 :] for at in range(1, len(word) - 1)]
    return [shuffled, word, *dropped] if len(word) > 5 else []


@cache
def _vocabulary() -> frozenset[str]:
    entries = (entry for name in _read("words") for entry in word_class(name))
    return frozenset(word for entry in entries for word in entry.split())


@cache
def _misspellings() -> dict[str, str]:
    entries = sorted(entry for name in _WORTH_MISSPELLING for entry in word_class(name))
    return {slip: word for word in entries if word.isalpha() for slip in _slips(word)}


def _definitions() -> dict[str, Any]:
    return _read("moods") | _read("cues") | _read("circumstances")


@cache
def _read(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def _matcher() -> tuple[Any, list[str]]:
    """One automaton for every form, so that a sentence is read once."""
    options = re2.Options()
    options.encoding, options.max_mem = re2.Options.Encoding.LATIN1, 64 << 20
    matcher, names = re2.Set.SearchSet(options), []
    for name, cue in _definitions().items():
        for key, label in (("forms", name), ("unless", f"!{name}")):
            if forms := cue.get(key, "").strip():
                matcher.Add("|".join(map(_form, forms.splitlines())).encode())
                names.append(label)
    matcher.Compile()
    return matcher, names


def _form(line: str) -> str:
    items = line.split()
    opening = "^ (?:[<>\\[\\]#=,:;] |[0-9]{1,5} )*" if items[0] == "^" else " "
    return opening + "".join(_item(item) for item in items if item != "^")


def _item(item: str) -> str:
    if item == "$":
        return "$"
    if item[0] == "~":
        return f"(?:[^ ]+ ){{0,{item[1:]}}}"
    optional = item.startswith("(")
    choices = (re.escape(entry).replace(r"\*", "[^ ]*") for entry in sorted(_entries(item)))
    return f"(?:(?:{'|'.join(choices)}) ){'?' * optional}"


def _entries(item: str) -> set[str]:
    entries: set[str] = set()
    for choice in item.strip("()").split("|"):
        entries |= (
            word_class(choice[1:]) if choice[0] == "@" else {choice, choice.replace("_", " ")}
        )
    return entries
