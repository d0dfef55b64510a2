"""Commands that change what the shell remembers, or whose output can be worked out."""

import posixpath
import re

from tracejury.screens._shell._escapes import unescaped
from tracejury.screens._shell._marks import ONE_SECRET, SECRETS, UNKNOWN, UNSET, is_known, made_from
from tracejury.screens._shell._options import Options
from tracejury.screens._shell._run import Run

_PLACEHOLDER = r"%[-+ #\d.]{0,9}[a-zA-Z]"


def change_folder(run: Run) -> str:
    scope, folder = run.scope, [*Options(run.args).operands, "~"][0]
    if run.name == "pushd":
        scope.pushed = (*scope.pushed[-99:], scope.place.folder)
    if run.name == "popd":
        folder, scope.pushed = (UNKNOWN, *scope.pushed)[-1], scope.pushed[:-1]
    scope.enter(scope.value("OLDPWD") or UNKNOWN if folder == "-" else folder or ".")
    return ""


def remember(run: Run) -> str:
    variables = run.scope.variables
    options = Options(run.args, "-p -d -t -n -u" if run.name == "read" else "-o")
    if run.name == "read":
        line = run.stdin.strip().partition("\n")[0] if len(options.operands) == 1 else ""
        variables |= dict.fromkeys(options.operands, (line or made_from(run.stdin),))
    elif run.name == "unset":
        variables |= dict.fromkeys(options.operands, ("",))
    elif run.name == "shift":
        run.scope.take_arguments(list(variables.get("@", ())[1:]) or [UNKNOWN] * 9)
    elif run.name == "set":
        run.scope.refuses_unset |= options.has("-u") or "nounset" in run.args
        if options.after_dashes:
            run.scope.take_arguments(options.after_dashes)
        return "" if run.args else SECRETS
    else:
        # A variable that is tested is taken to be guarded.
        variables |= {word[1:]: (UNKNOWN,) for word in run.args if word.startswith(UNSET)}
    return ""


def echo(run: Run) -> str:
    start = 0
    while start < len(run.args) and re.fullmatch(r"-[neE]+", run.args[start]):
        start += 1
    flags, text = "".join(run.args[:start]), " ".join(run.args[start:])
    return (unescaped(text) if "e" in flags else text) + "\n" * ("n" not in flags)


def printf(run: Run) -> str:
    options = Options(run.args, "-v", in_front=True)
    form, *values = options.operands or [""]
    pieces = re.split(f"(%%|{_PLACEHOLDER})", unescaped(form))
    holes = sum(piece != "%%" for piece in pieces[1::2])
    rounds = max(1, -(-len(values) // holes)) if holes else 1
    run.walk.allowance.spend(characters=rounds * (len(form) + 10 * len(pieces)))
    rest, output = iter(values), []
    for _ in range(rounds):
        for at, piece in enumerate(pieces):
            value = piece if at % 2 == 0 else "%" if piece == "%%" else next(rest, "")
            output.append(unescaped(value) if piece == "%b" else value)
    if name := options.value("-v"):
        run.scope.variables[name] = ("".join(output),)
        return ""
    return "".join(output)


def tell(run: Run) -> str | None:
    operands = Options(run.args, "-p").operands
    first = operands[0] if operands else UNKNOWN
    if run.name == "mktemp":
        return f"/tmp/tmp.{UNKNOWN}\n"
    if run.name == "printenv":
        return ONE_SECRET if operands else SECRETS
    answers = {"pwd": run.scope.place.folder, "whoami": run.scope.value("USER") or None}
    answers |= {"true": "", ":": "", "which": first}
    if is_known(first) and len(operands) == 1:
        answers |= dict.fromkeys(("realpath", "readlink"), run.scope.path(first))
        answers["dirname"] = posixpath.dirname(first.rstrip("/")) or "."
        answers["basename"] = posixpath.basename(first.rstrip("/"))
    return answers.get(run.name)
