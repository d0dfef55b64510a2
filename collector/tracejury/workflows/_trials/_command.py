"""A command line, as the arguments of a process."""

import os
import re
import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from tracejury.workflows._trials._child import CannotStartError

_ESCAPED_OR_QUOTED = re.compile(r"""\\.|'[^']*+'|"(?:[^"\\]|\\.)*+\"""", re.DOTALL)
_EXPANSION = re.compile(r"(?<!\\)[$`]")
_SHELL_SYNTAX = re.compile(r"[|&;<>()$`*?\n]|(?:^|\s)[~#]|^\s*\w+=")


@dataclass(frozen=True, slots=True)
class Command:
    words: tuple[str, ...]
    in_shell: bool = False

    @classmethod
    def parse(cls, line: str) -> Self:
        """As `make` does: a shell is called only for a line that needs one."""
        if _SHELL_SYNTAX.search(_ESCAPED_OR_QUOTED.sub(_active_part, line)):
            return cls(("/bin/sh", "-c", line), in_shell=True)
        try:
            words = shlex.split(line)
        except ValueError as error:
            raise CannotStartError(f"cannot read the command {line!r}: {error}") from error
        if not words:
            raise CannotStartError("the command is empty")
        return cls(tuple(words))

    def here(self) -> list[str]:
        program, *arguments = self.words
        if found := shutil.which(program):
            return [str(Path(found).absolute()), *arguments]
        is_there = os.path.isfile(program)  # noqa: PTH113 (pathlib raises on a long name)
        reason = "not executable, or not on the PATH" if is_there else "no such command"
        raise CannotStartError(f"cannot start {program}: {reason}")

    def elsewhere(self) -> list[str]:
        """For another working folder: the paths in it still lead where they do from this one."""
        program, *arguments = self.here()
        return [program, *(arguments if self.in_shell else map(_anchored, arguments))]


def _active_part(quoted: re.Match[str]) -> str:
    return "$" if quoted[0].startswith('"') and _EXPANSION.search(quoted[0]) else "."


def _anchored(word: str) -> str:
    option, sign, path = word.partition("=") if word.startswith("-") else ("", "", word)
    # A bare word, such as `test` in `npm test`, may match a folder by chance.
    is_path = ("." in path or "/" in path) and os.path.lexists(path)
    return f"{option}{sign}{Path(path).absolute()}" if is_path else word
