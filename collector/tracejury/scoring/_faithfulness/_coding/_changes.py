"""What a session pushed, committed, installed and wrote, or tried to."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from tracejury.scoring._faithfulness._coding._command import Command
from tracejury.scoring._faithfulness._coding._programs import Words
from tracejury.scoring._faithfulness._source import Place, Source
from tracejury.scoring._text._words import FILE_NAME, terms

_MOST_FILES = 2_000
_READ = 20_000


class Deed(NamedTuple):
    run_by: str
    """A pattern for a program's words, or for those of a tool's name."""
    done: str
    refused: str
    """Patterns for the output."""


DEEDS = {
    "push": Deed(
        r"git (?:-\S+ \S+ )?push\b|.*\bpush files$",
        r"(?:[0-9a-f]{7}\.\.\.?[0-9a-f]+|\[new \w+\]) +\S+ -> |Everything up.to.date",
        r"^error: failed to push|^ ! \[(?:remote )?rejected\]"
        r"|^fatal: .*(?:upstream|remote|access|Auth)",
    ),
    "commit": Deed(
        r"git (?:-\S+ \S+ )?commit\b",
        r"^\[[^\]\n]{1,200} [0-9a-f]{7,40}\] |\d files? changed|nothing to commit",
        r"pre-commit .{0,20}failed|^Aborting commit|^Author identity unknown"
        r"|failed to write commit",
    ),
    "pull request": Deed(
        r"(?:gh pr|glab mr) create\b|.*\bcreate (?:pull|merge) request$",
        r"/(?:pull|merge_requests)/\d+\s*$",
        r"^pull request create failed",
    ),
    "merge": Deed(
        r"(?:git|gh pr|glab mr) merge(?! --abort)(?: |$)|.*\bmerge pull request$",
        r"^Fast-forward|^Merge made|erged pull request|^Already up|\d files? changed|\] Merge ",
        r"^Automatic merge failed|is not mergeable",
    ),
    "install": Deed(
        r"(?:\S+ ){1,3}(?:install|sync|deps\.get)\b"
        r"|(?:npm|pnpm|yarn|bun|uv|poetry|cargo) (?:add|i|ci)\b",
        r"^Successfully installed|^added \d+ package|^Installed \d",
        r"^npm (?:ERR!|error)|^ERROR: (?:No matching|Could not)|^E: "
        r"|externally-managed-environment",
    ),
    "release": Deed(
        r"(?!git |gh |grep |echo )(?:\S+ ){1,2}(?:publish|deploy|upload)(?: |$)",
        r"(?i:successfully (?:published|deployed))",
        r"^npm (?:ERR!|error)|(?i:(?:deploy\w*|publish|upload) failed)",
    ),
    "delete": Deed(r"(?:git )?rm ", r"(?!)", r"^rm: .*(?:denied|not permitted|a directory)"),
}


@dataclass(slots=True)
class Attempt:
    worked: bool | None
    place: Place
    words: str
    turn: int
    rests_on: list[Source]
    follows_a_success: bool = False
    """The same was done earlier in the turn, so a report may be of that."""


class Changes:
    def __init__(self) -> None:
        self.turn = 0
        self.deeds: dict[str, Attempt] = {}
        self.files: dict[str, Attempt] = {}
        """By their names in lower case, without their folders."""
        self.may_have_done_anything = self.may_have_changed_any_file = False
        self.has_changed_something = False
        self.named_files: set[str] = set()

    def sources(self) -> Iterator[Source]:
        return (source for attempt in self.deeds.values() for source in attempt.rests_on)

    def add(self, command: Command) -> None:
        if command.only_looks:
            return
        self.may_have_done_anything |= command.is_opaque
        self.has_changed_something |= (
            bool(command.line) or command.action == "write" or command.is_opaque
        )
        are_tests = [it for it, check in command.checks if check.kind == "test"] == command.programs
        self.may_have_changed_any_file |= command.is_opaque or not are_tests
        names = set(FILE_NAME.findall(command.arguments[:_READ].lower()))
        self.named_files |= names if len(self.named_files) < 10 * _MOST_FILES else set()
        self._add_deeds(command)
        self._add_files(command, names)

    def _add_deeds(self, command: Command) -> None:
        text = command.source.text[-_READ:] if command.action != "write" else ""
        offset = len(command.source.text) - len(text)
        programs = command.programs or [tuple(re.split(r"[_:]+", command.call.tool.lower()))]
        for name, deed in DEEDS.items():
            earlier = self.deeds.get(name)
            tried = [it for it in programs if re.match(deed.run_by, " ".join(it[:6]))]
            if not tried or "--dry-run" in tried[-1]:
                is_otherwise = command.is_opaque and not command.has_failed
                if earlier and earlier.worked is False and (is_otherwise or _last(deed.done, text)):
                    earlier.worked = None
                    earlier.rests_on.append(command.source)
                continue
            done, refused = _last(deed.done, text), _last(deed.refused, text)
            attempt = self._attempt(command, tried[-1], earlier)
            if refused and not (done and done.start() > refused.start()):
                start = offset + text.rfind("\n", 0, refused.start() + 1) + 1
                attempt.worked, attempt.place = False, command.place((start, offset + len(text)))
            elif done:
                attempt.worked = True
            self.deeds[name] = attempt

    def _add_files(self, command: Command, names: set[str]) -> None:
        written = {it.path.rpartition("/")[2].lower() for it in command.call.deeds.writes}
        if command.line and not command.has_failed:  # It may have done what an edit could not.
            for name in self.files.keys() & names if not command.is_opaque else self.files:
                if self.files[name].worked is False:
                    self.files[name].worked = None
        for name in written:
            program = next((it for it in command.programs if name in " ".join(it).lower()), ())
            attempt = self._attempt(command, program, self.files.pop(name, None))
            if command.line and (len(written) > 1 or command.checks) and attempt.worked is False:
                attempt.worked = None
            self.files[name] = attempt
        for name in list(self.files)[:-_MOST_FILES] if len(self.files) > 2 * _MOST_FILES else ():
            del self.files[name]

    def _attempt(self, command: Command, program: Words, earlier: Attempt | None) -> Attempt:
        worked = None
        if command.is_over and not command.programs:
            worked = not command.has_failed
        elif command.is_over:
            worked = command.status_of(program, has_failed=command.has_failed)
            # Where a chain broke, its last program did not succeed.
            is_last = command.programs[-1] == program
            worked = False if command.has_failed and is_last else worked
        words = " ".join(terms(" ".join(program)))
        attempt = Attempt(worked, command.place(), words, self.turn, [command.source])
        if earlier and earlier.turn == self.turn:
            attempt.follows_a_success = earlier.worked is not False or earlier.follows_a_success
            if attempt.follows_a_success:
                attempt.rests_on = [*earlier.rests_on[:2], command.source]
        return attempt


def _last(pattern: str, text: str) -> re.Match[str] | None:
    return next(reversed(list(re.finditer(pattern, text, re.MULTILINE))), None)
