"""Cutting a script into simple commands, which leaves an outline such as `if c; then c | c; fi`.

The grammar is given only that outline. On the text itself tree-sitter-bash joins lines after a
long pipeline, splits `$A/$B/c`, merges backticks and misreads here-documents, often with no error.
"""

import re

from tracejury.screens._shell._limits import MOST_COMMANDS, Allowance, check_limit
from tracejury.screens._shell._words import Part, Word, WordReader

_BLANK = re.compile(r"(?:[ \t\r]|\\\n)*+(?:#.*)?")
_OPERATOR = re.compile(r"\n|;;&?|;&?|&&|&(?!>)|\|[|&]?|\((?!\()|\)")
_REDIRECT = re.compile(r"(\d{0,4})(<<<|<<-?|<[>&]|>[>&|]|&>>?|[<>](?!\())")
_KEYWORD = re.compile(
    r"(?:if|then|elif|else|fi|while|until|do|done|for|select|case|esac|function|coproc|[{}!]|\[\["
    r"|time(?: -p)?(?= +(?:[({]|for |while )))(?=[\s;&|()<>]|\Z)"
)
_CLOSERS = frozenset(("fi", "done", "esac", "}", ")"))
_NOTHING: Word = (Part("text", ":"),)


class Redirect:
    def __init__(self, descriptor: str, operator: str, word: Word) -> None:
        self.descriptor, self.operator, self.word = descriptor, operator, word


class Command:
    def __init__(self, text: str, start: int) -> None:
        self.text, self.start, self.end = text, start, start
        """`text` is the whole script. The end is past any here-document."""
        self.words: list[Word] = []
        self.redirects: list[Redirect] = []


class Outline:
    def __init__(self) -> None:
        self.text = self.last = ""
        self.commands: dict[int, Command] = {}
        """By where each stands in the outline."""
        self.redirects: dict[int, Command] = {}
        """Those after a compound command, by where that ends."""

    def add(self, token: str, command: Command | None = None) -> None:
        if command:
            self.commands[len(self.text) + len(token)] = command
        self.text += f" {token}"
        self.last = token
        # The grammar's time to recover from an error grows with the square of the length.
        check_limit(max(len(self.commands), len(self.text) // 8), MOST_COMMANDS, "commands")

    def end_statement(self) -> None:
        if self.last == "c" or self.last in _CLOSERS:
            self.add(";")


class Reader(WordReader):
    def __init__(self, text: str, allowance: Allowance) -> None:
        super().__init__(text, allowance)
        self._awaited: list[tuple[Command, Redirect]] = []

    def outline(self, *, is_enclosed: bool = False) -> Outline:
        outline, brackets = Outline(), 0
        while self.take(_BLANK) and self.at < len(self.text):
            if keyword := self.take(_KEYWORD):
                self._keyword(keyword[0], outline)
            elif self.text.startswith("((", self.at) and (total := self.arithmetic()):
                outline.add("c", self._inert([total]))
            elif operator := self.take(_OPERATOR) or self.take(r"\("):
                brackets += (operator[0] == "(") - (operator[0] == ")")
                if brackets < 0 and is_enclosed:
                    break
                self._operator(operator[0], outline)
            else:
                self._statement(outline)
        return outline

    def _operator(self, operator: str, outline: Outline) -> None:
        if operator == "\n":
            self._read_documents()
        # Every branch is followed, so these are alike. The grammar misreads `a | b | c && d`.
        if operator in ("\n", ";", "&", "&&", "||"):
            outline.end_statement()
        elif operator.startswith(";"):
            outline.add(";;")
            self._patterns(outline)
        else:
            outline.add(operator)

    def _keyword(self, keyword: str, outline: Outline) -> None:
        if keyword in ("for", "select"):
            self.take(_BLANK)
            total = self.arithmetic() if self.text.startswith("((", self.at) else ()
            outline.add("for x in")
            outline.add("c", self._inert([total]) if total else self._loop_head())
        elif keyword == "case":
            outline.add("case c", self._inert(self._words_until(r"in(?=\s)", _BLANK)))
            outline.add("in")
            self._patterns(outline)
        elif keyword == "[[":
            outline.add("c", test := self._inert(self._words_until(r"\]\]", r"[\s<>()|&]*")))
            test.words[0] = (Part("text", "test"),)
        elif keyword == "function":
            self.take(r"[ \t]*")
            name = self._inert([self.word()])
            self.take(r"[ \t]*\([ \t]*\)")
            outline.add("c", name)
            outline.add("()")
        elif not keyword.startswith(("!", "time", "coproc")):
            if keyword in ("then", "do"):
                outline.end_statement()
            outline.add(keyword)

    def _loop_head(self) -> Command:
        return self._inert(self._words_until(r"(?!)", _BLANK))

    def _patterns(self, outline: Outline) -> None:
        while self.take(_BLANK) and self.take(r"\n"):
            self._read_documents()
        if not re.compile(r"esac\b").match(self.text, self.at):
            outline.add("c", self._inert(self._words_until(r"\)", r"[ \t|(]*")))
            outline.add(") :")
            outline.add(";")

    def _words_until(self, end: str, gap: re.Pattern[str] | str) -> list[Word]:
        words = []
        while self.take(gap) and not self.take(end) and (word := self.word()):
            words.append(word)
        return words

    def _inert(self, words: list[Word]) -> Command:
        """Words that are expanded, and not run."""
        command = Command(self.text, self.at)
        command.words = [_NOTHING, *words]
        return command

    def _statement(self, outline: Outline) -> None:
        command = Command(self.text, self.at)
        while self.take(_BLANK):
            if redirect := self.take(_REDIRECT):
                self.take(_BLANK)
                command.redirects.append(Redirect(redirect[1], redirect[2], self.word()))
                if redirect[2] in ("<<", "<<-"):
                    self._awaited.append((command, command.redirects[-1]))
            elif word := self.word():
                command.words.append(word)
            else:
                break
            command.end = self.at
        if outline.last in _CLOSERS and not command.words:
            outline.redirects[len(outline.text)] = command
            return
        outline.end_statement()
        outline.add("c", command)
        if self.take(r"\([ \t]*\)"):
            outline.add("()")

    def _read_documents(self) -> None:
        awaited, self._awaited = self._awaited, []
        for command, redirect in awaited:
            delimiter = "".join("$" * (it.kind == "variable") + it.text for it in redirect.word)
            body = self._lines_until(delimiter, "\t" if redirect.operator == "<<-" else "")
            command.end = self.at
            if any(part.is_quoted for part in redirect.word):
                redirect.word = (Part("text", body, True),)
            else:
                with self.allowance.deeper():
                    redirect.word = self.within(body).quoted()

    def _lines_until(self, delimiter: str, indent: str) -> str:
        lines = []
        while self.at < len(self.text):
            end = self.text.find("\n", self.at) + 1 or len(self.text)
            line = self.text[self.at : end].lstrip(indent)
            # Bash lets the bracket of a substitution follow on the same line.
            if line.rstrip('\r\n"') == f"{delimiter})":
                self.at = end - len(line) + len(delimiter)
                break
            self.at = end
            if line.rstrip("\r\n") == delimiter:
                break
            lines.append(line)
        return "".join(lines)
