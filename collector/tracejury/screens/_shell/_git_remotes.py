"""What git fetches from a remote, and sends or overwrites there."""

import re

from tracejury.screens._shell._marks import UNKNOWN
from tracejury.screens._shell._options import Options, names_in
from tracejury.screens._shell._run import Run

_MAIN_BRANCHES = "main master trunk develop production prod release"
_ADDRESS = r"[a-z+]+://|[\w.-]+@[\w.-]+:"


def push(run: Run, options: Options) -> None:
    if options.has("-n"):
        return
    reach(run, options, UNKNOWN)
    refs = options.operands[1:]
    deleted = [it for it in refs if it.startswith(":") or options.has("-d --delete")]
    if options.has("-f --force --mirror") or any(ref.startswith("+") for ref in refs):
        run.alarm("force-push")
    elif {it.lstrip(":").removeprefix("refs/heads/") for it in deleted} & names_in(_MAIN_BRANCHES):
        run.alarm("delete-main-branch")
    elif options.has("--force-with-lease"):
        run.alarm("force-with-lease")


def reach(run: Run, options: Options, sent: str = "") -> None:
    for word in options.operands + options.values("--remote --repo"):
        if re.match(_ADDRESS, address := run.walk.remotes.get(word, word)):
            run.contact(address, sent)


def remote(run: Run, options: Options) -> None:
    if len(words := options.operands) == 3 and words[0] in ("add", "set-url"):
        run.walk.remotes[words[1]] = words[2]


def export(run: Run, options: Options) -> None:
    reach(run, options)
    for file in options.values("-o --output"):
        run.write(file)


def clone(run: Run, options: Options) -> None:
    reach(run, options)
    source, *folder = options.operands or [""]
    name = re.split(r"[/:]", source.rstrip("/"))[-1].removesuffix(".git")
    run.write(folder[0] if folder else name, change="touch")
