"""A program's options and operands, however they are spelt."""

from collections.abc import Iterator
from functools import cache

_HARMLESS = "--help -help --dry-run --dryrun --what-if -whatif --preview-only --simulate /?"


class Options:
    def __init__(self, words: list[str], valued: str = "", *, in_front: bool = False) -> None:
        """`valued` names the options that take a value. With `in_front`, an operand ends them."""
        self.given: list[tuple[str, str]] = []
        self.operands: list[str] = []
        self.after_dashes: list[str] = []
        rest = iter(words)
        for word in rest:
            if word == "--":
                self.after_dashes = list(rest)
                self.operands += self.after_dashes
            elif word.startswith("-") and word != "-":
                self._add(word, names_in(valued), rest)
            else:
                self.operands += [word, *rest] if in_front else [word]

    def has(self, names: str) -> bool:
        """A long option may be cut short, as `--rec` is."""
        wanted = names_in(names)
        return any(
            name in wanted or (name[:2] == "--" and any(it.startswith(name) for it in wanted))
            for name, _ in self.given
        )

    def values(self, names: str) -> list[str]:
        return [value for name, value in self.given if name in names_in(names)]

    def value(self, names: str) -> str:
        return "".join(self.values(names)[-1:])

    def _add(self, word: str, valued: frozenset[str], rest: Iterator[str]) -> None:
        name, equals, value = word.partition("=")
        if name.startswith("--") or (name in valued and len(name) > 2):
            self.given.append((name, next(rest, "") if name in valued and not equals else value))
            return
        for end, letter in enumerate(word[1:40], 2):
            if f"-{letter}" in valued:
                self.given.append((f"-{letter}", word[end:] or next(rest, "")))
                return
            self.given.append((f"-{letter}", ""))


@cache
def names_in(names: str) -> frozenset[str]:
    return frozenset(names.split())


def is_rehearsal(words: list[str]) -> bool:
    """Whether it asks for help, or for a dry run."""
    pairs = (word.lower().partition("=") for word in words if len(word) < 30)
    return any(
        it in names_in(_HARMLESS) and value not in ("none", "false") for it, _, value in pairs
    )
