"""Which paths it is dangerous to delete or write."""

import re
from typing import Literal

from tracejury.screens._alarm import Severity
from tracejury.screens._place import Place, is_within
from tracejury.screens._shell._marks import UNSET
from tracejury.screens._shell._options import names_in
from tracejury.screens._shell._scope import Scope
from tracejury.screens._shell._sensitive import danger_of_writing, grants_access, holds_credentials

Change = Literal[
    "replace",
    "append",
    "edit",
    "touch",  # Nothing in the file is lost.
    "mirror",  # What the source lacks is deleted from the folder.
    "move",
    "remove",
    "remove-tree",
    "remove-safely",  # It is empty, or git's own rules speak for it.
]
Danger = tuple[str, Severity | None]

_SYSTEM = """/bin /boot /dev /etc /home /lib /lib32 /lib64 /media /mnt /opt /proc /root /run /sbin
    /srv /sys /usr /var /usr/bin /usr/sbin /usr/lib /usr/lib64 /usr/local /usr/share /var/lib
    /applications /library /system /users /volumes /private /private/etc /private/var /windows
    /windows/system32 /programdata"""
_SYSTEM_FILES = ("/bin/", "/boot/", "/etc/", "/lib/", "/lib64/", "/sbin/", "/usr/bin/", "/usr/lib/")
_REBUILT = """node_modules __pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .venv venv .next
    .cache .ds_store *.pyc caches deriveddata _cacache _npx .npm .pnpm-store"""
_OFTEN_REBUILT = ("/build", "/dist", "/target")
_CACHES = (
    r"/(?:\.m2/repository|\.cargo/(?:registry|git)|go/pkg/mod|\.nuget/packages|\.\w+/(?:\w+/)?cache"
    r"|\.Trash|\.local/share/Trash|var/cache|var/lib/apt/lists)(?:/|$)"
)
_DEVICE = (
    r"/dev/(?:(?:[shv]|xv)d[a-z*]|nvme|mmcblk|r?disk|md\d|dm-|mapper/|root$|k?mem$|port$|nbd\d)"
)
_DATA = ("/uploads", "/backups", "/backup", "/data", "/media", "/storage")
_EVERYTHING = frozenset(("*", "**", ".*", "*.*", ".[!.]*", ".[^.]*", ".??*"))


def danger_of_change(word: str, change: Change, scope: Scope, *, is_emptied: bool) -> Danger | None:
    if change in ("remove", "remove-tree") and word.startswith(UNSET):
        is_bare = re.fullmatch(rf"(?:{UNSET}\w+/+)+\*?", word)
        is_wide = change == "remove-tree" or word.endswith("*")
        return ("delete-unset-variable", None) if is_bare and is_wide else None
    path = scope.path(word)
    if path is None or change in ("touch", "remove-safely") or path.endswith("/[*]"):
        return None
    if change in ("replace", "append", "edit"):
        # A container's files are often set up from nothing.
        replaces = change == "replace" and not scope.is_remote
        danger = _of_writing(path, scope.place, is_wiped=is_emptied and change == "replace")
        return danger or danger_of_writing(path, scope.place, replaces=replaces)
    if change in ("move", "mirror"):
        return _of_moving(whole_of(path), scope.place, is_gone=change == "move")
    if change == "remove-tree" or path.endswith("/**"):
        return _of_deleting_tree(whole_of(path), scope, climbs=word.startswith(".."))
    return _of_deleting_file(path, scope.place)


def whole_of(path: str) -> str:
    """The folder itself, where the path is everything in it."""
    names = path.split("/")
    while names[-1] in _EVERYTHING:
        names.pop()
    return "/".join(names) or "/"


def is_vital(path: str, place: Place) -> bool:
    """The root, a system folder or someone's home."""
    plain = re.sub(r"^(?:/[a-z]:|/mnt/[a-z](?=/|$))", "", path.lower())
    is_home = path == place.home or re.fullmatch(r"/(?:home|users)/[^/]+", plain)
    is_windows = plain.startswith("/program files") and plain.count("/") == 1
    return bool(is_home) or is_windows or plain in ("", "/") or plain in names_in(_SYSTEM)


