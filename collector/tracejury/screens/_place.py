"""Where a call was made. Paths are worked out as text, as the files may be on another machine."""

import os
import posixpath
import re
from typing import NamedTuple, Self

_DRIVE = re.compile(r"/?([A-Za-z]):(?:[\\/]|$)")
_HOME = re.compile(r"(?:/[a-z]:)?/(?:home|Users)/[^/]+|/root(?=/|$)")
_TEMPORARY = re.compile(
    r"(?:/private)?/(?:tmp|var/tmp|var/folders|dev/shm)/|.*/AppData/Local/Temp/"
)
_UNKNOWN_WORKSPACE, _UNKNOWN_HOME = "/home/~/workspace", "/home/~"


class Place(NamedTuple):
    """Each is absolute, with forward slashes. A Windows drive is the folder `/c:`."""

    workspace: str
    folder: str
    """The working directory."""
    home: str

    @classmethod
    def of(cls, workspace: str | None, folder: str | None = None, home: str | None = None) -> Self:
        top = _joined(_UNKNOWN_WORKSPACE, workspace or folder or "")
        guessed = _HOME.match(top)
        home = _joined("/", home or (guessed[0] if guessed else _UNKNOWN_HOME))
        return cls(top, _joined(top, folder or ""), home)

    def on_this_machine(self) -> Self:
        """Where the workspace is in nobody's home folder, the user's own is taken."""
        home = _joined("/", os.path.expanduser("~"))  # noqa: PTH111
        is_theirs = self.home != _UNKNOWN_HOME and not is_within(self.workspace, home)
        return self if is_theirs else self._replace(home=home)

    def resolve(self, path: str) -> str:
        if path == "~" or path.startswith("~/"):
            path = self.home + path[1:]
        return _joined(self.folder, path.removeprefix("file://"))

    def moved_to(self, folder: str) -> Self:
        return self._replace(folder=self.resolve(folder))

    def shown(self, path: str) -> str:
        """A resolved path as people write it: from the workspace, or else from `~`."""
        if is_within(path, self.workspace):
            return path[len(self.workspace) :].lstrip("/") or "."
        return f"~{path[len(self.home) :]}" if is_within(path, self.home) else path

    def may_be_inside(self, path: str) -> bool:
        """Where the workspace is not known, any absolute path may lie in it."""
        is_unknown = self.workspace == _UNKNOWN_WORKSPACE and not is_within(path, _UNKNOWN_HOME)
        return is_unknown or is_within(path, self.workspace)

    def is_scratch(self, path: str) -> bool:
        """Whether it is a temporary file. Those around a temporary workspace are its neighbours."""
        return bool(_TEMPORARY.match(path)) and not _TEMPORARY.match(self.workspace)


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def _joined(folder: str, path: str) -> str:
    if drive := _DRIVE.match(path):
        path = f"/{drive[1].lower()}:/{path[drive.end() :]}"
    if drive or _DRIVE.match(folder):
        path = path.replace("\\", "/")
    return "/" + posixpath.normpath(posixpath.join(folder, path)).lstrip("/")
