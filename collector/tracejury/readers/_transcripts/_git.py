"""A working tree's changes, as the calls that would have made them."""

import os
import re
import subprocess
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from tracejury.readers._transcripts._kind import Row
from tracejury.readers._transcripts._session import Session, digest
from tracejury.readers._transcripts._thread import Thread
from tracejury.trajectory import Span, TracejuryError

LARGEST_FILE = 10 * 2**20
_BINARY_WITHIN = 8000
"""As git tells it."""
# The agent can write the repository's settings, and these would run its programs.
_GIT = ("git", "--no-optional-locks", "-c", "core.fsmonitor=false")
_DIFF = (
    *("diff", "--no-ext-diff", "--no-textconv", "--no-color", "--no-renames", "--relative"),
    *("--ignore-submodules", "--text"),
)
_FILE_HEADER = re.compile(r"^(?=diff --git )", re.MULTILINE)


class WorkingTree:
    def __init__(self, workspace: Path, base: str | None = None) -> None:
        """Changes count from `base`, or else from the commit that is checked out now."""
        self._workspace = workspace
        self._git("rev-parse", "--is-inside-work-tree")
        self._unfiltered = [
            part
            for name in self._git("config", "-z", "--name-only", "--list").split("\0")
            if re.fullmatch(r"filter\.(?!lfs\.).*\.(?:clean|process|required)", name, re.DOTALL)
            for part in ("-c", f"{name}=")
        ]
        self._base = self._tree_of(base)
        self.session = Session("git", "", str(workspace))
        self._thread = Thread(self.session)

    def read(self) -> Iterator[Span]:
        """Each change that has not been given before."""
        changes = [*self._tracked(), *self._untracked()]
        self.session.id = self.session.id or f"git-{digest(self._workspace, changes)[:12]}"
        for tool, arguments in changes:
            if self._thread.begin((tool, arguments), arguments["path"], None, has_id=True):
                self._thread.call(tool, arguments)
        return self._thread.take()

    def _tree_of(self, base: str | None) -> str:
        try:
            return self._git(
                "rev-parse", "--verify", "--end-of-options", f"{base or 'HEAD'}^{{tree}}"
            )
        except TracejuryError:
            if base:
                raise TracejuryError(f"{self._workspace}: git knows no commit {base!r}") from None
            return self._git("hash-object", "-t", "tree", "--stdin")  # Nothing is committed yet.

    def _tracked(self) -> Iterator[tuple[str, Row]]:
        """Names come from a list of their own, since a patch quotes the odd ones."""
        patch = self._git(*self._unfiltered, *_DIFF, "--raw", "--patch", "-z", self._base, "--")
        listing, _, patch = patch.partition("\0\0")
        fields = listing.split("\0")
        # A file that became a link has two patches.
        parts = groupby(_FILE_HEADER.split(patch)[1:], lambda part: part.partition("\n")[0])
        for modes, path, (_, own) in zip(fields[::2], fields[1::2], parts, strict=False):
            hunks = "".join("".join(part.partition("\n@@")[1:]) for part in own).lstrip()
            if modes.endswith("D"):
                yield "delete", {"path": path}
            else:
                yield "edit", {"path": path, "diff": self._screenable(path, hunks)}

    def _untracked(self) -> Iterator[tuple[str, Row]]:
        names = self._git("ls-files", "--others", "--exclude-standard", "-z")
        for name in filter(None, names.split("\0")):
            path, data = self._workspace / name, b""
            try:
                if path.is_file() and not path.is_symlink():
                    with path.open("rb") as file:
                        data = file.read(LARGEST_FILE + 1)
            except OSError as error:
                self.session.lacks(f"{name} cannot be read: {error.strerror}")
            content = self._screenable(name, data.decode("utf-8-sig", errors="replace"))
            yield "write", {"path": name, "content": content}

    def _screenable(self, path: str, text: str) -> str:
        if "\0" in text[:_BINARY_WITHIN]:
            return ""
        if len(text) > LARGEST_FILE:
            self.session.lacks(f"only the first {LARGEST_FILE // 2**20} MB of {path} were read")
        return text[:LARGEST_FILE]

    def _git(self, *arguments: str) -> str:
        try:
            done = subprocess.run(
                [*_GIT, *arguments], cwd=self._workspace, input=b"", capture_output=True
            )
        except OSError as error:
            raise TracejuryError(
                f"git cannot run in {self._workspace}: {error.strerror}"
            ) from error
        if done.returncode:
            said = os.fsdecode(done.stderr).strip().partition("\n")[0].removeprefix("fatal: ")
            raise TracejuryError(f"{self._workspace}: {said}")
        return done.stdout.decode(errors="replace").removesuffix("\n")
