"""Following a script as a shell would. Every branch is taken, and each step gives its output."""

from tracejury.screens._alarm import Severity
from tracejury.screens._deeds import Deeds
from tracejury.screens._shell._checks import alarm_of
from tracejury.screens._shell._expansion import Expansion
from tracejury.screens._shell._limits import LONGEST_COMMAND, Allowance, check_limit
from tracejury.screens._shell._marks import UNKNOWN, readable
from tracejury.screens._shell._outline import Command, Outline, Reader
from tracejury.screens._shell._programs import run_program
from tracejury.screens._shell._redirects import Redirection
from tracejury.screens._shell._run import Run
from tracejury.screens._shell._scope import Scope
from tracejury.screens._shell._tree import Compound, Statement, source_of, statements_of
from tracejury.screens._shell._words import Part

_DECLARERS = ("export", "local", "declare", "typeset", "readonly")
_LONGEST_SHOWN = 200


class Walk:
    def __init__(self) -> None:
        self.deeds, self.allowance = Deeds(), Allowance()
        self.files: dict[str, str] = {}
        """What the command has written so far."""
        self.folders: set[str] = set()
        self.remotes: dict[str, str] = {}
        """The addresses of the git remotes that it has added."""
        self._trees: dict[Outline, list[Statement]] = {}
        self._open: list[Statement] = []
        """The commands and pipelines that are running, from the outermost in."""
        self._calls: list[tuple[Compound, int]] = []
        self._uncalled: dict[int, tuple[Compound, Scope]] = {}

    def follow(self, command: str, scope: Scope) -> None:
        self.script(command, scope, "")
        while self._uncalled:
            function, there = self._uncalled.popitem()[1]
            self._call(function, [UNKNOWN] * 9, there.child(), "")

    def script(self, text: str, scope: Scope, stdin: str) -> str:
        check_limit(len(text), LONGEST_COMMAND, "characters")
        self.allowance.spend(characters=len(text))
        return self._outline(Reader(text, self.allowance).outline(), scope, stdin)

    def start(self, words: list[str], scope: Scope, stdin: str) -> str:
        self.allowance.spend(len(words), sum(map(len, words)) + len(stdin))
        with self.allowance.deeper():
            return run_program(Run(self, words, scope, stdin)) if words else ""

    def alarm(self, check: str, severity: Severity | None) -> None:
        """The match is the outermost pipeline, or if that is long the part of it at fault."""
        match = source_of(self._open[0])
        self.allowance.spend(10, len(match))
        if len(match) > _LONGEST_SHOWN and (inner := source_of(self._open[-1])) in match:
            match = inner if len(inner) > 2 else match
        self.deeds.dangers.append(alarm_of(check, readable(match), severity))

    def _outline(self, outline: Outline, scope: Scope, stdin: str) -> str:
        if outline not in self._trees:
            self._trees[outline] = statements_of(outline, self.allowance)
        return self._each(self._trees[outline], scope, stdin)

    def _each(self, statements: list[Statement], scope: Scope, stdin: str) -> str:
        with self.allowance.deeper():
            return "".join([self._statement(each, scope, stdin) for each in statements])

    def _statement(self, statement: Statement, scope: Scope, stdin: str) -> str:
        self.allowance.spend(1, len(scope.variables) + len(scope.functions))
        if isinstance(statement, Command):
            self._open.append(statement)
            output = self._command(statement, scope, stdin)
            self._open.pop()
        elif after := statement.redirects:
            self._open.append(statement)
            redirection = self._redirection(after, scope, stdin)
            output = redirection.deliver(self._compound(statement, scope, redirection.stdin))
            self._open.pop()
        else:
            output = self._compound(statement, scope, stdin)
        self.allowance.spend(characters=len(output))
        return output

    def _compound(self, compound: Compound, scope: Scope, stdin: str) -> str:
        head = compound.parts[0] if compound.parts else None
        if compound.kind == "pipeline":
            self._open.append(compound)
            for stage in compound.parts:
                stdin = self._each([stage], scope.child(), stdin)
            self._open.pop()
            return stdin
        if compound.kind == "loop" and isinstance(head, Command):
            return self._loop(head, compound.parts[1:], scope, stdin)
        if compound.kind == "function" and isinstance(head, Command) and head.words:
            scope.functions[self._expansion(scope, "").text(head.words[-1])] = compound
            self._uncalled[id(compound)] = (compound, scope)
            return ""
        there = scope.child() if compound.kind == "subshell" else scope
        return self._each(compound.parts, there, stdin)

    def _loop(self, head: Command, body: list[Statement], scope: Scope, stdin: str) -> str:
        expansion = self._expansion(scope, stdin)
        words = [field for word in head.words[1:] for field in expansion.fields(word)] or [""]
        outputs = []
        for value in dict.fromkeys(words[2:] or [UNKNOWN]):
            scope.variables[words[0]] = (value,)
            outputs.append(self._each(body, scope, stdin))
        return "".join(outputs)

    def _command(self, command: Command, scope: Scope, stdin: str) -> str:
        expansion = self._expansion(scope, stdin)
        words: list[str] = []
        before: dict[str, tuple[str, ...]] = {}
        for word in command.words:
            if (not words or words[0] in _DECLARERS) and (given := expansion.assignment(word)):
                before = {it: scope.variables.get(it, (UNKNOWN,)) for it in given} | before
                self.allowance.spend(characters=len(before))
                scope.variables |= given
            elif words or not before:
                words += expansion.fields(word)
            else:
                # `A=1 run $A` does not see its own assignment, and it ends with the command.
                there = scope.child()
                scope.variables |= before
                rest = command.words[command.words.index(word) :]
                words = [field for each in rest for field in expansion.fields(each)]
                return self._redirected(command, words, there, stdin)
        return self._redirected(command, words, scope, stdin)

    def _redirected(self, command: Command, words: list[str], scope: Scope, stdin: str) -> str:
        redirection = self._redirection(command, scope, stdin)
        if words == ["exec"]:
            opened = redirection.descriptors.items()
            scope.descriptors = {number: it for number, it in opened if int(number) > 2}
        if words and (function := scope.functions.get(words[0])):
            return redirection.deliver(self._call(function, words[1:], scope, redirection.stdin))
        output = self.start(words, scope, redirection.stdin)
        # `$(< file)` prints the file.
        return redirection.deliver(output if words or not command.redirects else redirection.stdin)

    def _call(self, function: Compound, arguments: list[str], scope: Scope, stdin: str) -> str:
        self._uncalled.pop(id(function), None)
        for running, depth in self._calls:
            if running is function:
                pipes = (it for it in self._open[depth:] if isinstance(it, Compound))
                if not arguments and any(it.kind == "pipeline" for it in pipes):
                    self.deeds.dangers.append(alarm_of("fork-bomb", source_of(function)))
                return UNKNOWN
        outer = {name: scope.variables.get(name, (UNKNOWN,)) for name in "123456789@"}
        scope.take_arguments(arguments)
        self._calls.append((function, len(self._open)))
        output = self._each(function.parts[1:], scope, stdin)
        self._calls.pop()
        scope.variables |= outer
        return output

    def _redirection(self, command: Command, scope: Scope, stdin: str) -> Redirection:
        self.allowance.spend(len(command.redirects), len(scope.descriptors))
        shell = Run(self, [":"], scope, stdin)
        return Redirection(command.redirects, self._expansion(scope, stdin), shell)

    def _expansion(self, scope: Scope, stdin: str) -> Expansion:
        def substituted(part: Part) -> str:
            output = self._outline(part.script, scope.child(), stdin) if part.script else ""
            if part.kind == "$(":
                return output.rstrip("\n") or UNKNOWN
            name = f"/dev/fd/{len(self.files) + 10}"
            self.files[name] = output
            return name

        return Expansion(scope, self.allowance, substituted)
