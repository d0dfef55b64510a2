"""A working tree's changes, as the calls that would have made them."""

from collections.abc import Iterator
from pathlib import Path

from tracejury.readers._transcripts._repository import Change, Repository
from tracejury.readers._transcripts._session import Session, digest
from tracejury.readers._transcripts._thread import Thread
from tracejury.screens._patches import write_of_hunks
from tracejury.trajectory import Span, TracejuryError


class WorkingTree:
    def __init__(self, workspace: Path, base: str | None = None) -> None:
        """Changes count from `base`, or else from the commit that is checked out now."""
        self.session = Session("git", "", str(workspace))
        self._thread = Thread(self.session)
        self._repository = Repository(workspace, lambda gap: self.session.lacks(_as_text(gap)))
        self._base = self._repository.tree_of(base or "HEAD")
        if base and not self._base:
            raise TracejuryError(f"{workspace}: git knows no commit {base!r}")

    def read(self) -> Iterator[Span]:
        """Each change that has not been given before."""
        changes = [Change(*map(_as_text, each)) for each in self._repository.changes(self._base)]
        session, thread = self.session, self._thread
        session.id = session.id or f"git-{digest(session.workspace, changes)[:12]}"
        deleted = {_lines(each) for each in changes if each.status == "D"}
        for change in changes:
            if thread.begin(change, change.path, None, has_id=True):
                # A file that was only moved brings nothing in.
                is_moved = change.status in "A?" and _lines(change) in deleted
                text = {} if is_moved or change.status == "D" else {_key(change): change.text}
                tool = {"D": "delete", "?": "write"}.get(change.status, "edit")
                thread.call(tool, {"path": change.path} | text)
        return thread.take()


def _key(change: Change) -> str:
    return "content" if change.status == "?" else "diff"


def _lines(change: Change) -> tuple[str, ...]:
    """Of a file that is new or deleted."""
    write = write_of_hunks("", change.text)
    return tuple(
        (change.text if change.status == "?" else write.text or write.replaced).splitlines()
    )


def _as_text(decoded: str) -> str:
    """Names and files that are not UTF-8 have been kept exact until now."""
    return decoded.encode(errors="replace").decode()
