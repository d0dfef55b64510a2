"""One agent's line of work in a session: rows in, spans out."""

from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import astuple
from itertools import count
from typing import Any

from tracejury.readers._made_up import TICK_NS, fail, present, said, usage_attributes
from tracejury.readers._transcripts._session import Session, describe, digest
from tracejury.semconv import _standard as standard
from tracejury.semconv import attributes as ours
from tracejury.semconv._messages import Role
from tracejury.semconv._operation import Usage
from tracejury.semconv._values import text
from tracejury.trajectory import Span

_MOST_WAITING = 200
"""Spans behind a call that has no result yet. Past it, the call is taken never to get one."""
_LONGEST_ERROR = 300


class Thread:
    """A span never changes once it is taken, so it waits while a later row may add to it."""

    def __init__(self, session: Session, subagent: str | None = None) -> None:
        self.session = session
        self.folder: str | None = None
        self.clock_ns = 0
        self.agent_span: Span | None = None
        self.is_subagent, self._subagent = bool(subagent), subagent
        self._waiting: deque[Span] = deque()
        self._calls: dict[str, Span] = {}
        self._reply: _Reply | None = None
        self._replied: set[str] = set()
        self._is_interrupted = False
        self._copies: Counter[str] = Counter()
        self._read_before: Counter[str] = Counter()
        self._row, self._source, self._numbers = "", "", count()
        self._at_ns: int | None = None

    def begin(self, row: object, source: str, at_ns: int | None, *, has_id: bool = False) -> bool:
        """False if the row was read before. Rows with no id count apart, however alike."""
        self._row = digest(row)
        if not has_id:
            if self._read_before[self._row] > 0:
                self._read_before[self._row] -= 1
                return False
            if at_ns is None:  # With no time to tell by, only the file's opening rows are old ones.
                self._read_before.clear()
            self._copies[self._row] += 1
            self._row = digest(self._subagent, self._row, self._copies[self._row])
        self._source, self._at_ns, self._numbers = source, at_ns, count()
        return self.session.is_new(self._row)

    def start_over(self) -> None:
        """Its file is about to be read from the top again."""
        self._read_before = self._copies.copy()

    def hear(self, role: Role, words: str) -> None:
        if not words.strip():
            return
        if self._subagent and self.agent_span is None:
            self._parent(briefing=words)
            return
        if role == "user":
            self._reply, self._is_interrupted = None, True
        elif role == "assistant":
            self._go_on()
        role = "system" if self._subagent and role == "user" else role
        self._add(
            ours.OPERATION_RECEIVE_MESSAGE, None, {standard.INPUT_MESSAGES: said(role, words)}
        )

    def reply(
        self, words: str, reply_id: str | None, model: str | None, usage: Usage | None = None
    ) -> None:
        """Rows with one id are one call of the model, and each repeats its usage so far."""
        if words:
            self._go_on()
        if not (self._reply and reply_id and self._reply.id == reply_id):
            span = self._add(standard.OPERATION_CHAT, model, {standard.REQUEST_MODEL: model})
            self._reply = _Reply(span, reply_id, is_counted=reply_id in self._replied)
            self._replied.update(filter(None, [reply_id]))
        self._reply.add(words, usage)
        self._extend(self._reply.span)

    def end_reply(self) -> None:
        self._reply = None

    def call(self, name: str, arguments: dict[str, Any], call_id: str | None = None) -> Span:
        """Without an id it can get no result."""
        self._go_on()
        attributes = {
            standard.TOOL_NAME: name,
            standard.TOOL_CALL_ID: call_id,
            standard.TOOL_ARGUMENTS: text(arguments),
            ours.TOOL_FOLDER: self.folder,
        }
        span = self._add(standard.OPERATION_EXECUTE_TOOL, name, attributes)
        if call_id:
            self._calls[call_id] = span
        return span

    def answer(self, call_id: str | None, result: str, *, failed: bool = False) -> None:
        if span := self._calls.pop(call_id or "", None):
            set_result(span, result, failed=failed)
            self._extend(span)
        else:  # The call is lost, but the agent still saw this.
            found = {standard.DATA_SOURCE_ID: "tool result", standard.RETRIEVAL_DOCUMENTS: result}
            self._add(standard.OPERATION_RETRIEVAL, None, found)

    def end_turn(self) -> None:
        self._calls.clear()
        self._reply = None

    def take(self) -> Iterator[Span]:
        while self._waiting:
            span = self._waiting[0]
            call_id = span.attributes.get(standard.TOOL_CALL_ID, "")
            is_asked = self._calls.get(call_id) is span
            is_speaking = self._reply is not None and self._reply.span is span
            if (is_asked or is_speaking) and len(self._waiting) <= _MOST_WAITING:
                return
            if is_asked:
                del self._calls[call_id]
            if is_speaking:
                self._reply = None
            yield self._waiting.popleft()

    def waiting(self) -> list[Span]:
        return list(self._waiting)

    def _go_on(self) -> None:
        """A call that has no result when the agent takes up the next request was cut short."""
        if self._is_interrupted:
            self._calls.clear()
        self._is_interrupted = False

    def _parent(self, briefing: str | None = None) -> Span:
        root = self.session.open(self._row, self._at_ns)
        if self._subagent and self.agent_span is None:
            given = {
                standard.AGENT_NAME: self._subagent,
                standard.INPUT_MESSAGES: said("user", briefing),
                ours.CODING_AGENT: self.session.agent,
            }
            self.agent_span = self._span(
                root, standard.OPERATION_INVOKE_AGENT, self._subagent, given
            )
        return self.agent_span or root

    def _add(self, operation: str, name: str | None, attributes: dict[str, Any]) -> Span:
        self._waiting.append(span := self._span(self._parent(), operation, name, attributes))
        return span

    def _span(
        self, parent: Span, operation: str, name: str | None, attributes: dict[str, Any]
    ) -> Span:
        span_id = digest(self._row, next(self._numbers))[:16]
        span = Span(parent.trace_id, span_id, parent.span_id, origin=parent.origin)
        describe(span, operation, name, attributes | {ours.CODING_SOURCE: self._source})
        # The order of the rows stands, whatever their clock or their links to each other say.
        step = TICK_NS if self._at_ns is None else 1
        span.start_ns = self.clock_ns = max(self._at_ns or 0, self.clock_ns + step)
        self._extend(span)
        return span

    def _extend(self, span: Span) -> None:
        for each in filter(None, (span, self.agent_span, self.session.root)):
            each.end_ns = max(each.end_ns, each.start_ns, span.start_ns, self._at_ns or 0)


def set_result(span: Span, result: str, *, failed: bool) -> None:
    span.attributes[standard.TOOL_RESULT] = result
    if failed:
        # Whole or not at all, as half a secret would not be masked.
        first_line = result.strip().partition("\n")[0]
        fail(span, first_line if len(first_line) <= _LONGEST_ERROR else None)


class _Reply:
    def __init__(self, span: Span, reply_id: str | None, *, is_counted: bool) -> None:
        self.span, self.id = span, reply_id
        self._is_counted = is_counted
        self._words: list[str] = []
        self._usage = Usage()

    def add(self, words: str, usage: Usage | None) -> None:
        if words.strip():
            self._words.append(words.strip())
            self.span.attributes[standard.OUTPUT_MESSAGES] = said(
                "assistant", "\n\n".join(self._words)
            )
        if usage:
            pairs = zip(astuple(self._usage), astuple(usage), strict=True)
            most = (max((n for n in pair if n is not None), default=None) for pair in pairs)
            self._usage = Usage(0, 0) if self._is_counted else Usage(*most)
            self.span.attributes |= present(usage_attributes(self._usage))
