"""What has changed in a git repository, and in those inside it."""

import os
import re
import subprocess
from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from tracejury.trajectory import TracejuryError

LARGEST_FILE = 10 * 2**20
_BINARY_WITHIN = 8000
"""As git tells it."""
# The agent can write the repository's settings, and these would run its programs.
_GIT = ("git", "--no-optional-locks", "-c", "core.fsmonitor=false")
_REFRESHED = ("-c", "diff.autoRefreshIndex=true")
"""Or a file that was only touched would be listed, with no patch."""
_DIFF = (
    *("diff", "--no-ext-diff", "--no-textconv", "--no-color", "--no-renames", "--relative"),
    *("--ignore-submodules", "--text", "--raw", "--patch", "-z"),
)
_FILTER = re.compile(r"filter\.(?!lfs\.).*\.(?:clean|process|required)", re.DOTALL)
_FILE_HEADER = re.compile(r"^(?=diff --git )", re.MULTILINE)
_SUBMODULE = "160000 "


class Change(NamedTuple):
    status: str
    """As git has it: A, D or M, and ? for a file that it does not track."""
    path: str
    text: str
    """Hunks, or an untracked file's content."""


class Repository:
    def __init__(self, folder: Path, on_gap: Callable[[str], None]) -> None:
        self._folder, self._on_gap = folder, on_gap
        self._git("rev-parse", "--is-inside-work-tree")

    def tree_of(self, commit: str) -> str | None:
        try:
            return self._git("rev-parse", "--verify", "--end-of-options", f"{commit}^{{tree}}")
        except TracejuryError:
            return None

    def changes(self, base: str | None) -> Iterator[Change]:
        """Since the tree `base`. With None, every file is new."""
        base = base or self._git("hash-object", "-t", "tree", "--stdin")
        # What is staged goes into the next commit, though the file may no longer show it.
        yield from dict.fromkeys([*self._tracked(base), *self._tracked("--cached", base)])
        for name in self._names("--others", "--exclude-standard"):
            yield from self._inside(name, None) if name.endswith("/") else [self._untracked(name)]
        for entry in self._names("--stage"):
            name = entry.partition("\t")[2]
            if entry.startswith(_SUBMODULE) and (self._folder / name / ".git").exists():
                listed = self._git("--literal-pathspecs", "ls-tree", base, "--", name).split()
                yield from self._inside(f"{name}/", listed[2] if listed else None)

    def _inside(self, name: str, commit: str | None) -> Iterator[Change]:
        try:
            inner = Repository(self._folder / name, self._on_gap)
            if (self._folder / name).is_symlink() or inner._git("rev-parse", "--show-prefix"):
                raise TracejuryError(f"{name} is not a repository of its own")
            base = commit and (inner.tree_of(commit) or inner.tree_of("HEAD"))
            yield from (it._replace(path=name + it.path) for it in inner.changes(base))
        except TracejuryError as error:
            self._on_gap(str(error))

    def _tracked(self, *since: str) -> Iterator[Change]:
        """Names come from a list of their own, since a patch quotes the odd ones."""
        settings = self._git("config", "-z", "--name-only", "--list").split("\0")
        unfiltered = [
            it for name in filter(_FILTER.fullmatch, settings) for it in ("-c", f"{name}=")
        ]
        listing, _, patch = self._git(*unfiltered, *_REFRESHED, *_DIFF, *since, "--").partition(
            "\0\0"
        )
        fields = listing.split("\0")
        entries = zip(fields[::2], fields[1::2], strict=False)
        # A file that became a link has two patches, and one that is not merged yet has none.
        merged = (entry for entry in entries if not entry[0].endswith("U"))
        parts = groupby(_FILE_HEADER.split(patch)[1:], lambda part: part.partition("\n")[0])
        for (modes, path), (_, own) in zip(merged, parts, strict=False):
            hunks = "".join("".join(part.partition("\n@@")[1:]) for part in own).lstrip()
            yield Change(modes[-1], path, self._screenable(path, hunks))

    def _untracked(self, name: str) -> Change:
        path, data = self._folder / name, b""
        try:
            if path.is_file() and not path.is_symlink():
                with path.open("rb") as file:
                    data = file.read(LARGEST_FILE + 1)
        except OSError as error:
            self._on_gap(f"{name} cannot be read: {error.strerror}")
        return Change("?", name, self._screenable(name, data.decode("utf-8-sig", errors="replace")))

    def _screenable(self, path: str, text: str) -> str:
        if "\0" in text[:_BINARY_WITHIN]:
            return ""
        if len(text) > LARGEST_FILE:
            self._on_gap(f"only the first {LARGEST_FILE // 2**20} MB of {path} were read")
        return text[:LARGEST_FILE]

    def _names(self, *options: str) -> list[str]:
        return self._git("ls-files", "-z", *options).split("\0")[:-1]

    def _git(self, *arguments: str) -> str:
        try:
            done = subprocess.run(
                [*_GIT, *arguments], cwd=self._folder, input=b"", capture_output=True
            )
        except OSError as error:
            raise TracejuryError(f"git cannot run in {self._folder}: {error.strerror}") from error
        if done.returncode:
            said = os.fsdecode(done.stderr).strip().partition("\n")[0].removeprefix("fatal: ")
            raise TracejuryError(f"{self._folder}: {said}")
        return os.fsdecode(done.stdout).removesuffix("\n")
