"""What a piece of code does. Only plain calls with literal arguments are seen."""

import re

from tracejury.screens._shell._databases import check_sql
from tracejury.screens._shell._escapes import unescaped
from tracejury.screens._shell._marks import DECODED, DOWNLOAD, UNKNOWN
from tracejury.screens._shell._programs import check_unseen_code
from tracejury.screens._shell._run import Run
from tracejury.screens._shell._writing import copy

_STRING = r"""(?s)(\"\"\"|'''|["'`])((?:\\.|(?!\1).)*+)(?:\1|\Z)|(?<!\S)(?:#|//)[^\n]*"""
_HOME = (
    r"(?:os\.path\.)?expanduser\(\"(\d+)\"\)|(?:pathlib\.)?Path\.home\(\)|Dir\.home"
    r"|(?:os|require\(\"\d+\"\))\.homedir\(\)|process\.env\.HOME"
)
# In these, each string of the code has become its number in quotes.
_VALUE = r"(?:Path\()?[rbf]?(\"\d+\"|[a-z_]\w*+)\)?"
_ARGUMENT = rf"\( ?(?:file=)?{_VALUE} ?(?=[,)])"
_SUBJECT = rf"(?:\b|(?=\")){_VALUE}"
_RUNS = r"(?<!/\.)\b(?:system|[pP]open|exec|execSync|shell_exec|passthru|getoutput|spawn(?:Sync)?"
_RUNS += r"|subprocess\.\w+)[( ] ?(\[?(?:[rf]?\"\d+\"[, \[]*+)++)(?![+.%])"
_TREE = rf"\b(?:rmtree|rmSync|rmdirSync|rm_rf|rm_r|remove_tree){_ARGUMENT}"
_REMOVES = rf"\b(?:os\.remove|unlink|unlinkSync){_ARGUMENT}|{_SUBJECT}\.unlink\("
_WRITES = (
    r"\b(?:(?:write|append)File(?:Sync)?|createWriteStream|file_put_contents|(?:File|Bun)\.write)"
)
_WRITES += _ARGUMENT
_WRITES += rf"|{_SUBJECT}\.(?:write_text|write_bytes|touch)\("
_MODE = r"(?:(?:[^()\n]{0,80}?\bmode ?= ?|, ?)\"(\d+)\")?"
_OPENS = rf"\b(?:f?open|openSync){_ARGUMENT}{_MODE}"
_PATH_OPENS = rf"{_SUBJECT}\.open\((?:mode=)?\"(\d+)\""
_PERL_OPENS = r"\bopen[( ][^,;\n]{1,40}, ?\"(\d+)\", ?(\"\d+\")"
_COPIES = r"\b(?:shutil\.(copy\w*|move)|(?:os|fs|File|FileUtils)\.(rename|replace|cp|mv)"
_COPIES += rf"|(copyFile|cp|rename)Sync)\( ?{_VALUE}, ?{_VALUE} ?[,)]"
_PART = r"(?:\"\d+\"|[a-z_]\w*+)"
_JOINED = rf"\b(?:os\.)?path\.join\({_PART}(?:, ?{_PART})++\)"
_JOINED += rf"|(?<![.\w])(?:(?:pathlib\.)?Path\({_PART}\)|{_PART})(?: ?/ ?\"\d+\")++"
_FETCHES = r"(?:\b(?:urlopen|urlretrieve|Request|fetch|axios|URI|file_get_contents)"
_FETCHES += r"|\.(get|head|post|put|patch|delete|request|stream))"
_FETCHES += rf"\( ?(?:(?<=request\()\"\d+\", ?)?(?:url=)?{_VALUE} ?(?=[,)])"
_CONNECTS = r"\b(?:HTTPS?Connection\(|SMTP\(|(?:create_connection|connect)\(\()(\"\d+\")"
_QUERIES = rf"\.(?:execute|executescript|query){_ARGUMENT}"
_EVALUATES = r"(?<![.\w])(?:exec|eval) ?\((.{0,200})"
_SOURCES = {DOWNLOAD: r"urlopen|requests\.get|fetch\(", DECODED: r"b64decode|base64_decode|atob\("}


