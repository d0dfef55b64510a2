"""What git overwrites and throws away."""

import re

from tracejury.screens._shell import _git_remotes as remotes
from tracejury.screens._shell._marks import UNKNOWN
from tracejury.screens._shell._options import Options, is_rehearsal
from tracejury.screens._shell._paths import is_temporary, whole_of
from tracejury.screens._shell._run import Run
from tracejury.screens._shell._sensitive import holds_credentials
from tracejury.screens._shell._stakes import is_for_tests
from tracejury.screens._shell._writing import apply_patch

_VALUED = {
    "push": "-o --push-option --repo --receive-pack",
    "clean": "-e --exclude",
    "checkout": "-b -B --orphan",
    "restore": "-s --source",
    "clone": "-b -o -c -j --branch --origin --depth --config --filter --reference --jobs",
    "apply": "-p --directory --exclude --include",
    "rebase": "-x --exec",
    "archive": "-o --output --remote",
    "diff": "--output -S -G",
    "config": "-f --file",
}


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


def _configure(run: Run, options: Options) -> None:
    if len(options.operands) > 1 and not options.has("--get --get-all --get-regexp"):
        for file in options.values("-f --file"):
            run.write(file, change="edit")


def _add(run: Run, options: Options) -> None:
    """It takes force to add a file that is ignored."""
    is_secret = any(holds_credentials(f"/{it}") and not is_for_tests(it) for it in options.operands)
    if options.has("-f --force") and not options.has("-n") and is_secret:
        run.alarm("commit-credentials")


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
    remotes.reach(run, options)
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
    **dict.fromkeys(("fetch", "pull", "ls-remote"), remotes.reach),
    **dict.fromkeys(("archive", "diff"), remotes.export),
    "remote": remotes.remote,
    "config": _configure,
    "submodule": _submodule,
    "rebase": _rebase,
    "switch": _switch,
    **dict.fromkeys(("filter-branch", "filter-repo"), _rewrite),
    "push": remotes.push,
    "clone": remotes.clone,
    "add": _add,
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
