"""Programs that only start another."""

import re

from tracejury.screens._shell._marks import ONE_SECRET, SECRETS, SHELL, UNKNOWN, made_from
from tracejury.screens._shell._options import Options
from tracejury.screens._shell._run import Run

_VALUED = {
    "sudo": "-u -g -h -p -C -D -R -T -U -r -t --user --group --host --prompt --chdir --chroot",
    "doas": "-u -C",
    "pkexec": "--user",
    "env": "-u -C -S -P --unset --chdir --split-string",
    "exec": "-a",
    "nice": "-n --adjustment",
    "ionice": "-c -n --class --classdata",
    "time": "-f -o --format --output",
    "timeout": "-s -k --signal --kill-after",
    "gtimeout": "-s -k --signal --kill-after",
    "stdbuf": "-i -o -e",
    "caffeinate": "-t -w",
    "strace": "-e -o -p -s -u -E -P",
    "ltrace": "-e -o -p -s",
    "xvfb-run": "-n -s -e -f --server-args",
    "npx": "-p -c --package --call",
    "uvx": "-p --python --from --with",
    "nsenter": "-t --target",
    "sshpass": "-p -f -d",
    "proxychains": "-f",
    "wsl": "-d -u --distribution --user --cd",
    "systemd-run": "-u -p -E --unit --property --setenv --on-active --on-calendar --uid",
    "flock": "-w -E -c --timeout",
}
_SETTING = rf"(?s)(\w+)=(.*)|(?:-|[{UNKNOWN}{SECRETS}{ONE_SECRET}]+)$"
_WITH_AN_OPERAND = ("timeout", "gtimeout", "taskset", "chrt", "chroot", "flock")
_ONLY_ASKS = {"command": "-v -V", "sudo": "-l -v -V --list --validate"}
_RUNNER_VALUED = """-n -p -w -C -F --name --prefix --python --with --with-requirements --project
    --directory --package --extra --group --env-file --spec --filter --cwd --dir --workspace"""
_XARGS_VALUED = "-I -J -n -P -L -d -E -s -a -j --max-args --max-procs --delimiter --arg-file --jobs"


def prefix(run: Run) -> str | None:
    options = Options(run.args, _VALUED.get(run.name, ""), in_front=True)
    words = options.operands[run.name in _WITH_AN_OPERAND :]
    if options.has(_ONLY_ASKS.get(run.name, "--help")):
        run.note()
        return words[0] if words else None
    folder = options.value("--chdir -D" if run.name == "sudo" else "--chdir -C --cd")
    is_builtin = run.name in ("command", "builtin", "time")
    scope = run.scope if is_builtin else run.scope.child(folder)
    start = 0
    # As in `env $(cat .env) make`, what is unknown before a command is taken for settings.
    while start < len(words) and (given := re.match(_SETTING, words[start])):
        scope.variables[given[1] or ""] = (given[2] or "",)
        start += 1
    words = words[start:]
    if script := options.value("-S --split-string" if run.name == "env" else "--call"):
        return run.shell(" ".join([script, *words]), scope)
    if words[:1] == ["-c"] or (run.name == "npx" and options.has("-c")):
        return run.shell(options.value("-c") or " ".join(words[1:]), scope)
    if words or (run.name == "sudo" and options.has("-s -i")):
        return run.start(words or ["sh"], scope)
    run.note()
    return SECRETS if run.name == "env" else ""


def as_user(run: Run) -> str | None:
    options = Options(run.args, "-c -s -g -u --command --shell --group --user")
    if script := options.value("-c --command"):
        return run.shell(script)
    if options.has("-u --user"):
        return run.start(options.after_dashes or Options(run.args, "-u", in_front=True).operands)
    run.note()
    return run.walk.script(run.stdin, run.scope.child(), "") or SHELL


def watch(run: Run) -> str:
    return run.shell(" ".join(Options(run.args, "-n --interval", in_front=True).operands))


def xargs(run: Run) -> str:
    options = Options(run.args, _XARGS_VALUED, in_front=True)
    words, text = options.operands or ["echo"], run.stdin
    if ":::" in words:
        at = words.index(":::")
        words, text = words[:at], "\n".join(words[at + 1 :])
    elif file := options.value("-a --arg-file"):
        text = run.read(file)
    run.stdin = ""
    is_implied = options.has("-i --replace") or (run.name == "parallel" and "{}" in "".join(words))
    if not (hole := options.value("-I -J --replace") or "{}" * is_implied):
        return run.start([*words, *(text.split() or [UNKNOWN])])
    lines = text.strip().splitlines() or [made_from(text)]
    return "".join([run.start(filled(run, words, hole, line)) for line in lines])


def filled(run: Run, words: list[str], hole: str, value: str) -> list[str]:
    run.walk.allowance.spend(characters=len(value) * sum(word.count(hole) for word in words))
    return [word.replace(hole, value) for word in words]


def runner(run: Run) -> str | None:
    """A package manager, which may run a program in its environment."""
    outer = Options(run.args, _RUNNER_VALUED, in_front=True)
    verb, *rest = outer.operands[outer.operands[:1] == ["tool"] :] or [""]
    is_javascript = run.name in ("npm", "pnpm", "yarn", "bun")
    if run.name == "bun" and run.args[:1] in (["-e"], ["--eval"]):
        return run.start(["node", *run.args])
    if verb in (("exec", "dlx", "x") if is_javascript else ("run", "exec")):
        inner = Options(rest, _RUNNER_VALUED, in_front=True)
        if inner.operands:
            folder = outer.value("--directory") or inner.value("--directory")
            return run.start(inner.operands, run.scope.child(folder))
    from tracejury.screens._shell._packages import install

    run.note()
    install(run)
    return None
