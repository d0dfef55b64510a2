"""Deciding whether a call may start: its rules, each run that it is in, and their pools."""

from contextlib import ExitStack
from dataclasses import replace
from time import monotonic
from typing import NoReturn

from opentelemetry.trace import Span

from tracejury.governance import _approval
from tracejury.governance._account import Account
from tracejury.governance._call import Call
from tracejury.governance._context import is_governed
from tracejury.governance._costs import filled_in
from tracejury.governance._decisions import mark, outline, raised
from tracejury.governance._events import Decision, Request, Stop
from tracejury.governance._identity import Identity
from tracejury.governance._layers import ruling_of
from tracejury.governance._progress import Result
from tracejury.governance._rules import Approver, Ruling
from tracejury.governance._seams import Caller, Refusal
from tracejury.governance._settlement import cancel, end
from tracejury.governance._threads import follow_threads
from tracejury.semconv._operation import Kind
from tracejury.semconv._transfers import read_transfer

_NEVER_REFUSED = (Kind.GUARDRAIL, Kind.MESSAGE)


def admit(call: Call, span: Span, *, own_span: bool = True) -> None:
    """Returns if the call may start. Otherwise marks the span, and raises Halted or Denied.

    The call's own span is also ended then, as nobody else will end one whose start raised.
    """
    accounts, call.to_ask = call.to_ask, ()
    if call.identity is None or call.identity.trace_id != span.get_span_context().trace_id:
        call.identity = Identity(span)
    if accounts:
        _begin(call, accounts, span)
        if call.kind not in _NEVER_REFUSED:
            _ask_each(call, accounts, span, own_span)


def _ask_each(call: Call, accounts: tuple[Account, ...], span: Span, own_span: bool) -> None:
    ticket = call.ticket
    if call.expected is not None:
        if call.is_twin:
            cancel(call, accounts)  # The inner span sees what is really to be sent.
        call.expected = ticket.expected = filled_in(call.expected, ticket.expected)
    applies_rules = call.kind is Kind.TOOL and not (ticket.ruled or call.leaves_rules)
    shown = None
    # Innermost first, so that a run is not charged for what a run inside it refuses.
    for account in accounts:
        if call.kind is Kind.WORKFLOW and account in call.opened:
            continue  # A block that was never entered could not catch its own halt.
        decision = _ask(call, account, applies_rules)
        if decision is not None and decision.outcome != "allow" and not decision.observed:
            _refuse(call, span, decision, own_span)
        if shown is None or (decision is not None and decision.observed):
            shown = decision
    ticket.ruled |= applies_rules
    if shown is not None and shown.outcome == "allow" and call.unwritten is not None:
        call.unwritten.update(outline(shown))
    elif shown is not None:
        mark(span, shown)


async def await_approvals(call: Call) -> None:
    """Asks now for what `admit` would have to ask for, without holding up the event loop."""
    if call.kind is not Kind.TOOL or call.ticket.ruled:
        return
    for account in call.to_ask:
        ruling = ruling_of(account.budget, call.name, call.arguments)
        if ruling and (approve := _approver(call, account, ruling)):
            with _waiting(call, account):
                answer = await _approval.ask_async(approve, call.name, call.arguments or {})
            call.ticket.approvals[id(ruling.rule)] = answer


def _begin(call: Call, accounts: tuple[Account, ...], span: Span) -> None:
    for account in call.opened:
        if account in accounts:
            follow_threads(is_governed)
            account.begin(span, call.agent)
    if call.conversation_id is not None:
        for account in accounts:
            account.resume(call.conversation_id, call.kind in (Kind.WORKFLOW, Kind.AGENT))
            may_be_paused = account.paused_calls and account not in call.ticket.steps
            if may_be_paused and (step := account.step_paused_in(call.name)):
                call.ticket.steps[account] = step