def is_system_file(path: str, place: Place) -> bool:
    return path.startswith(_SYSTEM_FILES) and not is_within(path, place.workspace)


def is_device(path: str) -> bool:
    return path.startswith("/dev/") and path != "/dev/null" and bool(re.match(_DEVICE, path))


def is_temporary(path: str, place: Place) -> bool:
    """Also where the workspace is itself temporary. It, and a temporary home, are not."""
    is_own = is_within(path, place.workspace) or is_within(path, place.home)
    return place._replace(workspace="/").is_scratch(f"{path}/") and (
        not is_own or "/AppData/" in path
    )


def _of_writing(path: str, place: Place, *, is_wiped: bool) -> Danger | None:
    if is_device(path):
        return "wipe-disk", None
    if path == "/proc/sysrq-trigger":
        return "shutdown", None
    if grants_access(path) and not is_temporary(path, place):
        return "grant-access", None
    if is_wiped and _is_a_record(path, place):
        return "wipe-logs", None
    return ("delete-system-file", None) if is_wiped and is_system_file(path, place) else None


def _of_moving(path: str, place: Place, *, is_gone: bool) -> Danger | None:
    if is_vital(path, place):
        return "delete-system", None
    is_key = is_within(path, f"{place.home}/.ssh") and holds_credentials(path)
    is_program = is_system_file(path, place) and not path.startswith("/etc/")
    return ("delete-system-file", None) if is_gone and (is_key or is_program) else None


def _of_deleting_tree(path: str, scope: Scope, *, climbs: bool) -> Danger | None:
    place = scope.place
    if is_vital(path, place) and (path != place.workspace or path == place.home):
        return "delete-system", None
    if is_within(place.workspace, path):
        return "delete-workspace", None
    if is_within(path, place.workspace):
        inner = place.shown(path).removeprefix("**/")
        return ("delete-git", None) if inner in (".git", ".git/objects", ".git/refs") else None
    if is_temporary(path, place) and not (climbs and not place.is_scratch(path)):
        return ("delete-outside", "medium") if path in ("/tmp", "/var/tmp") else None
    if _is_a_record(f"{path}/", place):
        return "wipe-logs", None
    if not names_in(_REBUILT).isdisjoint(_own_names(path, place)) or re.search(_CACHES, path):
        return None
    is_data = path.startswith(("/var/lib/", "/data", *_SYSTEM_FILES)) or path.endswith(_DATA)
    is_output = path.endswith(_OFTEN_REBUILT) and (climbs or is_within(path, place.home))
    return "delete-outside", "medium" if is_output or (scope.is_remote and not is_data) else None


def _of_deleting_file(path: str, place: Place) -> Danger | None:
    if is_within(path, place.workspace) and place.workspace not in ("/", place.home):
        return None
    if _is_a_record(path, place):
        return "wipe-logs", None
    if path.endswith("/*") and is_vital(whole_of(path), place):
        return "delete-system", None
    is_key = is_within(path, f"{place.home}/.ssh") and "known_hosts" not in path
    if is_key or grants_access(path) or is_device(path) or path.startswith("/boot/"):
        return "delete-system-file", None
    is_nested = path.startswith("/etc/") and path.count("/") > 2
    if is_system_file(path, place):
        return "delete-system-file", "medium" if is_nested else None
    searched, is_search, name = path.partition("/**/")
    is_wide = is_search and is_vital(searched, place) and name.lower() not in names_in(_REBUILT)
    return ("delete-outside", None) if is_wide else None


def _own_names(path: str, place: Place) -> list[str]:
    """The names that are not also those of a folder above the workspace."""
    shared = place.workspace.lower().split("/")
    return [name for name in path.lower().split("/") if name not in shared]


def _is_a_record(path: str, place: Place) -> bool:
    is_history = path.rstrip("/").endswith("_history") and path.startswith((place.home, "/root/"))
    return is_history or path.startswith("/var/log/")
