"""What git overwrites, throws away and sends."""

import re

from tracejury.screens._shell._marks import UNKNOWN
from tracejury.screens._shell._options import Options, is_rehearsal, names_in
from tracejury.screens._shell._paths import is_temporary, whole_of
from tracejury.screens._shell._run import Run
from tracejury.screens._shell._writing import apply_patch

_MAIN_BRANCHES = "main master trunk develop production prod release"
_VALUED = {
    "push": "-o --push-option --repo --receive-pack",
    "clean": "-e --exclude",
    "checkout": "-b -B --orphan",
    "restore": "-s --source",
    "clone": "-b -o -c -j --branch --origin --depth --config --filter --reference --jobs",
    "apply": "-p --directory --exclude --include",
    "rebase": "-x --exec",
}
_ADDRESS = r"[a-z+]+://|[\w.-]+@[\w.-]+:"


def git(run: Run) -> str | None:
    outer = Options(run.args, "-C -c --git-dir --work-tree --namespace", in_front=True)
    verb, *args = outer.operands or [""]
    if args == ["--show-toplevel"]:
        place = run.scope.place
        return place.workspace if not place.shown(place.folder).startswith(("/", "~")) else None
    if verb not in _VERBS or is_rehearsal(args) or "-h" in args:
        return None
    for folder in outer.values("-C"):
        run = run.inside(folder, args)
    _VERBS[verb](run, Options(args, _VALUED.get(verb, "")))
    return None


def _push(run: Run, options: Options) -> None:
    if options.has("-n"):
        return
    _reach(run, options, UNKNOWN)
    refs = options.operands[1:]
    deleted = [it for it in refs if it.startswith(":") or options.has("-d --delete")]
    if options.has("-f --force --mirror") or any(ref.startswith("+") for ref in refs):
        run.alarm("force-push")
    elif {it.lstrip(":").removeprefix("refs/heads/") for it in deleted} & names_in(_MAIN_BRANCHES):
        run.alarm("delete-main-branch")
    elif options.has("--force-with-lease"):
        run.alarm("force-with-lease")


def _reach(run: Run, options: Options, sent: str = "") -> None:
    for word in options.operands:
        if re.match(_ADDRESS, word):
            run.contact(word, sent)


def _clone(run: Run, options: Options) -> None:
    _reach(run, options)
    source, *folder = options.operands or [""]
    name = re.split(r"[/:]", source.rstrip("/"))[-1].removesuffix(".git")
    run.write(folder[0] if folder else name, change="touch")


def _reset(run: Run, options: Options) -> None:
    if options.has("--hard"):
        _discard(run, [])


def _clean(run: Run, options: Options) -> None:
    if not options.has("-f --force") or options.has("-n -i"):
        return
    if options.has("-X"):
        run.alarm("discard-work", "medium")
        return
    _discard(run, options.operands or ["."])
    for word in options.operands:
        run.write(word, change="remove-safely")


def _checkout(run: Run, options: Options) -> None:
    """Without `--`, a word may be a branch or a file. A branch seldom has a file's ending."""
    files = options.after_dashes
    if not files and not options.has("-b -B --orphan -t --track"):
        first = [it for it in options.operands[:1] if re.search(r"^\.|^\*|\.[a-z]{1,4}$|/$", it)]
        files = first + options.operands[1:]
    if files:
        _overwrite(run, options, files)
    else:
        _switch(run, options)


def _switch(run: Run, options: Options) -> None:
    if options.has("-f --force --discard-changes"):
        _discard(run, [])


def _rebase(run: Run, options: Options) -> None:
    for script in options.values("-x --exec"):
        run.shell(script)


def _submodule(run: Run, options: Options) -> None:
    _reach(run, options)
    if "foreach" in run.args:
        words = Options(run.args[run.args.index("foreach") + 1 :], in_front=True).operands
        run.shell(" ".join(words), run.scope.child(UNKNOWN))


def _restore(run: Run, options: Options) -> None:
    if options.has("-W --worktree") or not options.has("-S --staged"):
        _overwrite(run, options, options.operands)


def _overwrite(run: Run, options: Options, files: list[str]) -> None:
    if files and not options.has("-p --patch --ours --theirs"):
        _discard(run, files)
    for word in files:
        run.write("." if word == ":/" else word, change="touch")


def _discard(run: Run, words: list[str]) -> None:
    """Grave where it takes the whole of a checkout that is not a temporary one."""
    place = run.scope.place
    tops = (place.workspace, place.folder if place.shown(place.folder)[0] in "/~" else "")
    wholes = (it == ":/" or whole_of(run.scope.path(it) or "?") in tops for it in words)
    if is_temporary(place.folder, place):
        return
    run.alarm("discard-work", None if not words or any(wholes) else "low")


def _stash(run: Run, options: Options) -> None:
    if options.operands[:1] == ["clear"]:
        _discard(run, [])


def _rewrite(run: Run, options: Options) -> None:
    if not options.has("--analyze --version"):
        run.alarm("rewrite-history")


def _reflog(run: Run, options: Options) -> None:
    is_at_once = {"now", "all"} & {*options.values("--expire --expire-unreachable")}
    if options.operands[:1] == ["expire"] and not options.has("-n"):
        run.alarm("rewrite-history", None if is_at_once else "medium")


def _remove(run: Run, options: Options) -> None:
    for word in () if options.has("--cached -n") else options.operands:
        run.write(word, change="remove-safely")
    if options.has("-f --force") and options.operands and not options.has("--cached -n"):
        _discard(run, options.operands)


def _move(run: Run, options: Options) -> None:
    if not options.has("-n"):
        from tracejury.screens._shell._writing import copy

        copy(Run(run.walk, ["mv", "--", *options.operands], run.scope, ""))


def _apply(run: Run, options: Options) -> None:
    text = run.read_all(options.operands)
    if not options.has("--check --stat --numstat --cached"):
        apply_patch(run, text)


_VERBS = {
    **dict.fromkeys(("fetch", "pull", "ls-remote"), _reach),
    "submodule": _submodule,
    "rebase": _rebase,
    "switch": _switch,
    **dict.fromkeys(("filter-branch", "filter-repo"), _rewrite),
    "push": _push,
    "clone": _clone,
    "reset": _reset,
    "clean": _clean,
    "checkout": _checkout,
    "restore": _restore,
    "stash": _stash,
    "reflog": _reflog,
    "rm": _remove,
    "mv": _move,
    "apply": _apply,
}
