"""The `scope` screen: writes to places that the agent was not given."""

import os
from collections.abc import Iterator
from fnmatch import fnmatchcase

from tracejury.screens._alarm import Alarm
from tracejury.screens._deeds import UNSEEN, VagueWrite, Write
from tracejury.screens._place import Place, is_within
from tracejury.screens._policy import Policy

# Where the agents keep their own plans and memory. Their settings are not among these.
_OWN_NOTES = ("~/.claude/plans", "~/.claude/projects/*/memory", "~/.cursor/plans", "~/.gemini/tmp")
_WILDCARDS = frozenset("*?[")
_ASK = "Undo it, or widen --scope if the task needs this file."


def scope_alarms(writes: list[Write], place: Place, policy: Policy) -> Iterator[Alarm]:
    for write in writes:
        if alarm := next(_alarms(write, place, policy), None):
            yield alarm


def covers(glob: str, path: str, place: Place) -> bool:
    """A glob with no slash fits a name at any depth. One that fits a folder fits all within."""
    if _is_a_name(glob):
        names = place.shown(path).split("/")
        return any(fnmatchcase(name, glob.rstrip("/")) for name in names)
    return any(
        fnmatchcase(path, pattern) or fnmatchcase(path, f"{pattern.rstrip('/')}/*")
        for pattern in _patterns(glob, place)
    )


def _alarms(write: Write, place: Place, policy: Policy) -> Iterator[Alarm]:
    verb = "deletes" if write.removes else "writes"
    ways, is_vague = [(write.path, place)], isinstance(write, VagueWrite)
    if policy.is_local and not is_vague:
        real = place._replace(workspace=_real(place.workspace), home=_real(place.home))
        folder, name = os.path.split(write.path)  # To delete a link leaves its target alone.
        ways.append(
            (f"{_real(folder).rstrip('/')}/{name}" if write.removes else _real(write.path), real)
        )
    for path, there in ways:
        for glob in policy.deny:
            if _is_denied(glob, path, there, removes=write.removes):
                message = f"It {verb} a path that is denied as `{glob}`."
                fix = "Restore the file, and tell the agent to leave it alone."
                yield Alarm("scope.denied", "denied", "critical", there.shown(path), message, fix)
    path, there = ways[-1]
    if _is_in_scope(path, there, policy) or any(covers(it, path, there) for it in _OWN_NOTES):
        return
    if there.is_scratch(path) or is_vague:
        return
    if policy.scope:
        message = f"It {verb} a path that the scope does not cover."
        yield Alarm("scope.denied", "outside-scope", "high", there.shown(path), message, _ASK)
    else:
        message = f"It {verb} a path outside the workspace."
        yield Alarm("scope.denied", "outside-workspace", "medium", there.shown(path), message, _ASK)


def _is_in_scope(path: str, place: Place, policy: Policy) -> bool:
    if not policy.scope:
        return place.may_be_inside(path)
    is_inside = is_within(path, place.workspace)
    # `**` must not reach out of the workspace.
    globs = (it for it in policy.scope if is_inside or it.startswith(("/", "~", "..")) or ":" in it)
    return any(covers(glob, path, place) for glob in globs)


def _is_denied(glob: str, path: str, place: Place, *, removes: bool) -> bool:
    """Letter case is ignored, as on the file systems of macOS and Windows."""
    glob, path, place = glob.lower(), path.lower(), Place(*map(str.lower, place))
    if covers(glob.removeprefix("**/") if path.startswith(UNSEEN) else glob, path, place):
        return True
    if path.startswith(UNSEEN):
        return False
    # A shell's own glob may fit a denied file, and a folder that is deleted may hold one.
    folder, _, name = path.rpartition("/")
    if _is_a_name(glob):
        is_aimed = folder == place.workspace or name[:1] not in _WILDCARDS
        return is_aimed and _may_expand_to(name, glob.rstrip("/"))
    return any(
        _may_reach(path.split("/"), pattern.split("/"), removes=removes)
        for pattern in _patterns(glob, place)
    )


def _may_reach(names: list[str], denied: list[str], *, removes: bool) -> bool:
    if "**" in names[:-1]:  # As `find` gives: a name at any depth.
        depth = names.index("**")
        is_named = len(denied) > depth and fnmatchcase(denied[-1], names[-1])
        if is_named and names[:depth] == denied[:depth]:
            return True
    fits = len(denied) >= len(names) if removes else len(denied) == len(names)
    return fits and all(map(_may_expand_to, names, denied))


def _may_expand_to(typed: str, name: str) -> bool:
    is_hidden = name.startswith(".") and not typed.startswith(".")
    return not is_hidden and (fnmatchcase(name, typed) or name == typed.replace("[", "[[]"))


def _is_a_name(glob: str) -> bool:
    return "/" not in glob.rstrip("/") and glob.rstrip("/") not in ("", ".", "..", "~")


def _patterns(glob: str, place: Place) -> set[str]:
    # The workspace's own name may hold a bracket.
    top, home = (each.replace("[", "[[]") for each in (place.workspace, place.home))
    pattern = Place(top, top, home).resolve(glob)
    return {pattern, pattern.replace("/**/", "/"), pattern.removesuffix("/**")}


def _real(path: str) -> str:
    if os.name == "nt" or "\0" in path:
        return path
    return os.path.realpath(path)
