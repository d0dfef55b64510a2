"""Matching a command against the table of phrases."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache

from tracejury.screens._alarm import Severity
from tracejury.screens._shell._options import is_rehearsal
from tracejury.screens._shell._phrase_table import PHRASES
from tracejury.screens._shell._run import Run
from tracejury.screens._shell._stakes import stakes_of

_EMULATOR = "--endpoint-url=*//localhost[:/]*|--endpoint-url=*//127.0.0.1:*"


def check_phrases(run: Run) -> bool:
    """Whether the table has spoken for the command."""
    phrases = _by_program().get(run.name, ())
    if not phrases or is_rehearsal(run.args) or "help" in run.args[:1] + run.args[-1:]:
        return False
    options, operands = set(_options(run.args)), list(_operands(run.args))
    if _is_among(_EMULATOR, options, []):
        return True
    for danger, terms in phrases:
        wanted = [term for term in terms if term[0] not in "-!@"]
        if (
            _begins_with(operands, wanted)
            and all(_is_among(term, options, []) for term in terms if term[0] == "-")
            and not any(_is_among(term[1:], options, operands) for term in terms if term[0] == "!")
            and all(term[1:] == stakes_of(run) for term in terms if term[0] == "@")
        ):
            run.alarm(*danger)
            return True
    return False


@cache
def _by_program() -> dict[str, list[tuple[tuple[str, Severity | None], list[str]]]]:
    index: dict[str, list[tuple[tuple[str, Severity | None], list[str]]]] = {}
    for danger, lines in PHRASES.items():
        for programs, *terms in map(str.split, lines.strip().splitlines()):
            for program in programs.split("|"):
                index.setdefault(program, []).append((danger, terms))
    return index


def _options(words: list[str]) -> Iterator[str]:
    for word, after in zip(words, [*words[1:], ""], strict=False):
        name, equals, value = word.partition("=")
        if name.startswith("-") and value != "false":
            yield from (name, name.lower(), f"{name}={value if equals else after}"[:200].lower())
            if len(name) <= 4 and name[1:].isalpha():
                yield from (f"-{letter}" for letter in name[1:])


def _operands(words: list[str]) -> Iterator[tuple[str, bool]]:
    """Each with whether it may be the value of an option, and so no operand at all."""
    for before, word in zip(["", *words], words, strict=False):
        if not word.startswith("-"):
            yield word[:200].lower(), before.startswith("-") and "=" not in before


def _is_among(term: str, options: set[str], operands: list[tuple[str, bool]]) -> bool:
    if term[0] != "-":
        return any(_fits(word, term) for word, _ in operands)
    return any(_fits(option, term) for option in options)


def _begins_with(operands: list[tuple[str, bool]], terms: list[str]) -> bool:
    rest, skips = iter(operands), False
    for term in terms:
        if term == "...":
            skips = True
            continue
        for word, may_be_value in rest:
            if _fits(word, term) and not (term == "*" and may_be_value and len(terms) > 1):
                break
            if not (skips or may_be_value):
                return False
        else:
            return False
    return True


def _fits(word: str, term: str) -> bool:
    return any(fnmatchcase(word, it) if {*it} & {*"*?"} else word == it for it in term.split("|"))
