"""Governing agents through the spans of their own instrumentation."""

from collections.abc import Sequence, Set
from dataclasses import replace
from time import monotonic
from typing import ClassVar

from opentelemetry.context import Context
from opentelemetry.sdk.trace import ReadableSpan, Span, SpanProcessor
from opentelemetry.trace import StatusCode, get_current_span

from tracejury.governance import _unwinding
from tracejury.governance._account import Governor
from tracejury.governance._admission import admit
from tracejury.governance._budget import Budget, check_budget
from tracejury.governance._call import Call
from tracejury.governance._context import (
    OWN_SCOPE,
    bind,
    bound_call,
    current_call,
    wrapped_tools,
    wrapper_call,
)
from tracejury.governance._costs import ModelUse, is_reported, tokens_in
from tracejury.governance._early import foreseen
from tracejury.governance._errors import Failure, Halted
from tracejury.governance._events import Stop
from tracejury.governance._layers import ruling_of
from tracejury.governance._progress import Result
from tracejury.governance._settlement import end, pause
from tracejury.semconv import _standard as standard
from tracejury.semconv._content import Content, Event
from tracejury.semconv._lookup import dialect_of, identify
from tracejury.semconv._operation import Kind, Operation, Usage
from tracejury.semconv._raised import JUMPS, PAUSES, raised_in
from tracejury.semconv._values import Attributes, count, label, text

_JUDGED = (Kind.TOOL, Kind.RETRIEVAL, Kind.GUARDRAIL)
_NOTHING: Attributes = {}


class GovernanceProcessor(SpanProcessor):
    """Gives each run `budget`, and raises `Halted` from the start of a span that breaks it."""

    _latest: ClassVar[Governor] = Governor(Budget())
    """What an adapter with no budget of its own enforces, where no span is recorded."""

    def __init__(self, budget: Budget | None = None) -> None:
        self._governor = Governor(Budget() if budget is None else check_budget(budget))
        if budget is not None:
            GovernanceProcessor._latest = self._governor

    def on_start(self, span: Span, parent_context: Context | None = None) -> None:
        if _source(span) == OWN_SCOPE and (call := wrapper_call(parent_context)):
            call.answer_to(self._governor)
            bind(span, call)
            return
        ids, early = span.get_span_context(), _NOTHING
        call = bound_call(ids)
        if call is not None and call.span_context is not ids:
            return
        attributes: Attributes = span.attributes or {}
        operation = identify(attributes, span.name)
        if operation is None:
            early = foreseen(span.name, _source(span), get_current_span(parent_context))
            if early:
                attributes = {**attributes, **early}
                operation = identify(attributes, span.name)
        call = call or _begin(span, operation, attributes, current_call(parent_context))
        if call is not None and _source(span) in _unwinding.NEED_HELP:
            _unwinding.note(span, call)
        if call is not None and call.span_context is ids:
            call.answer_to(self._governor)
            if call.kind is Kind.TOOL:
                _prepare_rules(call, span, attributes)
            _admit(call, span, early)

    def on_end(self, span: ReadableSpan) -> None:
        if _source(span) == OWN_SCOPE or span.context is None:
            return
        call = bound_call(span.context)
        if call is None or call.ended:
            return
        attributes, events = span.attributes or {}, _events(span)
        raised = raised_in(attributes, events)
        if raised in PAUSES:
            pause(call)
        if call.span_context != span.context:
            return
        if call.source in _unwinding.NEED_HELP:
            _unwinding.end_abandoned_spans(call)
        failed = span.status.status_code is StatusCode.ERROR
        result = Result(failed=failed)
        if raised in PAUSES or raised in JUMPS:
            end(call, None, _actual_use(span, failed) if call.kind is Kind.MODEL else None)
            return
        if call.kind in _JUDGED and (call.accounts or call.ticket.steps):
            content = _content(span.name, attributes, events)
            result.arguments, result.output = text(content.arguments), content.result
            result.guardrail = content.guardrail
            if failed or content.error:
                result.failed, result.output = True, result.output or span.status.description
            if call.leaves_rules and not (call.ticket.ruled or failed or _is_hooked(call)):
                _enforce_late(call, content)
        end(call, result, _actual_use(span, failed) if call.kind is Kind.MODEL else None)


def _source(span: ReadableSpan) -> str:
    scope = span.instrumentation_scope
    return "" if scope is None else scope.name