def _ask(call: Call, account: Account, applies_rules: bool) -> Decision | None:
    budget, ticket = account.budget, call.ticket
    if budget.observe and account.kernel._machine.halt:
        return None  # It would have ended by now, and has said so.
    request = Request(0.0, call.kind, call.name, depth=call.depth, again=account in ticket.steps)
    if call.expected is not None:
        request.tokens, request.usd = account.meter.estimate(call.expected)
    if applies_rules and budget.rules:
        _apply_rules(call, account, request)
    request.at = monotonic()
    decision = account.tell(request, call.agent, call.span_context)
    if not request.again:
        ticket.steps[account] = decision.step
    counted = decision.outcome == "allow" and not request.again
    if counted and budget.handoff_depth is not None and _is_transfer(call):
        transfer = Request(request.at, Kind.HANDOFF, call.name, again=True)
        decision = account.tell(transfer, call.agent, call.span_context)
    if budget.pools and decision.outcome == "allow":
        decision = _ask_pools(call, account, request) or decision
    return decision


def _is_transfer(call: Call) -> bool:
    return call.kind is Kind.TOOL and read_transfer(call.name, call.arguments or {}) is not None


def _apply_rules(call: Call, account: Account, request: Request) -> None:
    ruling = ruling_of(account.budget, call.name, call.arguments)
    if ruling is None:
        return
    call.ticket.rules[account] = rule = ruling.rule
    request.why = ruling.why
    if approve := _approver(call, account, ruling):
        with _waiting(call, account):
            answer = _approval.ask(approve, call.name, call.arguments or {})
        call.ticket.approvals[id(rule)] = answer
    if rule.action == "ask":
        approved = call.ticket.approvals.get(id(rule))
        answers = {True: "approved", False: "not approved", None: "nobody could be asked"}
        request.why += f" ({answers[approved]})"
        if approved:
            return
    if rule.action != "allow":
        request.refusal = "deny" if call.can_deny and rule.action != "halt" else "halt"


def _approver(call: Call, account: Account, ruling: Ruling) -> Approver | None:
    """Whom to ask. Nobody is asked twice, in vain, or about arguments that cannot be shown."""
    unasked = ruling.rule.action == "ask" and id(ruling.rule) not in call.ticket.approvals
    matters = not account.budget.observe and account.halt is None and call.arguments is not None
    return ruling.approve if unasked and matters and _has_room(call, account) else None


def _has_room(call: Call, account: Account) -> bool:
    request, limits = Request(monotonic(), call.kind, call.name), account.kernel._machine.limits
    counted = account in call.ticket.steps
    return not (limits.broken(request.at) or (not counted and limits.too_small(request)))


def _waiting(call: Call, asking: Account) -> ExitStack:
    stack = ExitStack()
    for account in {asking, *call.accounts}:
        stack.enter_context(account.waiting())
    return stack


def _ask_pools(call: Call, account: Account, request: Request) -> Decision | None:
    holds = call.ticket.holds
    for pool in account.budget.pools:
        # Though counted, it may since have waited for a person while the pool was halted.
        asked = replace(request, again=True) if pool in holds else request
        caller = Caller(
            account.kernel.id,
            call.agent,
            call.conversation_id,
            call.user_id,
            call.tenant_id,
            call.within.get(pool),
        )
        answer = pool.admit(asked, caller)
        if isinstance(answer, Refusal):
            reason = f"{call.kind} {call.name!r} was refused: {answer.reason}"
            stop = Stop(monotonic(), answer.failure, reason)
            return account.tell(stop, call.agent, call.span_context)
        if asked.again:
            continue
        holds[pool] = answer
        if call.kind is Kind.AGENT:
            call.within = {**call.within, pool: answer}
    return None


def _refuse(call: Call, span: Span, decision: Decision, own_span: bool) -> NoReturn:
    mark(span, decision)
    if decision.halted:
        cancel(call)
    end(call, Result(repr(call.arguments), denied=True))
    if own_span:
        span.end()
    raise raised(decision)
