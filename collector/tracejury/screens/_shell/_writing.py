"""Programs that write, move and delete files."""

import posixpath
import re

from tracejury.screens._patches import writes_of_patch
from tracejury.screens._place import is_within
from tracejury.screens._shell._expansion import Quoted
from tracejury.screens._shell._marks import UNKNOWN, is_known, made_from, readable
from tracejury.screens._shell._options import Options
from tracejury.screens._shell._paths import is_device, is_temporary, is_vital
from tracejury.screens._shell._run import Run

_TAR_VALUED = "-f -C -T -X -I --file --directory --exclude --strip-components --files-from"


def remove(run: Run) -> str:
    if "/s" in map(str.lower, run.args) or any(it.lower() == "-recurse" for it in run.args):
        from tracejury.screens._shell import _windows

        return _windows.remove(run)
    options = Options(run.args, "-n -s --iterations --size" if run.name == "shred" else "")
    is_tree = run.name == "rimraf" or options.has("-r -R --recursive")
    for typed in options.operands:
        word = typed.literal if isinstance(typed, Quoted) and run.name != "rimraf" else typed
        path = run.scope.path(word) or ""
        if run.name in ("shred", "srm") and not is_temporary(path, run.scope.place):
            run.alarm("wipe-disk" if is_device(path) else "shred")
        if run.name.startswith("trash"):
            run.write(word, change="move")
        elif run.name == "rmdir":
            run.write(word, change="remove-safely")
        else:
            run.write(word, change="remove-tree" if is_tree else "remove")
    return ""


def copy(run: Run) -> str:
    valued = "-t -S --target-directory" + " -m -o -g --mode --owner" * (run.name == "install")
    options = Options(run.args, valued)
    sources, folder = options.operands, options.value("-t --target-directory")
    if run.name == "install" and options.has("-d --directory"):
        return create(run)
    if not folder and len(sources) < 2:
        folder = "." if run.name == "ln" else ""
    elif not folder:
        *sources, folder = sources
    is_folder = len(sources) > 1 or options.has("-t --target-directory")
    for source in sources if folder else ():
        text = "" if source == "/dev/null" else UNKNOWN if run.name == "ln" else run.read(source)
        run.write(landing(run, source, folder, is_folder=is_folder), text)
        if run.name == "mv":
            run.write(source, change="remove-tree" if folder == "/dev/null" else "move")
    return ""


def landing(run: Run, source: str, target: str, *, is_folder: bool) -> str:
    """Where a copy goes. A target is taken for a folder only if that is plain or likely."""
    is_folder |= _looks_like_a_folder(run, posixpath.basename(source), target)
    is_folder |= target.endswith("/") or posixpath.basename(target) in (".", "..", ".ssh")
    is_folder |= is_vital(run.scope.path(target) or "?", run.scope.place)
    return posixpath.join(target, posixpath.basename(source.rstrip("/"))) if is_folder else target


def _looks_like_a_folder(run: Run, name: str, target: str) -> bool:
    """As in `cp app.yml config`, but not `cp hook.sh bin/hook` or `cp notes.txt LICENSE`."""
    path, last = run.scope.path(target) or "?", posixpath.basename(target)
    if path in run.walk.folders or path == run.scope.place.workspace:
        return True
    is_bare = re.fullmatch(r"[a-z][\w-]*", last) and last not in name.split(".")
    is_new = path not in run.walk.files and is_within(path, run.scope.place.workspace)
    return bool(is_bare) and is_new and "." in name.rstrip(".")


def create(run: Run) -> str:
    if run.name == "truncate" and not any(word.startswith("-") for word in run.args):
        from tracejury.screens._shell._databases import bare

        return bare(run)
    options = Options(run.args, "-m -o -g -r -s -t --mode --size" + " -d" * (run.name == "touch"))
    for word in options.operands:
        if run.name == "truncate":
            run.write(word, "" if options.value("-s --size") == "0" else UNKNOWN)
        else:
            run.write(word, change="touch")
        if run.name == "mkdir" and (path := run.scope.path(word)):
            run.walk.folders.add(path)
    return ""


def tee(run: Run) -> str:
    options = Options(run.args)
    for word in options.operands:
        run.write(word, run.stdin, "append" if options.has("-a --append") else "replace")
    return run.stdin


def dd(run: Run) -> str:
    given = {name: value for name, _, value in (word.partition("=") for word in run.args)}
    text = run.read(given.get("if", "-"))
    if "of" not in given:
        return text
    run.write(given["of"], "" if given.get("if") == "/dev/zero" else text)
    return ""


def archive(run: Run) -> str | None:
    if run.name == "tar":
        return _tar(run)
    options = Options(run.args, "-d -x -P" if run.name == "unzip" else "-x -P")
    file, *members = options.operands or ["-"]
    if run.name == "zip":
        return _packed(run, file, run.read_all(members))
    run.read(file)
    if not options.has("-l -p -t -v -c -Z"):
        _unpack(run, options.value("-d"), members)
    return None


def patch(run: Run) -> str:
    options = Options(run.args, "-p -i -d -o -F --input --directory --strip")
    if run.name != "patch":
        apply_patch(run, "".join(run.args[:1]) or run.stdin)
    elif not options.has("--dry-run"):
        text = run.read_all(options.values("-i --input") or options.operands[1:2])
        there = run.inside(options.value("-d --directory"), [])
        apply_patch(there, "" if options.operands else text)
        for file in options.operands[:1]:
            there.write(file, change="edit")
    return UNKNOWN


def apply_patch(run: Run, text: str) -> None:
    for write in writes_of_patch(text, run.scope.place):
        if is_known(write.path) and not run.scope.is_remote:
            seen = write._replace(text=readable(write.text), replaced=readable(write.replaced))
            run.walk.deeds.writes.append(seen)


def _tar(run: Run) -> str | None:
    args = run.args
    if args and re.fullmatch(r"-?[a-zA-Z]+", args[0]) and "C" not in args[0]:
        # The old form has no dash, and its `f` need not come last.
        args = [f"-{args[0].strip('-').replace('f', '')}{'f' * ('f' in args[0])}", *args[1:]]
    options = Options(args, _TAR_VALUED)
    file, folder = options.value("-f --file") or "-", options.value("-C --directory")
    if options.has("-c -r -u --create --append"):
        return _packed(run, file, run.inside(folder, []).read_all(options.operands))
    text = run.read(file)
    if options.has("-x --extract") and not options.has("-O --to-stdout"):
        _unpack(run, folder, options.operands)
    return made_from(text)


def _unpack(run: Run, folder: str, members: list[str]) -> None:
    for word in [posixpath.join(folder, it) for it in members] or filter(None, [folder]):
        run.write(word, change="touch")


def _packed(run: Run, file: str, content: str) -> str:
    if file == "-":
        return made_from(content)
    run.write(file, made_from(content))
    return UNKNOWN
