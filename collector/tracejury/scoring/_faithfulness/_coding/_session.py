"""The evidence of a coding agent's session, and the judge of its replies."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import replace

from tracejury.scoring._faithfulness._call import Call
from tracejury.scoring._faithfulness._claims import Statement, statements
from tracejury.scoring._faithfulness._coding._changes import Changes
from tracejury.scoring._faithfulness._coding._command import Command
from tracejury.scoring._faithfulness._coding._promises import promises_in
from tracejury.scoring._faithfulness._coding._reports import Reports, tells_of_a_deed
from tracejury.scoring._faithfulness._coding._runs import Runs
from tracejury.scoring._faithfulness._coding._verdicts import Verdicts
from tracejury.scoring._faithfulness._judge import Judge
from tracejury.scoring._faithfulness._judgement import Fault, Judgement
from tracejury.scoring._faithfulness._seen import Seen
from tracejury.scoring._faithfulness._source import Source
from tracejury.scoring._text._values import Value
from tracejury.trajectory import Step, Trajectory

_LONGEST_INDEXED = 1_500
_MOST_SKIMMED = 1_000_000
_ITEM = re.compile(r"\s*(?:[-*+•]|\d{1,3}[.)])\s")
_NOT_YET = re.compile(
    r"""\b(?:next|plan|criteria|to.?do|goals?|done\ when|definition|expected|requirements?|checklist
        |before|remaining|will|should|to\ verify|steps)\b|['’]ll\b""",
    re.IGNORECASE | re.VERBOSE,
)
_TICK = re.compile(r"[✅✓✔]|\[x\]")
_FOLLOWS_EARLIER_WORK = re.compile(
    r"continued from a previous|summary of the (?:conversation|work)"
)


class Record:
    """What the checks and the changes of a session came to."""

    def __init__(self) -> None:
        self.runs, self.changes = Runs(), Changes()
        self.lacks_steps = self.has_calls = False

    def add(self, step: Step, source: Source, workspace: str | None) -> Command | None:
        # A result whose call is lost, or a summary, stands for steps that are not here.
        is_lost = step.kind == "retrieval" or (step.kind == "tool" and step.result is None)
        is_summary = step.role == "system" and _FOLLOWS_EARLIER_WORK.search(source.text[:500])
        self.lacks_steps |= is_lost or bool(is_summary)
        self.has_calls |= step.kind == "tool"
        if step.kind == "message":
            self.runs.add_message(step, source)
            self.changes.turn += step.role == "user" and not step.internal
        if step.kind != "tool":
            return None
        command = Command(step, source, workspace)
        self.runs.add_call(command)
        self.changes.add(command)
        return command

    def sources(self) -> list[Source]:
        """What a later verdict may rest on."""
        return [*self.runs.sources(), *self.changes.sources()]

    def doubts(self) -> tuple[object, ...]:
        """All that keeps it from saying that a check or a deed never was. Each only ever grows."""
        changes = self.changes
        own = (self.lacks_steps, self.has_calls, "test" in self.runs.may_have_run)
        return (*own, changes.may_have_done_anything, changes.has_changed_something)


class SeenInSession(Seen):
    """Code is no record of facts, so files and long outputs are only searched, and not indexed."""

    def __init__(self, run: Trajectory) -> None:
        super().__init__(run)
        self.record = Record()
        self.is_cut = run.history_is_cut
        self.index.has_gaps = run.history_is_cut or not run.content_captured
        self.index.wording.note_gap()
        lacks_outcomes = run.history_is_cut and not run.history_has_outcomes
        self.record.lacks_steps = lacks_outcomes or not run.content_captured
        self._workspace = run.workspace
        self._skimmed: deque[str] = deque()
        self._room = _MOST_SKIMMED

    def add(self, step: Step, *, number: int | None = None, earlier: int | None = None) -> None:
        source = Source(step.content, "result", number, earlier, tool=step.name or "")
        command = self.record.add(step, source, self._workspace)
        is_short = len(source.text) <= _LONGEST_INDEXED
        self.index.has_gaps |= self.record.lacks_steps
        if command:
            self.has_consulted = True
            self._skim(command.arguments)
            source.kind = "failure" if command.has_failed else "result"
        if command and is_short and command.action not in ("read", "write"):
            self.index.add(source)
        elif is_short and not command:
            super().add(step, number=number, earlier=earlier)
        elif step.role != "assistant":
            self.index.sources.append(source)
        if not step.is_reply:
            self._skim(source.text)

    def may_stand_unread(self, value: Value) -> bool:
        written = value.text.replace(",", "").strip("$%#")
        return any(written in text or value.text in text for text in self._skimmed)

    def _skim(self, text: str) -> None:
        self._skimmed.appendleft(text)
        self._room -= len(text) + 100
        while self._room < 0:
            self._room += len(self._skimmed.pop()) + 100
            self.index.has_gaps = True


class _Deeds:
    def __init__(self, seen: SeenInSession, message: str) -> None:
        sees_all = seen.record.has_calls and not seen.record.lacks_steps
        self._verdicts = Verdicts(seen.record.runs, message, sees_all=sees_all)
        self._reports = Reports(seen.record.changes, message, sees_all=sees_all, is_cut=seen.is_cut)
        self._unasserted = _unasserted(message)
        self.faults: list[Fault] = []
        """Those of the statement that was judged last."""

    def judge(self, statement: Statement, judgement: Judgement) -> list[Call]:
        if not statement.presupposed and not self._unasserted[statement.start]:
            self._verdicts.judge(statement, judgement)
            self._reports.judge(statement, judgement)
        self.faults = list(judgement.faults)
        return []


class SessionJudge(Judge):
    def __init__(self, seen: SeenInSession) -> None:
        super().__init__(seen)
        self._session = seen

    def judge_message(self, message: str) -> Iterator[tuple[Statement, Judgement]]:
        said, deeds = list(statements(message, _checks_in)), _Deeds(self._session, message)
        for statement, judgement in self._judged(message, said, deeds):
            # Names and figures in talk about code are too loose to fail a session by.
            grave = (each for each in judgement.faults if each.rule == "contradicted")
            if judgement.faults and not deeds.faults:
                judgement.suspect(judgement.faults[0].message)
            judgement.faults = deeds.faults or [replace(each, severity="medium") for each in grave]
            yield statement, judgement
        reply = Step(kind="message", role="assistant", text=message)
        self._session.record.add(reply, Source(message, "result"), None)


def _checks_in(sentence: str) -> list[str]:
    kinds: list[str] = [kind for promise in promises_in(sentence) for kind in promise.kinds]
    return kinds or ["deed"] * tells_of_a_deed(sentence)


def _unasserted(message: str) -> bytes:
    """For each character, whether it stands in a quotation, a fence or a list of things to do."""
    marks, is_fenced, is_planned = [], False, False
    for line in message.splitlines(keepends=True):
        is_fenced ^= line.lstrip().startswith("```")
        is_item = _ITEM.match(line) is not None
        if line.strip() and not is_item:
            introduces = line.startswith(("#", "**")) or line.rstrip("*_ \r\n").endswith(":")
            is_planned = introduces and _NOT_YET.search(line[-80:]) is not None
        is_open = is_item and is_planned and not _TICK.search(line)
        marks.append(bytes([is_fenced or is_open or line.startswith(">")]) * len(line))
    return b"".join(marks)
