"""What a run needs of a ledger and of a pool."""

from typing import TYPE_CHECKING, NamedTuple, Protocol, runtime_checkable

from tracejury.governance._errors import Failure
from tracejury.governance._events import Decision, Event, Request
from tracejury.semconv._operation import Kind

if TYPE_CHECKING:
    from opentelemetry.trace import SpanContext

RAW_STEP = Kind.CHAIN
"""The kind under which `Kernel.step` asks a pool. No traced call is asked about as one."""


@runtime_checkable
class Recorder(Protocol):
    def record(
        self,
        run: str,
        agent: str | None,
        span: "SpanContext | None",
        event: Event,
        decision: Decision,
    ) -> None:
        """Called in each run's order, before the decision takes effect. OSError halts the run."""


class Caller(NamedTuple):
    run: str
    agent: str | None = None
    conversation_id: str | None = None
    user_id: str | None = None
    tenant_id: str | None = None
    within: "Hold | None" = None
    """What the same pool gave the nearest agent call around this one."""


class Refusal(NamedTuple):
    failure: Failure
    reason: str


class Hold(Protocol):
    def end(self, tokens: int, usd: float | None, failed: bool) -> None:
        """Called once, with what the call spent. `usd` is None where its price is unknown."""

    def cancel(self) -> None:
        """Called in place of `end` if the call never started."""


@runtime_checkable
class SharedLimit(Protocol):
    @property
    def counts_dollars(self) -> bool: ...

    def admit(self, request: Request, caller: Caller) -> Hold | Refusal:
        """Atomically counts a call that its own run has admitted. A refusal halts that run.

        A request that comes `again` is counted already: only a halt of the whole pool refuses it.
        """
