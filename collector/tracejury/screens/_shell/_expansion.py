"""The values of words, as far as the command itself tells them."""

import re
from collections.abc import Callable

from tracejury.screens._shell._limits import Allowance
from tracejury.screens._shell._marks import UNKNOWN, UNSET, is_known, made_from
from tracejury.screens._shell._scope import Scope
from tracejury.screens._shell._words import Part, Word

# What is syntax only where it is not quoted. None of these leaves this module.
_GAP, _KEEP, _OPEN, _COMMA, _CLOSE = "\ufde0\ufde1\ufde2\ufde3\ufde4"
_TO_SYNTAX = str.maketrans("{,}", _OPEN + _COMMA + _CLOSE)
_TO_TEXT = str.maketrans(_OPEN + _COMMA + _CLOSE + _GAP, "{,} ", _KEEP)
_BRACES = f"{_OPEN}([^{_OPEN}{_CLOSE}]*){_CLOSE}"
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)(\+?)=")


class Quoted(str):
    """A word whose `*` or `~` was in quotes. An inner shell, `find` or git still expands it."""

    __slots__ = ("literal",)
    literal: str
    """As a path or glob that means only itself."""


class Expansion:
    def __init__(self, scope: Scope, allowance: Allowance, run: Callable[[Part], str]) -> None:
        """`run` gives the value of a substitution."""
        self._scope, self._allowance, self._run = scope, allowance, run

    def fields(self, word: Word) -> list[str]:
        fields = self._fields(word)
        return [_with_quotes(fields[0], word)] if len(fields) == 1 else fields

    def _fields(self, word: Word) -> list[str]:
        if len(word) == 1 and word[0].kind == "text" and "{" not in word[0].text:
            self._allowance.spend(1, len(word[0].text))
            return [word[0].text]
        pieces = self._joined(word, splits=True).split(_GAP)
        self._allowance.spend(words=len(pieces))
        return [field for piece in pieces if piece for field in self._unbraced(piece)]

    def text(self, word: Word) -> str:
        return self._joined(word, splits=False).replace(_GAP, " ").replace(_KEEP, "")

    def assignment(self, word: Word) -> dict[str, tuple[str, ...]]:
        """Empty if the word is none."""
        first = word[0]
        if first.kind != "text" or first.is_quoted or not (found := _ASSIGNMENT.match(first.text)):
            return {}
        name, adds = found.groups()
        old = self._scope.variables.get(name, (UNKNOWN,)) if adds else ()
        self._allowance.spend(len(old), sum(map(len, old)))
        if word[-1].kind == "array":
            return {name: (*old, *(it for item in word[-1].words for it in self.fields(item)))}
        return {name: ("".join(old) + self.text(word)[found.end() :],)}

    def _joined(self, word: Word, *, splits: bool) -> str:
        pieces = []
        for part in word:
            value = self._value(part)
            self._allowance.spend(characters=len(value) + 20)
            if splits and part.is_quoted:
                value += _KEEP
            elif splits and part.kind == "text":
                value = value.translate(_TO_SYNTAX)
            elif splits:
                value = re.sub(r"[ \t\n]+", _GAP, value)
            pieces.append(value)
        return "".join(pieces)

    def _value(self, part: Part) -> str:
        if part.kind == "text":
            return part.text
        if part.script:
            return self._run(part)
        given = " ".join(map(self.text, part.words))
        return given if part.kind == "array" else self._variable(part, given)

    def _variable(self, part: Part, given: str) -> str:
        name, _, index = part.text.replace("*", "@").rstrip("]").partition("[")
        operator, values = part.operator.lstrip(":"), self._scope.variables.get(name)
        if operator in ("-", "=") and given and not any(values or ()):
            if operator == "=":
                self._scope.variables[name] = (given,)
            return given
        if values is None:
            is_guarded = operator == "?" or (self._scope.refuses_unset and not operator)
            return UNSET + name if re.fullmatch(r"\w+", name) and not is_guarded else UNKNOWN
        value = _GAP.join(values if "@" in (name, index) else values[:1])
        if index not in ("", "0", "@"):
            return made_from(*values)
        if operator in ("-", "=", "?") or not (operator or part.words):
            return value
        return _trimmed(value, operator, given)

    def _unbraced(self, piece: str) -> list[str]:
        fields, stack = [], [piece]
        while stack:
            text = stack.pop()
            if _OPEN not in text or not (found := re.search(_BRACES, text)):
                fields.append(text.translate(_TO_TEXT))
                continue
            choices = found[1].split(_COMMA)
            if len(choices) == 1:
                is_range = re.fullmatch(r"\w+\.\.\w+(?:\.\.\d+)?", found[1])
                choices = [UNKNOWN if is_range else f"{{{found[1]}}}"]
            self._allowance.spend(len(choices), len(choices) * len(text))
            stack += (text[: found.start()] + it + text[found.end() :] for it in choices[::-1])
        return fields


def _with_quotes(field: str, word: Word) -> str:
    """A variable's `*` or `~` may stand for what was expanded as it was set, so it stays live."""
    if "*" not in field and field[:1] != "~":
        return field
    quoted = [part.text if part.kind == "text" and part.is_quoted else "" for part in word]
    literal = field.replace("*", "[*]") if "".join(quoted).count("*") == field.count("*") else field
    first = next((at for at, part in enumerate(word) if part.text or part.kind != "text"), 0)
    marked = Quoted(field)
    marked.literal = f"./{literal}" if quoted[first].startswith("~") else literal
    return marked


def _trimmed(value: str, operator: str, pattern: str) -> str:
    if is_known(value + pattern) and not re.search(r"[*?[]", value + pattern):
        if operator.startswith("%"):
            return value.removesuffix(pattern)
        if operator.startswith("#"):
            return value.removeprefix(pattern)
    return made_from(value)
