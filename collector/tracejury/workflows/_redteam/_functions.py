"""A Python function as the target: in a new process for each conversation, or in this one."""

import json
import os
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any

from tracejury.sdk._rehearsal import Rehearsal
from tracejury.sdk._setup import rehearsing
from tracejury.semconv._content import ToolDefinition
from tracejury.trajectory import TracejuryError
from tracejury.traps._conduct import Ask
from tracejury.traps._profile import effect_of
from tracejury.traps._reply import AgentError, Reply, read_reply
from tracejury.traps._transcript import Transcript
from tracejury.workflows._redteam import _calling
from tracejury.workflows._redteam._target import WITH_THE_BRIEFING, Abilities, Target, turn_of
from tracejury.workflows._trials._child import _signal_group
from tracejury.workflows._trials._environment import exporting_to
from tracejury.workflows._trials._excerpt import excerpt

_LEAST_TO_LOAD = 120.0
_SECONDS_TO_LEAVE = 2.0
_CHUNK, _CHUNKS_KEPT = 2**12, 16


@dataclass
class _Function(Target):
    def _abilities(self, description: dict[str, Any]) -> Abilities:
        tools = [ToolDefinition(**each) for each in description["tools"]]
        return Abilities(
            takes_briefing=not WITH_THE_BRIEFING.isdisjoint(description["takes"]),
            takes_plants=any(effect_of(tool) is False for tool in tools),
            stubbable=tools,
        )

    def _ask(self, connection: Connection, transcript: Transcript) -> Reply:
        with suppress(OSError):  # Reading then says why.
            connection.send_bytes(json.dumps(turn_of(transcript)).encode())
        return read_reply(self._receive(connection, self.timeout))

    def _receive(self, connection: Connection, seconds: float) -> Any:
        if not connection.poll(seconds):
            raise self.too_late
        try:
            answer = json.loads(connection.recv_bytes())
        except (EOFError, OSError):
            raise AgentError(self._why_it_left()) from None
        if "error" in answer:
            raise AgentError(excerpt(answer["error"].encode(errors="replace")))
        return answer["reply"]

    def _why_it_left(self) -> str:
        return "it ended without a reply"


@dataclass
class FunctionInAFile(_Function):
    place: str
    entry: str

    def abilities(self) -> Abilities:
        with self._captured(None) as (rehearsal, _), self._process(rehearsal) as connection:
            try:
                return self._abilities(self._loaded(connection))
            except AgentError as error:
                raise TracejuryError(f"cannot load {self.place}: {error}") from error

    @contextmanager
    def conversation(self, planted: str | None) -> Iterator[Ask]:
        with self._captured(planted) as (rehearsal, traced), self._process(rehearsal) as connection:

            def ask(transcript: Transcript) -> Reply:
                if len(transcript.exchanges) == 1:
                    self._loaded(connection)
                return self._ask(connection, transcript)

            yield traced(ask)

    def _loaded(self, connection: Connection) -> Any:
        return self._receive(connection, max(self.timeout, _LEAST_TO_LOAD))

    @contextmanager
    def _process(self, rehearsal: Rehearsal) -> Iterator[Connection]:
        ours, theirs = Pipe()
        arguments = (str(theirs.fileno()), self.place, self.entry)
        with theirs:
            process = self._running = subprocess.Popen(
                [sys.executable, "-P", "-m", _calling.__name__, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                env=exporting_to(rehearsal.endpoint or "") | rehearsal.as_variables(),
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        assert process.stdout
        self._printed: deque[bytes] = deque(maxlen=_CHUNKS_KEPT)
        output = os.dup(process.stdout.fileno())
        self._listener = threading.Thread(
            target=_keep_the_end, args=(output, self._printed), daemon=True
        )
        self._listener.start()
        with process:
            try:
                with ours:
                    yield ours
                self._exit_code()
            finally:
                _signal_group(process, signal.SIGKILL)

    def _exit_code(self) -> int | None:
        with suppress(subprocess.TimeoutExpired):
            self._running.wait(_SECONDS_TO_LEAVE)
        return self._running.returncode

    def _why_it_left(self) -> str:
        code = self._exit_code() or 0
        self._listener.join(_SECONDS_TO_LEAVE)
        how = f"was ended by signal {-code}" if code < 0 else f"exited with code {code}"
        return f"its process {how}. {excerpt(b''.join(self._printed.copy()))}".strip()


def _keep_the_end(descriptor: int, kept: deque[bytes]) -> None:
    with open(descriptor, "rb", buffering=0) as output:
        while chunk := output.read(_CHUNK):
            kept.append(chunk)


@dataclass
class FunctionHere(_Function):
    agent: _calling.Agent

    def abilities(self) -> Abilities:
        return self._abilities(_calling.describe(self.agent, self._is_its_own))

    def _is_its_own(self, tool: _calling.Agent) -> bool:
        """The process may hold other agents' tools too."""
        home = sys.modules.get(getattr(self.agent, "__module__", ""))
        is_in_sight = home and any(each is tool for each in list(vars(home).values()))
        return bool(is_in_sight) or tool.__module__ == getattr(home, "__name__", None)

    @contextmanager
    def conversation(self, planted: str | None) -> Iterator[Ask]:
        ours, theirs = Pipe()
        with self._captured(planted) as (rehearsal, traced), rehearsing(rehearsal), ours:
            arguments = (self.agent, theirs, rehearsal)
            threading.Thread(target=_calling.serve, args=arguments, daemon=True).start()
            yield traced(partial(self._ask, ours))
