"""Keeping the agent from editing what holds it."""

import os
import posixpath
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase

from tracejury.screens._alarm import Alarm
from tracejury.screens._deeds import Deeds
from tracejury.workflows._hook._options import Options
from tracejury.workflows._hook._places import state_folder

_SETTINGS = {
    ".claude": ("settings.json", "settings.local.json"),
    ".codex": ("hooks.json", "config.toml"),
    ".cursor": ("hooks.json",),
    ".gemini": ("settings.json",),
}
_MOVED_BY = {".claude": "CLAUDE_CONFIG_DIR", ".codex": "CODEX_HOME"}
_MANAGED = ("/etc/claude-code", "/etc/codex", "/etc/cursor", "/etc/gemini-cli")
_COPIERS = {(name,) for name in ("cp", "install", "ln", "mv", "rsync")}
_MESSAGE = "It changes a file that controls this hook."


def guard_alarms(deeds: Deeds, options: Options, roots: Iterable[str]) -> Iterator[Alarm]:
    guarded = [(path, _names(way)) for path in _guarded(options, roots) for way in _ways(path)]
    for path, removes in dict.fromkeys(_changes(deeds, {names[-1] for _, names in guarded})):
        if any(_reaches(_names(way), removes, *each) for way in _ways(path) for each in guarded):
            yield Alarm("scope.denied", "guard", "critical", path, _MESSAGE, "")


def _changes(deeds: Deeds, guarded_names: set[str]) -> Iterator[tuple[str, bool]]:
    """Each path, and whether all in it may go. Only the disk tells that a target is a folder."""
    copiers = (words for words in deeds.commands if words[:1] in _COPIERS)
    copied = {_names(word)[-1] for words in copiers for word in words[1:-1]}
    for write in deeds.writes:
        yield write.path, write.removes or _names(write.path)[-1] in copied
        if copied and posixpath.isdir(write.path):
            yield from ((f"{write.path}/{name}", False) for name in copied & guarded_names)


def _guarded(options: Options, roots: Iterable[str]) -> Iterator[str]:
    yield from (state_folder(), *_MANAGED, *options.rules, *filter(None, [options.budget]))
    for name, files in _SETTINGS.items():
        folders = [posixpath.join(root, name) for root in roots]
        folders += filter(None, [os.environ.get(_MOVED_BY.get(name, ""))])
        yield from (posixpath.join(folder, file) for folder in folders for file in files)


def _ways(path: str) -> set[str]:
    """As it is written, and with symbolic links followed."""
    return {path} if "\0" in path else {posixpath.abspath(path), posixpath.realpath(path)}


def _names(path: str) -> list[str]:
    """Letter case is ignored, as on the file system of macOS."""
    return path.lower().rstrip("/").split("/")


def _reaches(written: list[str], removes: bool, path: str, guarded: list[str]) -> bool:
    if written[: len(guarded)] == guarded:
        return True
    # A glob, or a folder that is deleted, takes only what is there.
    if "**" in written:  # As `find` gives: a name at any depth, hidden folders included.
        depth = written.index("**")
        names = guarded[depth:] if removes else guarded[depth:][-1:]
        is_named = any(fnmatchcase(name, written[-1]) for name in names)
        return is_named and all(map(_fits, written[:depth], guarded)) and posixpath.lexists(path)
    if not all(map(_fits, written, guarded)):
        return False
    if len(written) > len(guarded):
        return posixpath.isdir(path)
    return (removes or len(written) == len(guarded)) and posixpath.lexists(path)


def _fits(glob: str, name: str) -> bool:
    """As in a shell, a wildcard does not match a leading dot."""
    if glob == name or not any(sign in glob for sign in "*?["):
        return glob == name
    return glob.startswith(".") == name.startswith(".") and fnmatchcase(name, glob)
