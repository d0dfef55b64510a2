"""Text that is run as a script."""

from tracejury.screens._shell._marks import DOWNLOAD, MARKS, SHELL, made_from
from tracejury.screens._shell._options import Options
from tracejury.screens._shell._run import Run


def shell(run: Run) -> str | None:
    args = [f"-{it[1:]}" if it in ("+o", "+e", "+x") else it for it in run.args]
    options = Options(args, "-o -O --rcfile --init-file", in_front=True)
    scope, operands = run.scope.child(), options.operands
    if options.has("-n --version --help"):
        run.note()
        return None
    if options.has("-c --command"):
        scope.take_arguments(operands[2:])
        return run.shell(options.value("--command") or "".join(operands[:1]), scope)
    if operands and not options.has("-s"):
        run.note()
        scope.take_arguments(operands[1:])
        return run.shell(run.read(operands[0]), scope)
    if run.stdin.strip(MARKS):
        return run.walk.script(run.stdin, scope, "")
    run.note()
    return run.walk.script(run.stdin, scope, "") + SHELL


def evaluate(run: Run) -> str:
    script = " ".join(run.args[run.args[:1] == ["--"] :]) or run.stdin
    if run.name != "eval" and ".download" in script.lower():
        script = DOWNLOAD
    return run.walk.script(script, run.scope, run.stdin if run.args else "")


def source(run: Run) -> str | None:
    return run.walk.script(run.read(run.args[0]), run.scope, "") if run.args else None


def trap(run: Run) -> str:
    if len(operands := Options(run.args).operands) > 1 and operands[0] != "-":
        run.shell(operands[0])
    return ""


def written_program(run: Run) -> str | None:
    """A file that an earlier part of the command wrote."""
    text = run.read(run.typed)
    if DOWNLOAD in text and not text.strip(MARKS):
        # A released binary cannot be read first, as a script can. Nor is it hidden.
        is_suspect = run.name.endswith(".sh") or run.name.startswith(".")
        run.alarm("run-download", None if is_suspect else "medium")
        return made_from(run.stdin)
    first = text[:200].partition("\n")[0]
    interpreter = first[2:].split() if first.startswith("#!") else ["sh"]
    return run.start([*interpreter, run.typed, *run.args])
