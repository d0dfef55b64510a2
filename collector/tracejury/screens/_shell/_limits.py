"""How much of a command is read. Loops and variables can make a short one very long."""

from collections.abc import Iterator
from contextlib import contextmanager

LONGEST_COMMAND = 1_000_000
DEEPEST_NESTING = 40
MOST_COMMANDS = 2_000
MOST_WORDS = 100_000
MOST_CHARACTERS = 20_000_000


class LimitError(Exception):
    """It names the limit."""


class Allowance:
    """What one command has used, with all the scripts inside it."""

    def __init__(self) -> None:
        self._words = self._characters = self._depth = 0

    def spend(self, words: int = 0, characters: int = 0) -> None:
        self._words += words
        self._characters += characters
        check_limit(self._words, MOST_WORDS, "words read and expanded")
        check_limit(self._characters, MOST_CHARACTERS, "characters expanded")

    @contextmanager
    def deeper(self) -> Iterator[None]:
        self._depth += 1
        check_limit(self._depth, DEEPEST_NESTING, "levels of nesting")
        yield
        self._depth -= 1


def check_limit(count: int, limit: int, unit: str) -> None:
    if count > limit:
        raise LimitError(f"{limit:,} {unit}")
