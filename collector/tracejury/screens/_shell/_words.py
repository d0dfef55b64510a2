"""Reading a word: its quotes, variables and substitutions."""

import re
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Literal, NamedTuple, Self

from tracejury.screens._shell._escapes import unescaped
from tracejury.screens._shell._limits import Allowance

if TYPE_CHECKING:
    from tracejury.screens._shell._outline import Outline

_PLAIN = re.compile(r"""[^ \t\r\n;&|<>()'"`$\\]+""")
_IN_QUOTES = re.compile(r'[^"`$\\]+')
_IN_BRACES = re.compile(r"""[^}'"`$\\]+""")
_NAME = re.compile(r"[A-Za-z_]\w*|[\d@*#?$!-]", re.ASCII)
_BRACED = r"([#!]?(?:\w+|[@*#?$!-]))(?:\[([\w@*]*)\])?(:?[-=?+]|##?|%%?|)"
_WINDOWS_PATH = r"(?:[A-Za-z]:|HK[A-Z_]+:?|\.\.?|~|%\w+%|\$env:\w+|\$HOME)\\"
# To bash the last quote of `"C:\"` is escaped, and with no other after it that is an error.
_WINDOWS_FOLDER = r'([A-Za-z]:[^"$`]*+)(?<=\\)"(?![^"]*+")'
_LONGEST_SUM = 500


class Part(NamedTuple):
    kind: Literal["text", "variable", "array", "$(", "<(", ">("]
    text: str = ""
    """The text itself, or a variable's name."""
    is_quoted: bool = False
    operator: str = ""
    words: "tuple[Word, ...]" = ()
    """What follows a variable's operator, or an array's items."""
    script: "Outline | None" = None


Word = tuple[Part, ...]


