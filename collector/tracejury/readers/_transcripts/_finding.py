"""Where the agents keep the transcripts of a workspace."""

import os
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from tracejury.readers._documents import parse_document
from tracejury.semconv._values import label, mapping

_LONGEST_FIRST_LINE = 2**20
_LONGEST_FOLDER_NAME = 200


def transcripts_of(workspace: Path, agent: str | None = None) -> dict[Path, int]:
    """Each with the time of its last change. `agent` narrows the search to its own."""
    finders = {"claude-code": _of_claude_code, "cursor": _of_cursor, "codex": _of_codex}
    spellings = {str(workspace), str(workspace.resolve())}
    found = {}
    for name, finder in finders.items():
        for path in finder(spellings) if agent in (None, name) else ():
            try:
                if (status := path.stat()).st_size:
                    found[path] = status.st_mtime_ns
            except OSError:
                continue  # The agent has just cleared it away.
    return found


def _of_claude_code(workspaces: set[str]) -> Iterator[Path]:
    projects = _home("CLAUDE_CONFIG_DIR", ".claude") / "projects"
    for workspace in workspaces:
        name = re.sub(r"[^A-Za-z0-9]", "-", workspace)
        # A long name is cut, and ends in a hash.
        name = name[:_LONGEST_FOLDER_NAME] + "*" * (len(name) > _LONGEST_FOLDER_NAME)
        yield from (it for it in projects.glob(f"{name}/*.jsonl") if not it.match("agent-*"))


def _of_cursor(workspaces: set[str]) -> Iterator[Path]:
    for workspace in workspaces:
        name = re.sub(r"[^A-Za-z0-9]+", "-", workspace).strip("-")
        folder = Path.home() / ".cursor" / "projects" / name / "agent-transcripts"
        yield from (*folder.glob("*.jsonl"), *folder.glob("*/*.jsonl"))


def _of_codex(workspaces: set[str]) -> Iterator[Path]:
    for path in (_home("CODEX_HOME", ".codex") / "sessions").rglob("rollout-*.jsonl"):
        try:
            if _folder_of_rollout(path) in workspaces:
                yield path
        except (OSError, LookupError):
            continue


@lru_cache(maxsize=65_536)
def _folder_of_rollout(path: Path) -> str | None:
    """Raises while its first line is half written, so that nothing is remembered."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        first = parse_document(file.readline(_LONGEST_FIRST_LINE), 1)
    if first.problem:
        raise LookupError(first.problem)
    return label(mapping(mapping(first.value).get("payload")), "cwd")


def _home(variable: str, usual: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / usual)
