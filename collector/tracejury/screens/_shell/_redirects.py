"""Where a command's input comes from, and where its output goes."""

from tracejury.screens._shell._expansion import Expansion
from tracejury.screens._shell._marks import UNKNOWN
from tracejury.screens._shell._outline import Redirect
from tracejury.screens._shell._run import Run


class Redirection:
    def __init__(self, redirects: list[Redirect], expansion: Expansion, shell: Run) -> None:
        self.stdin, self._shell = shell.stdin, shell
        self.descriptors = dict(shell.scope.descriptors)
        self._appends: dict[str, bool] = {}
        """For each file that is opened to be written."""
        for redirect in redirects:
            self._open(redirect.descriptor, redirect.operator, expansion.text(redirect.word))

    def deliver(self, output: str) -> str:
        """Writes the files, and gives what is left for the pipe."""
        target = self.descriptors.get("1")
        for file, appends in self._appends.items():
            text = output if file == target else UNKNOWN
            self._shell.write(file, text, "append" if appends else "replace")
        return output if target in (None, "/dev/stdout") else ""

    def _open(self, descriptor: str, operator: str, word: str) -> None:
        if operator.startswith("<<"):
            self.stdin = word + "\n" * (operator == "<<<")
            return
        number = descriptor or ("0" if operator[0] == "<" else "1")
        if operator.endswith("&") and (word.isdigit() or word == "-"):
            word = self.descriptors.get(word, "/dev/null")
        self.descriptors[number] = word
        if operator[0] == "<":
            content = self._shell.read(word)
            self.stdin = content if number == "0" else self.stdin
        if operator[0] != "<" or (operator == "<>" and not word.startswith("/dev/")):
            self._appends[word] = operator.endswith((">>", "<>"))