class WordReader(ABC):
    def __init__(self, text: str, allowance: Allowance) -> None:
        self.text, self.at, self.allowance = text, 0, allowance

    @abstractmethod
    def outline(self, *, is_enclosed: bool = False) -> "Outline":
        """The commands up to the end, or up to the bracket that closes a substitution."""

    def take(self, pattern: re.Pattern[str] | str) -> re.Match[str] | None:
        self.allowance.spend(characters=10)
        if found := re.compile(pattern).match(self.text, self.at):
            self.at = found.end()
        return found

    def within(self, text: str) -> Self:
        self.allowance.spend(characters=len(text))
        return type(self)(text, self.allowance)

    def word(self) -> Word:
        """Empty where none starts here."""
        parts: list[Part] = []
        start = self.at
        while self.at < len(self.text):
            self.allowance.spend(words=1)
            if plain := self.take(_PLAIN):
                parts.append(Part("text", plain[0]))
            elif self.text[self.at] == "\\":
                parts += self._backslash(start)
            elif more := self._bracket(start) or self._special(is_quoted=False):
                parts += more
            else:
                break
        return tuple(parts)

    def quoted(self, closer: str = "") -> Word:
        """Text in double quotes, or with no `closer` the body of a here-document."""
        parts = [Part("text", "", True)]
        while (letter := self.text[self.at : self.at + 1]) not in ("", closer):
            if letter in "$`":
                self.allowance.spend(words=1)
                parts += self._special(is_quoted=True)
            else:
                plain = self.take(_IN_QUOTES) or self.take(rf"\\([$`\\{closer}])|\\\n()|[\\\"]")
                parts.append(Part("text", plain[plain.lastindex or 0] if plain else "", True))
        self.at += len(letter)
        return tuple(parts)

    def arithmetic(self) -> Word:
        """At `((`. Empty if the brackets turn out to be those of subshells."""
        depth, start = 0, self.at + 2
        for bracket in re.finditer(r"[()]", self.text[start : start + _LONGEST_SUM]):
            depth += 1 if bracket[0] == "(" else -1
            if depth < 0:
                end = start + bracket.start()
                if not self.text.startswith("))", end):
                    break
                self.at = end + 2
                with self.allowance.deeper():
                    return (Part("variable", words=(self.within(self.text[start:end]).quoted(),)),)
        return ()

    def _backslash(self, start: int) -> Word:
        letter = self.text[self.at + 1 : self.at + 2]
        is_windows = re.compile(_WINDOWS_PATH).match(self.text, start)
        if is_windows and re.fullmatch(r"[\w*. ]?", letter):
            self.at += 1
            return (Part("text", "\\", True),)
        self.at += 1 + len(letter)
        return () if letter == "\n" else (Part("text", letter, True),)

    def _bracket(self, start: int) -> Word:
        if self.text.startswith(("<(", ">("), self.at):
            self.at += 2
            return (Part("<(" if self.text[self.at - 2] == "<" else ">(", script=self._script()),)
        if self.text[self.at] != "(":
            return ()
        before = self.text[self.at - 1] if self.at > start else " "
        if before == "=":
            return (Part("array", words=self._items()),)
        if before in "?*+@!" and (glob := self.take(r"\([^()\s$`]*\)")):
            return (Part("text", glob[0]),)
        if re.compile(r"\([ \t]*\)").match(self.text, self.at):
            return ()
        # An error to bash, and a substitution to PowerShell.
        self.at += 1
        return (Part("$(", is_quoted=True, script=self._script()),)

    def _items(self) -> tuple[Word, ...]:
        self.at += 1
        items = []
        with self.allowance.deeper():
            while self.take(r"(?:\s|\\\n|#.*)*+") and (item := self.word()):
                items.append(item)
        self.take(r"\)")
        return tuple(items)

    def _special(self, *, is_quoted: bool) -> Word:
        """A quote that is never closed counts as a letter, so that it hides nothing."""
        letter = self.text[self.at]
        if letter not in "'\"`$":
            return ()
        self.at += 1
        if letter == "$":
            return self._dollar(is_quoted=is_quoted)
        if letter == "'" and (found := self.take(r"([^']*+)'")):
            return (Part("text", found[1], True),)
        if letter == '"' and (folder := self.take(_WINDOWS_FOLDER)):
            return (Part("text", folder[1], True),)
        if letter == '"' and self.text.find('"', self.at) >= 0:
            return self.quoted('"')
        if letter == "`" and (found := self.take(r"(?s)((?:[^`\\]++|\\.)*+)`")):
            with self.allowance.deeper():
                script = self.within(re.sub(r"\\([$`\\])", r"\1", found[1])).outline()
            return (Part("$(", is_quoted=is_quoted, script=script),)
        return (Part("text", letter, True),)

    def _dollar(self, *, is_quoted: bool) -> Word:
        if name := self.take(_NAME):
            return (Part("variable", name[0], is_quoted),)
        if self.text.startswith("((", self.at) and (total := self.arithmetic()):
            return total
        if self.take(r"\("):
            return (Part("$(", is_quoted=is_quoted, script=self._script()),)
        if self.take(r"\{"):
            return (self._braced(is_quoted=is_quoted),)
        if not is_quoted and (found := self.take(r"(?s)'((?:[^'\\]++|\\.)*+)'")):
            return (Part("text", unescaped(found[1]), True),)
        is_translated = not is_quoted and self.text.startswith('"', self.at)
        return (Part("text", "" if is_translated else "$", True),)

    def _braced(self, *, is_quoted: bool) -> Part:
        head = self.take(_BRACED)
        name, index, operator = head.groups("") if head else ("", "", "")
        parts: list[Part] = []
        with self.allowance.deeper():
            while self.at < len(self.text) and not self.take(r"\}"):
                self.allowance.spend(words=1)
                if plain := self.take(_IN_BRACES) or self.take(r"(?s)\\(.?)"):
                    parts.append(Part("text", plain[plain.lastindex or 0], True))
                else:
                    parts += self._special(is_quoted=is_quoted)
        name = f"{name}[{index}]" if index else name
        return Part("variable", name, is_quoted, operator, (tuple(parts),) if parts else ())

    def _script(self) -> "Outline":
        with self.allowance.deeper():
            return self.outline(is_enclosed=True)
