"""The commonest commands of PowerShell and cmd, as far as a POSIX reading shows them."""

import re

from tracejury.screens._shell._marks import DOWNLOAD, UNKNOWN, UNSET
from tracejury.screens._shell._options import is_rehearsal
from tracejury.screens._shell._run import Run

_FOLDERS = {
    "userprofile|homepath": "~",
    "systemroot|windir": "C:/Windows",
    "systemdrive": "C:",
    "temp|tmp": "/tmp",
}
_VALUED = """-erroraction -ea -include -exclude -filter -encoding -method -headers -contenttype
    -value -body -infile -outfile -inputobject -executionpolicy -ep -windowstyle -w -file"""


def shell(run: Run) -> str | None:
    for at, word in enumerate(map(str.lower, run.args)):
        if word in ("/c", "/k", "//c") or (len(word) > 1 and "-command".startswith(word)):
            return run.shell(" ".join(run.args[at + 1 :]))
        if word == "-ec" or (len(word) > 1 and "-encodedcommand".startswith(word)):
            run.alarm("run-decoded")
    named, operands = _parameters(run.args)
    if operands and "-file" not in named and " " in operands[0]:
        return run.shell(operands[0])
    run.note()
    return None if operands or named else run.walk.script(run.stdin, run.scope.child(), "")


def remove(run: Run) -> str:
    switches = [word.lower() for word in run.args]
    is_tree = any(it == "/s" or (len(it) > 1 and "-recurse".startswith(it)) for it in switches)
    named, operands = _parameters(run.args)
    if not is_rehearsal(run.args):
        for word in operands:
            if not re.fullmatch(r"/[a-zA-Z]", word):
                only = named.get("-include") or named.get("-filter")
                path = _path(word) + (f"/**/{only}" if only else "")
                run.write(path, change="remove-tree" if is_tree else "remove")
    return ""


def download(run: Run) -> str:
    named, operands = _parameters(run.args)
    sent = run.read(_path(named["-infile"])) if "-infile" in named else named.get("-body", "")
    for url in operands[:1]:
        run.contact(url, sent)
    if "-outfile" in named:
        run.write(_path(named["-outfile"]), DOWNLOAD)
    return DOWNLOAD


def write(run: Run) -> str:
    named, operands = _parameters(run.args)
    text = named.get("-value") or " ".join(operands[1:]) or run.stdin
    for word in operands[:1]:
        run.write(_path(word), text or UNKNOWN, "edit")
    return ""


def _parameters(words: list[str]) -> tuple[dict[str, str], list[str]]:
    named, operands, rest = {}, [], iter(words)
    for word in rest:
        if word.lower() in _VALUED.split():
            named[word.lower()] = next(rest, "")
        elif not word.startswith("-"):
            operands.append(word)
    return named, operands


def _path(word: str) -> str:
    path = word.replace("\\", "/").strip('",')
    for names, folder in _FOLDERS.items():
        path = re.sub(rf"(?i)^(?:%(?:{names})%|{UNSET}env:(?:{names})\b)", folder, path)
    return UNKNOWN + path if path.startswith("%") else path
