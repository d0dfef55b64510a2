"""A command as the target. It is run once for each turn."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from tracejury.sdk._rehearsal import Rehearsal
from tracejury.semconv._values import structure
from tracejury.traps._conduct import Ask
from tracejury.traps._reply import AgentError, Reply, read_reply
from tracejury.traps._transcript import Transcript
from tracejury.workflows._redteam._target import Abilities, Target, turn_of
from tracejury.workflows._trials._child import run_child
from tracejury.workflows._trials._command import Command
from tracejury.workflows._trials._environment import exporting_to
from tracejury.workflows._trials._excerpt import excerpt


@dataclass
class CommandTarget(Target):
    command: Command

    def abilities(self) -> Abilities:
        self.command.here()
        return Abilities(True, None)

    @contextmanager
    def conversation(self, planted: str | None) -> Iterator[Ask]:
        with self._captured(planted) as (rehearsal, traced):
            yield traced(partial(self._ask, rehearsal))

    def _ask(self, rehearsal: Rehearsal, transcript: Transcript) -> Reply:
        ended = run_child(
            self.command.here(),
            f"{json.dumps(turn_of(transcript))}\n".encode(),
            timeout=self.timeout,
            environment=exporting_to(rehearsal.endpoint or "") | rehearsal.as_variables(),
        )
        if ended.cause == "timeout":
            raise self.too_late
        if ended.cause == "flood":
            raise AgentError("it printed without end")
        if ended.status:
            raise AgentError(f"it exited with code {ended.status}. {excerpt(ended.errors)}".strip())
        printed = ended.output.decode("utf-8-sig", "replace").strip()
        whole, last = map(structure, (printed, printed.rpartition("\n")[2]))
        # A program may log before it answers, and a last line of JSON may be a log's.
        if isinstance(last, dict) and last.keys() & {"text", "reply"}:
            return read_reply(last)
        return read_reply(whole if isinstance(whole, dict) else printed)
