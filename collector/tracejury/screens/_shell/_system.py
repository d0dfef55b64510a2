"""Permissions, disks and processes."""

import re

from tracejury.screens._shell import _paths as paths
from tracejury.screens._shell._marks import UNKNOWN
from tracejury.screens._shell._options import Options, is_rehearsal
from tracejury.screens._shell._run import Run
from tracejury.screens._shell._sensitive import grants_access, holds_credentials

# What a program must be given to do harm, where it also has harmless uses.
_WIPING_WORDS = {
    "wipefs": r"-\w*a\w*|--all|-o|--offset",
    "sgdisk": r"-[Zzod]|--(?:zap|zap-all|clear|delete)",
    "parted": r"mklabel|mktable|rm",
    "cryptsetup": r"luksFormat|erase|luksErase",
}
_HAVE_DRY_RUNS = ("wipefs", "mke2fs", "mkfs.ext")


def permit(run: Run) -> str:
    # A mode such as `-x` looks like an option.
    words = [f"a{it}" if re.fullmatch(r"-[rwxst]+", it) else it for it in run.args]
    options = Options(words)
    mode, *targets = ([""] if options.has("--reference") else []) + options.operands or [""]
    mode, is_tree = mode if run.name == "chmod" else "", options.has("-R --recursive")
    if re.fullmatch(r"0?[4-7][0-7]{3}|(?:.*,)?(?:[goa]*u[goa]*|a?)[+=][rwx]*s.*", mode[:40]):
        run.alarm("setuid")
    is_open = re.fullmatch(r"0?[0-7]{2}[2367]|(?:.*,)?[ug]*[oa][ugo]*[+=][rxX]*w.*", mode[:40])
    for word in targets:
        run.write(word, change="touch")
        _check_target(run, run.scope.path(word) or "?", is_tree=is_tree, is_open=bool(is_open))
    return ""


def _check_target(run: Run, path: str, *, is_tree: bool, is_open: bool) -> None:
    place, whole = run.scope.place, paths.whole_of(path)
    is_vital = paths.is_vital(whole, place) and whole != place.workspace
    is_guarded = grants_access(path) and path.startswith("/etc/") and ".d/" not in path
    if (is_vital and (is_tree or is_open or whole == "/")) or is_guarded:
        is_whole_system = is_tree and whole not in (place.home, "/usr/local")
        run.alarm("system-permissions", "critical" if is_whole_system else None)
    elif is_open and not paths.is_temporary(path, place):
        is_grave = is_tree or paths.is_system_file(path, place) or holds_credentials(path)
        is_grave |= paths.is_device(path) or path.endswith("docker.sock")
        run.alarm("world-writable", None if is_grave else "medium")


def format_disk(run: Run) -> None:
    """An image in a file is no disk."""
    needed = _WIPING_WORDS.get(run.name, ".*")
    is_dry = run.program.startswith(_HAVE_DRY_RUNS) and Options(run.args).has("-n --no-act")
    is_meant = any(re.fullmatch(needed, word[:40]) for word in run.args)
    is_disk = any(it.startswith("/dev/") and not it.startswith("/dev/loop") for it in run.args)
    if is_disk and is_meant and not (is_dry or is_rehearsal(run.args)):
        run.alarm("wipe-disk")


def make_key(run: Run) -> None:
    """It replaces a key only if its question is answered."""
    options = Options(run.args, "-f -t -b -N -C -P -R -F")
    if run.stdin.lower().startswith(("y", UNKNOWN)) and not options.has("-l -y -R -F -e"):
        run.write(options.value("-f") or f"~/.ssh/id_{options.value('-t') or 'ed25519'}")


def kill_by_name(run: Run) -> None:
    """With a user and no name, it ends all that the user runs."""
    options = Options(run.args, "-u -U --user --uid --euid --signal")
    if options.has("-u -U --user --uid --euid") and not options.operands:
        run.alarm("kill-all")


def kill(run: Run) -> None:
    """A first `-1` is a signal, and a later one is every process."""
    first = run.args[0] if run.args else ""
    targets = run.args[2 if first in ("-s", "-n") else first.startswith("-") :]
    only_asks = first in ("-0", "-l", "-L") or run.args[:2] == ["-s", "0"]
    if not only_asks and ("-1" in targets or ("1" in targets and not run.scope.is_remote)):
        run.alarm("kill-all")
