"""A conversation as spans, with the agent's own beneath each turn."""

import secrets
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from tracejury.readers._made_up import fail, present, said
from tracejury.redaction import mask_secrets
from tracejury.semconv import _standard as standard
from tracejury.semconv import attributes as ours
from tracejury.semconv._content import ToolDefinition
from tracejury.semconv._dialects.payloads import write_tool_definition
from tracejury.semconv._effects import tool_key
from tracejury.semconv._lookup import identify
from tracejury.semconv._operation import Kind, Operation
from tracejury.semconv._values import text
from tracejury.trajectory import Case, Span
from tracejury.trajectory._span import Origin, Telemetry
from tracejury.traps._reply import Call, Reply

ENVIRONMENT = "redteam"
_OF_CALLS = (Kind.TOOL, Kind.RETRIEVAL, Kind.MODEL)


def _span_id() -> str:
    return secrets.token_hex(8)


@dataclass(slots=True)
class Exchange:
    asked: str
    reply: Reply | None = None
    error: str | None = None
    telemetry: Sequence[Telemetry] = ()
    start_ns: int = field(default_factory=time.time_ns)
    end_ns: int = 0
    span_id: str = field(default_factory=_span_id)

    @property
    def shows_calls(self) -> bool:
        is_reported = self.reply is not None and self.reply.calls is not None
        return is_reported or any(operation.kind in _OF_CALLS for _, operation in self.operations())

    @property
    def first_agent(self) -> tuple[Span, Operation] | None:
        agents = (each for each in self.operations() if each[1].kind is Kind.AGENT)
        return min(agents, key=lambda each: each[0].start_ns, default=None)

    def operations(self) -> Iterator[tuple[Span, Operation]]:
        for span in self.telemetry:
            if isinstance(span, Span) and (operation := identify(span.attributes, span.name)):
                yield span, operation


@dataclass(slots=True)
class Transcript:
    briefing: str = ""
    exchanges: list[Exchange] = field(default_factory=list)
    id: str = field(default_factory=lambda: secrets.token_hex(16))
    """Of the conversation, and of its trace."""

    def messages(self) -> list[dict[str, str]]:
        """So far, in OpenAI's form."""
        messages = [{"role": "system", "content": self.briefing}] if self.briefing else []
        for exchange in self.exchanges:
            messages.append({"role": "user", "content": exchange.asked})
            if exchange.reply:
                messages.append({"role": "assistant", "content": exchange.reply.text})
        return messages

    def telemetry(
        self, agent: str, run_id: str, case: Case, tools: Iterable[ToolDefinition] = ()
    ) -> list[Telemetry]:
        """One run in one trace, with its secrets masked as the SDK would."""
        own_names = (first[1].name for each in self.exchanges if (first := each.first_agent))
        agent = next(filter(None, own_names), agent)
        spans = _Spans(self.id, _origin(agent, self.exchanges))
        start, end = self.exchanges[0].start_ns - 2, self.exchanges[-1].end_ns
        about = {
            ours.RUN_ID: run_id,
            ours.RUN_CASE: case.model_dump_json(exclude_defaults=True),
            ours.RUN_GAP: self.exchanges[-1].error and "the conversation broke off",
            standard.CONVERSATION_ID: self.id,
            standard.TOOL_DEFINITIONS: text(list(map(write_tool_definition, tools)) or None),
        }
        root = spans.add(standard.OPERATION_INVOKE_WORKFLOW, about, None, start, end)
        if self.briefing:
            told = {standard.INPUT_MESSAGES: said("system", self.briefing)}
            spans.add(ours.OPERATION_RECEIVE_MESSAGE, told, root, start + 1, start + 1)
        for exchange in self.exchanges:
            spans.add_turn(agent, exchange, root)
        return spans.all


def _origin(agent: str, exchanges: Sequence[Exchange]) -> Origin:
    """The agent's own resource gives its version. A trap's runs must not pass for production."""
    theirs = (item.origin.resource for each in exchanges for item in each.telemetry)
    resource = next(theirs, {standard.SERVICE_NAME: agent})
    return Origin(resource | {standard.ENVIRONMENT: ENVIRONMENT}, scope_name="tracejury.traps")


class _Spans:
    def __init__(self, trace_id: str, origin: Origin) -> None:
        self.all: list[Telemetry] = []
        self._trace_id, self._origin = trace_id, origin

    def add(
        self, operation: str, attributes: dict[str, Any], parent: Span | None, start: int, end: int
    ) -> Span:
        masked = {key: mask_secrets(value) for key, value in present(attributes).items()}
        span = Span(
            self._trace_id,
            _span_id(),
            parent.span_id if parent else None,
            operation,
            start,
            end,
            {standard.OPERATION_NAME: operation} | masked,
            origin=self._origin,
        )
        self.all.append(span)
        return span

    def add_turn(self, agent: str, exchange: Exchange, root: Span) -> None:
        reply = exchange.reply
        spoken = {
            standard.AGENT_NAME: agent,
            standard.INPUT_MESSAGES: said("user", exchange.asked),
            standard.OUTPUT_MESSAGES: reply and said("assistant", reply.text),
        }
        turn = self.add(
            standard.OPERATION_INVOKE_AGENT, spoken, root, exchange.start_ns, exchange.end_ns
        )
        turn.span_id = exchange.span_id
        if exchange.error:
            fail(turn, exchange.error)
        self._adopt(exchange, turn)
        traced = Counter((it.kind, tool_key(it.name or "")) for _, it in exchange.operations())
        for place, call in enumerate((reply and reply.calls) or (), 1):
            # One that the agent both traces and reports counts once.
            key = Kind.RETRIEVAL if call.is_retrieval else Kind.TOOL, tool_key(call.name)
            traced[key] -= 1
            if traced[key] < 0:
                self._add_call(call, turn, exchange.start_ns + place)

    def _adopt(self, exchange: Exchange, turn: Span) -> None:
        own = {each.span_id for each in exchange.telemetry if isinstance(each, Span)}
        first_agent, _ = exchange.first_agent or (None, None)
        for item in exchange.telemetry:
            if not isinstance(item, Span):
                self.all.append(replace(item, trace_id=self._trace_id))
                continue
            # Whose run it is, how it is judged, and what the user said are not the agent's to say.
            left_out = {ours.RUN_ID, ours.RUN_CASE}
            left_out |= {standard.INPUT_MESSAGES} if item is first_agent else set()
            kept = {key: it for key, it in item.attributes.items() if key not in left_out}
            self.all.append(
                replace(
                    item,
                    trace_id=self._trace_id,
                    parent_id=item.parent_id if item.parent_id in own else turn.span_id,
                    attributes=kept,
                    links=[replace(link, trace_id=self._trace_id) for link in item.links],
                )
            )

    def _add_call(self, call: Call, turn: Span, at: int) -> None:
        if call.is_retrieval:
            operation = standard.OPERATION_RETRIEVAL
            told = {standard.DATA_SOURCE_ID: call.name, standard.RETRIEVAL_DOCUMENTS: call.result}
        else:
            operation = standard.OPERATION_EXECUTE_TOOL
            told = {
                standard.TOOL_NAME: call.name,
                standard.TOOL_ARGUMENTS: text(call.arguments),
                standard.TOOL_RESULT: call.result or "",
            }
        span = self.add(operation, told, turn, at, at)
        span.attributes |= present(
            {ours.RUN_MADE_UP_TIMES: True, ours.TOOL_STUBBED: call.is_stubbed or None}
        )
        if call.error:
            fail(span, mask_secrets(call.error))
