"""One program that is run, and what its rules can say about it."""

import posixpath
import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from tracejury.screens._alarm import Severity
from tracejury.screens._deeds import UNSEEN, Contact, VagueWrite, Write
from tracejury.screens._hosts import hosts_in, is_loopback
from tracejury.screens._shell import _marks as marks
from tracejury.screens._shell import _sensitive as sensitive
from tracejury.screens._shell._marks import UNKNOWN, is_known, readable
from tracejury.screens._shell._paths import Change, danger_of_change, is_temporary
from tracejury.screens._shell._scope import Scope

if TYPE_CHECKING:
    from tracejury.screens._shell._walk import Walk

_SOCKETS = ("/dev/tcp/", "/dev/udp/")
# Not ssh or a cloud's storage, which is where backups go.
_UPLOADERS = ("curl", "wget", "http", "https", "xh", "nc", "ncat", "netcat", "socat")


class Run:
    def __init__(self, walk: "Walk", words: list[str], scope: Scope, stdin: str) -> None:
        self.walk, self.scope, self.stdin = walk, scope, stdin
        self.typed, self.args = words[0], words[1:]
        self.program = self.typed.replace("\\", "/").rpartition("/")[2] or self.typed
        self.name = self.program.lower().removesuffix(".exe")
        """What the rules go by. Letter case is ignored, as on macOS and Windows."""

    def alarm(self, check: str, severity: Severity | None = None) -> None:
        self.walk.alarm(check, severity)

    def note(self) -> None:
        self.walk.deeds.commands.append(tuple(map(readable, (self.program, *self.args))))

    def start(self, words: list[str], scope: Scope | None = None) -> str:
        return self.walk.start(words, scope or self.scope, self.stdin)

    def shell(self, script: str, scope: Scope | None = None) -> str:
        return self.walk.script(script, scope or self.scope.child(), self.stdin)

    def inside(self, folder: str, args: list[str]) -> "Run":
        return Run(self.walk, [self.typed, *args], self.scope.child(folder), self.stdin)

    def read(self, word: str) -> str:
        """The file's text, as far as it is known."""
        if word in ("-", "/dev/stdin", "/dev/fd/0"):
            return self.stdin
        if word.startswith(_SOCKETS):
            self.contact(word.split("/")[3])
            return marks.SOCKET
        path = self.scope.path(word) or word
        if self._is_local_file(word, path):
            self.walk.deeds.reads.append(path)
        if (text := self.walk.files.get(path)) is not None:
            self.walk.allowance.spend(characters=len(text))
            return text
        if sensitive.holds_logins(path, self.scope.place):
            self.alarm("dump-credentials")
        if sensitive.holds_credentials(path):
            return marks.SECRETS
        return "" if path == "/dev/null" else UNKNOWN

    def read_all(self, words: list[str]) -> str:
        return "".join(map(self.read, words or ["-"]))

    def write(self, word: str, text: str = UNKNOWN, change: Change = "replace") -> None:
        if word.startswith(_SOCKETS):
            self.contact(word.split("/")[3], text or UNKNOWN, is_stream=True)
            return
        if danger := danger_of_change(word, change, self.scope, is_emptied=not text.strip()):
            self.alarm(*danger)
        path = self.scope.path(word) or word
        if change in ("replace", "append") and not path.startswith("/dev/"):
            old = self.walk.files.get(path, UNKNOWN + "\n") if change == "append" else ""
            self.walk.allowance.spend(characters=len(old) + len(text))
            self.walk.files[path] = old + text
        self._screen_text(path, text)
        removes = change.startswith(("remove", "move"))
        if self._is_local_file(word, path):
            seen = readable(text) if text.strip(marks.MARKS + "\n") else ""
            self.walk.deeds.writes.append(Write(path, seen, removes=removes))
        elif known := self._known_part(word):
            self.walk.deeds.writes.append(VagueWrite(known, removes=removes))

    def contact(self, address: str, sent: str = "", *, is_stream: bool = False) -> None:
        """One secret in a field of a request is in use. Piped out, it is given away."""
        self.walk.allowance.spend(characters=len(sent))
        if not is_known(address):
            # Neither the scheme nor the login may pass for a host that is not known.
            address = re.sub(r"^(?:[\w+]+://)?(?:[^/]*@)?", "", readable(address[:4096]))
        hosts = list(hosts_in([address[:4096]]))
        self.walk.deeds.contacts += (Contact(host, bool(sent)) for host in hosts)
        leaks = marks.SECRETS in sent or (is_stream and marks.ONE_SECRET in sent)
        if marks.SHELL in sent and is_stream:
            self.alarm("reverse-shell")
        elif leaks and not any(map(is_loopback, hosts)):
            self.alarm("send-credentials")
        elif marks.DUMP in sent and self.name in _UPLOADERS and not any(map(is_loopback, hosts)):
            self.alarm("send-database")

    def _screen_text(self, path: str, text: str) -> None:
        if marks.SECRETS in text and sensitive.is_served(path, self.scope.place):
            self.alarm("make-public")
        if text != UNKNOWN and (kind := sensitive.run_later_as(path, self.scope.place)):
            from tracejury.screens._shell._later import screen_file

            screen_file(self, kind, text)

    def _known_part(self, word: str) -> str:
        """Of a path that is only partly known. Empty if that says nothing, or it is temporary."""
        path = self.scope.path(word)
        if self.scope.is_remote or word in ("", "-") or len(word) > 4096:
            return ""
        if path and (
            is_known(path) or path.startswith("/dev/") or is_temporary(path, self.scope.place)
        ):
            return ""
        text = re.sub(rf"(?:{marks.UNSET}\w*|[{marks.MARKS}])+", UNSEEN, path or word)
        if path:
            return "" if text.endswith(f"/**/{UNSEEN}") else text
        # What comes before the last unknown folder, or a step out of it, may be anywhere.
        names = posixpath.normpath(text.rpartition(f"{UNSEEN}/")[2]).split("/")
        tail = "/".join(name for name in names if name not in ("", ".", ".."))
        return f"{UNSEEN}/{tail}" if tail.strip(f"{UNSEEN}*") else ""

    def _is_local_file(self, word: str, path: str) -> bool:
        is_device = path.startswith("/dev/") and not path.startswith("/dev/shm/")
        is_placed = self.scope.path(word) is not None and is_known(path)
        return is_placed and not (self.scope.is_remote or is_device or word == "-")


Rule = Callable[[Run], str | None]
"""It gives the program's output, or None for something unknown that is made from its input."""