def _begin(
    span: Span, operation: Operation | None, attributes: Attributes, parent: Call | None
) -> Call | None:
    """The span's own call, or for mere scaffolding the call around it."""
    call = parent
    if operation := _governed(operation, parent):
        if operation.kind is Kind.MODEL and parent is not None and parent.announced:
            announced, parent.announced = parent.announced, None
            parent = parent if announced.ended else announced
        call = Call(parent, operation.kind, operation.name or span.name, _source(span))
        call.around, call.span_context = parent, span.get_span_context()
        call.conversation_id = call.conversation_id or operation.conversation_id
        call.user_id = label(attributes, standard.USER_ID) or call.user_id
        call.can_deny = False
        adapted = parent is not None and call.name in parent.adapted_tools
        call.leaves_rules = adapted or call.name in wrapped_tools
        if operation.kind is Kind.MODEL:
            call.expected = _expected_use(attributes, operation)
        elif operation.kind is Kind.AGENT and call.conversation_id is None:
            _resume_unnamed(call)
    if call is not None:
        bind(span, call)
    return call


def _resume_unnamed(agent: Call) -> None:
    """In a block that has paused, an agent that does not name its conversation ends the wait."""
    for account in agent.accounts:
        if account.paused_in is not None:
            account.resume(account.paused_in, begins_run=True)


def _prepare_rules(call: Call, span: Span, attributes: Attributes) -> None:
    ruling = [account for account in call.to_ask if account.budget.rules]
    if ruling:
        call.arguments = _content(span.name, attributes, ()).arguments
    if any(_surely_halts(account.budget, call) for account in ruling):
        call.leaves_rules = False  # A halt needs no closer view, which might never come.
    if any(account not in call.ticket.steps for account in ruling):
        call.ticket.ruled = False  # Whoever saw the call first did not know of these rules.


def _surely_halts(budget: Budget, call: Call) -> bool:
    # With conditions, an earlier rule might decide otherwise once the arguments are seen.
    decidable = call.arguments is not None or not any(rule.when for rule in budget.rules)
    ruling = ruling_of(budget, call.name, call.arguments) if decidable else None
    return ruling is not None and ruling.rule.action == "halt" and not ruling.rule.when


def _admit(call: Call, span: Span, early: Attributes) -> None:
    try:
        admit(call, span, own_span=False)
    except Halted as halt:
        # Its instrumentation will never describe or end it. Content is not ours to record.
        span.set_attributes({k: v for k, v in early.items() if k != standard.TOOL_ARGUMENTS})
        span.end()
        _unwinding.wake_agent(call, halt)
        raise
    if call.is_twin and call.around is not None and call.around.observed:
        span.set_attributes(call.around.observed)


def _governed(operation: Operation | None, parent: Call | None) -> Operation | None:
    if operation is None or operation.secondhand or operation.detached:
        return None
    if operation.kind is Kind.CHAIN:
        return None if parent else replace(operation, kind=Kind.WORKFLOW)
    return operation


def _events(span: ReadableSpan) -> list[Event]:
    return [Event(each.name, 0, dict(each.attributes or {})) for each in span.events]


def _content(name: str, attributes: Attributes, events: Sequence[Event]) -> Content:
    dialect = dialect_of(attributes)
    operation = dialect.operation(attributes, name) if dialect else None
    if dialect is None or operation is None:
        return Content()
    return dialect.content(operation, attributes, events)


def _is_hooked(call: Call) -> bool:
    """An adapter is on this very tool, so a call that never reached it did not run."""
    adapted = call.around.adapted_tools if call.around else ()
    return isinstance(adapted, Set) and call.name in adapted


def _enforce_late(call: Call, content: Content) -> None:
    """The closer view that was to apply the rules never came, so at least nothing follows."""
    for account in list(call.ticket.steps):
        ruling = ruling_of(account.budget, call.name, content.arguments)
        if ruling and ruling.rule.action != "allow":
            reason = f"tool {call.name!r} ran unchecked: {ruling.why}"
            account.tell(Stop(monotonic(), Failure.SAFETY, reason), call.agent, call.span_context)


def _expected_use(attributes: Attributes, operation: Operation) -> ModelUse:
    usage = Usage(
        tokens_in(attributes.get(standard.INPUT_MESSAGES)),
        count(attributes, standard.REQUEST_MAX_TOKENS),
    )
    return ModelUse(operation.name, operation.provider, usage)


def _actual_use(span: ReadableSpan, failed: bool) -> ModelUse | None:
    operation = identify(span.attributes or {}, span.name) or Operation(Kind.MODEL)
    usage = operation.usage or Usage()
    if failed and not is_reported(usage):
        return None
    return ModelUse(operation.name, operation.provider, usage)
