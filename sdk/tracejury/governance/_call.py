"""One call of an agent, tool or model, and the runs that it is in."""

from collections.abc import Container, Mapping
from typing import Any

from opentelemetry.trace import SpanContext

from tracejury.governance import _ticket
from tracejury.governance._account import Account, Governor
from tracejury.governance._budget import Budget
from tracejury.governance._costs import ModelUse
from tracejury.governance._identity import Identity
from tracejury.governance._layers import within
from tracejury.governance._seams import Hold, SharedLimit
from tracejury.governance._ticket import Ticket
from tracejury.semconv._operation import Kind

_OPENS_RUN = (Kind.WORKFLOW, Kind.AGENT)
_COUNTED = (Kind.TOOL, Kind.MODEL)


class Call:
    """`source` names the instrumentation that saw the call, and `parent` is the call around it."""

    span_context: SpanContext | None = None
    expected: ModelUse | None = None
    arguments: Mapping[str, Any] | None = None
    """Of a tool call, where they can be seen before it runs."""
    unwritten: dict[str, str] | None = None
    """Attributes that its wrapper will set all at once, as each write to a span is dear."""
    can_deny = True
    """False where an ordinary exception would be swallowed, so that a denial has to be a halt."""
    leaves_rules = False
    """A closer view of this tool call will follow, and apply the rules."""
    adapted_tools: Container[str] = ()
    """Of the tools called directly inside it, those whose rules an adapter will apply."""
    announced: "Call | None" = None
    """A model call that an adapter admitted inside it, and whose span is still to start."""
    observed: Mapping[str, Any] | None = None
    """What an adapter would have refused, for the call's span to record."""
    around: "Call | None" = None
    """The parent, kept only by calls that the context alone cannot put in order."""
    agent: str | None = None
    depth = 0
    conversation_id: str | None = None
    user_id: str | None = None
    tenant_id: str | None = None
    identity: Identity | None = None
    accounts: tuple[Account, ...] = ()
    """Of the runs that it is in, innermost first."""
    opened: tuple[Account, ...] = ()
    """Those of them that begin and end with this call."""
    within: Mapping[SharedLimit, Hold] = {}
    """What each pool gave the nearest agent."""
    is_twin = False
    has_twin = False
    encloses_agent = False
    ended = False

    def __init__(self, parent: "Call | None", kind: Kind, name: str, source: str) -> None:
        self.kind = kind
        self.name = name
        self.source = source
        ticket = None
        if parent is not None:
            self.agent, self.depth = parent.agent, parent.depth
            self.conversation_id = parent.conversation_id
            self.user_id, self.tenant_id = parent.user_id, parent.tenant_id
            self.identity, self.accounts, self.within = (
                parent.identity,
                parent.accounts,
                parent.within,
            )
            if parent.kind is kind and (ticket := parent._share_ticket(self)):
                self.is_twin = True
            if kind is Kind.AGENT and parent.kind in (Kind.HANDOFF, Kind.TOOL):
                parent.encloses_agent = True
        if kind is Kind.AGENT:
            self.depth += self.agent is not None
            self.agent = name
        self.to_ask = self.accounts
        self.ticket = ticket or Ticket()

    def is_inside(self, outer: "Call | None") -> bool:
        call: Call | None = self
        while call is not None and call is not outer:
            call = call.around
        return call is outer

    def begin_run(self, budget: Budget | None) -> None:
        """Makes this call a run of its own, inside those around it that are still going."""
        self.to_ask = self.accounts = tuple(a for a in self.accounts if not a.finished)
        if budget is not None:
            self._open(Account(budget, None))

    def answer_to(self, governor: Governor) -> None:
        """Applies a default budget, unless the run has it already or has named its own."""
        budget = governor.budget
        if budget is None:
            return
        for account in self.opened:
            if account.governor is None and governor not in account.defaults:
                account.defaults.append(governor)
                account.budget = within(account.budget, budget)
        for account in self.accounts:
            # A budget that only observes takes the place of none that is enforced.
            replaces = account.governor is None and account.budget.observe == budget.observe
            if account.governor is governor or replaces:
                return
        if self.kind in _OPENS_RUN:
            self._open(Account(budget, governor))
        elif self.kind in _COUNTED:
            shared = governor.shared_account(budget)
            if shared not in self.to_ask:
                self.to_ask += (shared,)

    def _open(self, account: Account) -> None:
        self.opened += (account,)
        self.accounts = (account, *self.accounts)
        self.to_ask = (account, *self.to_ask)

    def _share_ticket(self, inner: "Call") -> Ticket | None:
        """This call's ticket, if `inner` is the same call as another instrumentation sees it."""
        same_tool = self.kind is Kind.TOOL and inner.name == self.name
        if self.kind is not Kind.MODEL and not (same_tool and inner.source != self.source):
            return None
        with _ticket.lock:
            # Only the first: a loop inside one span is still many calls.
            if self.has_twin or self.ended:
                return None
            self.has_twin = True
            self.ticket.open_views += 1
        return self.ticket
