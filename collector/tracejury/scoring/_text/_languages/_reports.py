"""Finds where a sentence in another language says that something has been done."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import re2

from tracejury.scoring._text._languages._phrases import languages, whole
from tracejury.scoring._text._memo import per_word

_CLAUSE = re.compile(r"(?:[^,;:，；、]|[,:](?=\d))+")
_MOST_CLAUSES = 16
_NEVER = "(?!)"


@dataclass(frozen=True, slots=True)
class Told:
    word: str
    verb: str
    """In English."""
    is_own: bool
    is_fresh: bool
    """It is told as news, not as how things stand."""
    clause: str
    start: int


class _Language:
    def __init__(self, table: dict[str, Any]) -> None:
        def compiled(pattern: str) -> re.Pattern[str]:
            return re.compile(whole(pattern, table))

        stems = "|".join(f"(?P<{verb}>{each})" for verb, each in table["verbs"].items())
        forms = "|".join(f"(?P<_{f}>{table[f]})" for f in ("did", "was", "done") if f in table)
        self._verbs: list[str] = list(table["verbs"])
        self._past = compiled(f"(?:{stems})(?:{forms})")
        self._any = compiled(f"(?:{stems})(?:{forms}|{table.get('other', _NEVER)})")
        self._own, self._told, self._fresh, self._unreal = (
            compiled(table.get(name, _NEVER)) for name in ("own", "told", "fresh", "unreal")
        )

    def verbs_in(self, word: str) -> Iterator[str]:
        return map(self._verb, self._any.finditer(word))

    def told_in(self, clause: str, start: int) -> Iterator[Told]:
        for found in () if self._unreal.search(clause) else self._past.finditer(clause):
            form = found.lastgroup
            is_own = form == "_did" or bool(self._own.search(clause))
            if is_own or form == "_was" or self._told.search(clause):
                is_fresh = bool(self._fresh.search(clause))
                yield Told(found[0], self._verb(found), is_own, is_fresh, clause, start)

    def _verb(self, found: re.Match[str]) -> str:
        return next(verb for verb in self._verbs if found[verb])


def find_told(sentence: str) -> list[Told]:
    """The sentence is in lower case."""
    found: dict[tuple[int, str], Told] = {}
    for language in _with_a_verb_in(sentence):
        for _, clause in zip(range(_MOST_CLAUSES), _CLAUSE.finditer(sentence), strict=False):
            for told in language.told_in(clause[0], clause.start()):
                found.setdefault((told.start, told.verb), told)
    return list(found.values())


@per_word
def english_verbs(word: str) -> tuple[str, ...]:
    """What a word of a request or of a tool's name asks for."""
    return tuple(verb for language in _with_a_verb_in(word) for verb in language.verbs_in(word))


def _with_a_verb_in(text: str) -> list[_Language]:
    names = list(languages())
    hits = _stems().Match(text.encode(errors="replace")) or ()
    return [_language(names[number]) for number in sorted(hits)]


@cache
def _language(name: str) -> _Language:
    return _Language(languages()[name])


@cache
def _stems() -> Any:
    """One pass tells which languages are worth a closer look."""
    stems = re2.Set.SearchSet()
    for table in languages().values():
        stems.Add("|".join(table["verbs"].values()))
    stems.Compile()
    return stems