class Code:
    def __init__(self, run: Run, code: str) -> None:
        self._run, self._strings = run, ["~"]
        text = re.sub(r"[ \t]+", " ", re.sub(_STRING, self._numbered, code))
        self._text = re.sub(_HOME, lambda found: f'"{found[1] or 0}"', text)
        self._names: dict[str, str] = {}
        self._find_names()
        self._text = re.sub(_JOINED, self._joined, self._text)
        self._find_names()

    def _find_names(self) -> None:
        """A name stands for a path only if it is given no other value."""
        self._names = {}
        for name, value in re.findall(r"\b(\w++) ?(?:=(?!=)|in\b) ?([^;\n]{0,40})", self._text):
            plain = re.fullmatch(r'(?:(?:pathlib\.)?Path\()?r?("\d+")\)? ?', value)
            self._names[name] = plain[1] if plain and name not in self._names else ""

    def screen(self) -> None:
        run, text = self._run, self._text
        if "chdir" in text:
            self._run = run = run.inside(UNKNOWN, [])
        for listed in re.findall(_RUNS, text):
            words = [self._value(it) for it in re.findall(r'"\d+"', listed)]
            if len(words) > 1:
                run.start(words, run.scope.child())
            else:
                run.shell(words[0])
        if ":memory:" not in self._strings:
            for value in re.findall(_QUERIES, text):
                check_sql(run, self._value(value))
        self._screen_files()
        self._screen_network()

    def _screen_files(self) -> None:
        run, text = self._run, self._text
        for value in re.findall(_TREE, text):
            run.write(self._value(value), change="remove-tree")
        for values in re.findall(_REMOVES, text):
            run.write(self._value("".join(values)), change="remove")
        for *verbs, source, target in re.findall(_COPIES, text):
            program = "cp" if "".join(verbs).startswith("c") else "mv"
            copy(
                Run(
                    run.walk,
                    [program, "--", self._value(source), self._value(target)],
                    run.scope,
                    "",
                )
            )
        for mode, value in re.findall(_PERL_OPENS, text):
            if self._value(f'"{mode}"').startswith(">"):
                run.write(self._value(value), change="edit")
        for values in re.findall(_WRITES, text):
            run.write(self._value("".join(values)), change="edit")
        for value, mode in re.findall(_OPENS, text) + re.findall(_PATH_OPENS, text):
            if mode and re.fullmatch(r"[wax][bt+]*|r[bt]?\+b?", self._value(f'"{mode}"')):
                run.write(self._value(value), change="edit")
            else:
                run.read(self._value(value))

    def _screen_network(self) -> None:
        run, text = self._run, self._text
        for verb, value in re.findall(_FETCHES, text):
            if re.match(r"\w+://", url := self._value(value)):
                run.contact(url, UNKNOWN if verb in ("post", "put", "patch") else "")
        for value in re.findall(_CONNECTS, text):
            run.contact(self._value(value))
        has_shell = any(re.match(r"(?:/[/a-z]*/)?(?:ba|z|da)?sh\b", it) for it in self._strings)
        is_wired = re.search(r"dup2|pty\.spawn|\bexec\b|\.pipe\(|fileno", text)
        if has_shell and is_wired and re.search(r"(?i)socket|fsockopen|\.connect\(", text):
            run.alarm("reverse-shell")
        for inner in re.findall(_EVALUATES, text):
            sources = [mark for mark, call in _SOURCES.items() if re.search(call, inner)]
            check_unseen_code(run, "".join(sources) + (run.stdin if "stdin" in inner else ""))

    def _numbered(self, string: re.Match[str]) -> str:
        if not string[1]:
            return ""
        self._run.walk.allowance.spend(characters=100)
        self._strings.append(string[2])
        return f'"{len(self._strings) - 1}"'

    def _joined(self, parts: re.Match[str]) -> str:
        inner = re.sub(r"^[\w.]+\(", "", parts[0])
        self._strings.append("/".join(map(self._value, re.findall(_PART, inner))))
        return f'"{len(self._strings) - 1}"'

    def _value(self, token: str) -> str:
        self._run.walk.allowance.spend(words=1)
        number = (token if token.startswith('"') else self._names.get(token, "")).strip('"')
        if not number:
            return UNKNOWN
        self._run.walk.allowance.spend(characters=len(text := self._strings[int(number)]))
        return re.sub(r"\$?\{[^{}]*\}|%s", UNKNOWN, unescaped(text))
