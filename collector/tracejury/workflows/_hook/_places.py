"""Where a call is made, and where the hook keeps its state."""

import os
import posixpath

from tracejury.screens._place import Place, is_within
from tracejury.workflows._hook._payload import Payload

_ROOT_VARIABLES = {
    "claude-code": "CLAUDE_PROJECT_DIR",
    "cursor": "CURSOR_PROJECT_DIR",
    "gemini": "GEMINI_PROJECT_DIR",
}


def place_of(payload: Payload, workspace: str | None) -> Place:
    roots = _told_roots(payload)
    folder = posixpath.abspath(payload.text("cwd") or next(iter(roots), "."))
    holding = (root for root in roots if is_within(folder, root))
    top = workspace or next(holding, None) or next(iter(roots), None) or _git_root(folder)
    return Place.of(posixpath.abspath(top), folder, posixpath.expanduser("~"))


def project_roots(payload: Payload, place: Place) -> set[str]:
    """Each folder whose settings the agent may have loaded."""
    return {place.home, place.workspace, _git_root(place.folder), *_told_roots(payload)}


def state_folder() -> str:
    given = os.environ.get("XDG_STATE_HOME", "")
    base = given if posixpath.isabs(given) else posixpath.expanduser("~/.local/state")
    return posixpath.join(base, "tracejury", "hook")


def _told_roots(payload: Payload) -> list[str]:
    listed = payload.fields.get("workspace_roots")
    named = os.environ.get(_ROOT_VARIABLES.get(payload.agent, ""))
    roots = listed if isinstance(listed, list) and listed else [named]
    return [posixpath.abspath(root) for root in roots if isinstance(root, str) and root]


def _git_root(folder: str) -> str:
    above = folder
    while not posixpath.exists(posixpath.join(above, ".git")):
        above, below = posixpath.dirname(above), above
        if above == below:
            return folder
    return above
