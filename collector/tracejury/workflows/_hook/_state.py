"""Each session's state, in a file that one hook at a time may use."""

import fcntl
import hashlib
import json
import os
import posixpath
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from tracejury.workflows._hook._options import HookError
from tracejury.workflows._hook._places import state_folder

FORMAT_VERSION = 1
KEPT_DAYS = 30


def state_file(*identity: str) -> str:
    """Named by a hash, since a session's id is someone else's text."""
    name = hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:32]
    return posixpath.join(state_folder(), f"{name}.json")


@contextmanager
def held_state(path: str) -> Iterator[dict[str, Any]]:
    """Empty for a new session. It is saved when the block ends without an error."""
    folder = posixpath.dirname(path)
    try:
        os.makedirs(folder, 0o700, exist_ok=True)  # noqa: PTH103 (pathlib slows the hook)
        with open(posixpath.join(folder, "lock"), "a", opener=_private) as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (state := _read(path)):
                _prune(folder)
            yield state
            with open(f"{path}.new", "w", opener=_private) as file:
                file.write(json.dumps({"format_version": FORMAT_VERSION} | state))
            os.replace(file.name, path)  # noqa: PTH105
    except OSError as error:
        problem = f"{error.filename or folder}: {error.strerror}"
        raise HookError(f"the budget's state cannot be kept in {problem}") from None


def damaged(path: str) -> HookError:
    return HookError(f"{path} is damaged, or is another version's state; start a new session")


def _read(path: str) -> dict[str, Any]:
    try:
        with open(path, "rb") as file:  # noqa: PTH123
            state = json.load(file)
    except FileNotFoundError:
        return {}
    except ValueError:
        raise damaged(path) from None
    if not isinstance(state, dict) or state.get("format_version") != FORMAT_VERSION:
        raise damaged(path)
    return state


def _prune(folder: str) -> None:
    oldest = time.time() - KEPT_DAYS * 86_400
    for entry in list(os.scandir(folder)):
        if entry.name.endswith((".json", ".new")) and entry.stat().st_mtime < oldest:
            os.remove(entry)  # noqa: PTH107


def _private(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_NOFOLLOW, 0o600)
