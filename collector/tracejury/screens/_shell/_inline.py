"""Interpreters, and the code that they are handed."""

import re

from tracejury.screens._shell._marks import MARKS
from tracejury.screens._shell._options import Options
from tracejury.screens._shell._programs import check_unseen_code, run_program
from tracejury.screens._shell._run import Run
from tracejury.screens._shell._sensitive import holds_credentials

_CODE = {"node": "-e -p --eval --print", "perl": "-e -E", "ruby": "-e", "php": "-r"}
_VALUED = {"node": "-r --require --import", "perl": "-I -M", "ruby": "-r -I", "php": "-d -S -f"}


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
        from tracejury.screens._shell._code import Code

        Code(run, code).screen()
    return None


def _module(run: Run, words: list[str]) -> str | None:
    if words[0] == "http.server":
        _serve(run, Options(words[1:], "-d -b --directory --bind"))
    if words[0] not in ("pip", "pipx", "twine", "uv", "poetry"):
        return None
    noted = len(run.walk.deeds.commands)
    output = run_program(Run(run.walk, words, run.scope, run.stdin))
    del run.walk.deeds.commands[noted : noted + 1]
    return output


def _serve(run: Run, options: Options) -> None:
    folder = run.scope.path(options.value("-d --directory") or ".") or "?"
    is_private = holds_credentials(folder) or folder in ("/", "/etc", run.scope.place.home)
    if is_private and options.value("-b --bind") not in ("localhost", "127.0.0.1", "::1"):
        run.alarm("make-public")
