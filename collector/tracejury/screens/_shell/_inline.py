"""Code that is handed to an interpreter. Only plain calls with literal arguments are seen."""

import re

from tracejury.screens._shell._databases import check_sql
from tracejury.screens._shell._escapes import unescaped
from tracejury.screens._shell._marks import DECODED, DOWNLOAD, MARKS, UNKNOWN
from tracejury.screens._shell._options import Options
from tracejury.screens._shell._programs import check_unseen_code, run_program
from tracejury.screens._shell._run import Run

_CODE = {"node": "-e -p --eval --print", "perl": "-e -E", "ruby": "-e", "php": "-r"}
_VALUED = {"node": "-r --require --import", "perl": "-I -M", "ruby": "-r -I", "php": "-d -S -f"}
_STRING = r"""(?s)(\"\"\"|'''|["'`])((?:\\.|(?!\1).)*+)(?:\1|\Z)|(?<!\S)(?:#|//)[^\n]*"""
_HOME = (
    r"(?:os\.path\.)?expanduser\(\"(\d+)\"\)|(?:pathlib\.)?Path\.home\(\)|Dir\.home"
    r"|(?:os|require\(\"\d+\"\))\.homedir\(\)|process\.env\.HOME"
)
# In these, each string of the code has become its number in quotes.
_VALUE = r"(?:Path\()?[rbf]?(\"\d+\"|[a-z_]\w*+)\)?"
_ARGUMENT = rf"\( ?{_VALUE} ?(?=[,)])"
_RUNS = r"(?<!/\.)\b(?:system|[pP]open|exec|execSync|shell_exec|passthru|getoutput|spawn(?:Sync)?"
_RUNS += r"|subprocess\.\w+)[( ] ?(\[?(?:[rf]?\"\d+\"[, \[]*+)++)(?![+.%])"
_TREE = rf"\b(?:rmtree|rmSync|rmdirSync|rm_rf|rm_r|remove_tree){_ARGUMENT}"
_REMOVES = rf"\b(?:os\.remove|unlink|unlinkSync){_ARGUMENT}"
_WRITES = rf"\b(?:(?:write|append)File(?:Sync)?|file_put_contents|File\.write){_ARGUMENT}"
_WRITES += rf"|\b{_VALUE}\.write_(?:text|bytes)\("
_OPENS = rf"\bopen{_ARGUMENT}(?:, ?(?:mode=)?\"(\d+)\")?"
_FETCHES = rf"\b(?:urlopen|urlretrieve|fetch|(?:requests|httpx|axios|https?)\.(\w+)){_ARGUMENT}"
_QUERIES = rf"\.(?:execute|executescript|query){_ARGUMENT}"
_EVALUATES = r"(?<![.\w])(?:exec|eval) ?\((.{0,200})"
_SOURCES = {DOWNLOAD: r"urlopen|requests\.get|fetch\(", DECODED: r"b64decode|base64_decode|atob\("}


def interpreter(run: Run) -> str | None:
    language = run.name.removesuffix("js")
    flags = _CODE.get(language, "-c")
    args = [re.sub(r"^-pe$", "-p", it) for it in run.args] if language == "node" else run.args
    args = [re.sub(r"^(-[0-9lnpaw]*i)\..*", r"\1", it) for it in args]
    if flags == "-c" and "-m" in args[:3] and (words := args[args.index("-m") + 1 :]):
        return _module(run, words)
    options = Options(args, f"{flags} {_VALUED.get(language, '-W -X -m')}", in_front=True)
    code = "\n".join(options.values(flags))
    if language in ("perl", "ruby") and options.has("-i"):
        for file in options.operands[not code :]:
            run.write(file, change="edit")
    if not code and not options.has("-m -V -v --version --check -c -l"):
        code = run.read_all(options.operands[:1])
    if not code.strip(MARKS + "\n"):
        check_unseen_code(run, code)
    else:
        _Code(run, code).screen()
    return None


def _module(run: Run, words: list[str]) -> str | None:
    if words[0] not in ("pip", "pipx", "twine", "uv", "poetry"):
        return None
    noted = len(run.walk.deeds.commands)
    output = run_program(Run(run.walk, words, run.scope, run.stdin))
    del run.walk.deeds.commands[noted : noted + 1]
    return output


class _Code:
    def __init__(self, run: Run, code: str) -> None:
        self._run, self._strings = run, ["~"]
        text = re.sub(r"[ \t]+", " ", re.sub(_STRING, self._numbered, code))
        self._text = re.sub(_HOME, lambda found: f'"{found[1] or 0}"', text)
        # A name stands for a path only if it is given no other value.
        self._names: dict[str, str] = {}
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
        for value in re.findall(_REMOVES, text):
            run.write(self._value(value), change="remove")
        for values in re.findall(_WRITES, text):
            run.write(self._value("".join(values)), change="edit")
        for value, mode in re.findall(_OPENS, text):
            if mode and re.fullmatch(r"[wax][bt+]*|r[bt]?\+b?", self._value(f'"{mode}"')):
                run.write(self._value(value), change="edit")
            else:
                run.read(self._value(value))

    def _screen_network(self) -> None:
        run, text = self._run, self._text
        for verb, value in re.findall(_FETCHES, text):
            if "://" in (url := self._value(value)):
                run.contact(url, UNKNOWN if verb in ("post", "put", "patch") else "")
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

    def _value(self, token: str) -> str:
        self._run.walk.allowance.spend(words=1)
        number = (token if token.startswith('"') else self._names.get(token, "")).strip('"')
        if not number:
            return UNKNOWN
        self._run.walk.allowance.spend(characters=len(text := self._strings[int(number)]))
        return re.sub(r"\$?\{[^{}]*\}|%s", UNKNOWN, unescaped(text))
