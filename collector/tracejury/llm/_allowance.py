"""A cap on our own model calls, kept by one of the kernel's pools."""

import os
import threading
import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from tracejury.governance import Pool
from tracejury.governance._events import Request
from tracejury.governance._seams import Caller, Hold, Refusal
from tracejury.llm._faults import AttemptError
from tracejury.llm._usage import cost
from tracejury.semconv._operation import Kind, Usage

LIMITS = ("usd", "tokens", "calls")
_SHORTEST_REPLY = 1_000
_DAY = 86_400
# Apart from the allowance, which may go to another process.
_settled = threading.Condition()
_in_flight: Counter[Pool] = Counter()


class Allowance:
    def __init__(self, limits: Mapping[str, float], daily_in: Path | None = None) -> None:
        """With a folder, the limits are for any 24 hours, and the count outlasts the process."""
        self.limits = dict(limits)
        file = None
        if daily_in and os.name == "posix":
            daily_in.mkdir(exist_ok=True)
            # A pool's file keeps the limits that it was made with.
            file = daily_in / f"{self}.pool"
        self._pool = Pool(
            file,
            usd=limits.get("usd"),
            tokens=int(limits["tokens"]) if "tokens" in limits else None,
            model_calls=int(limits["calls"]) if "calls" in limits else None,
            window=_DAY if daily_in else None,
        )

    def __str__(self) -> str:
        return ",".join(f"{name}={limit:.12g}" for name, limit in sorted(self.limits.items()))

    def share_used(self) -> float:
        """Of the limit that is nearest to its end."""
        used = self._pool.status().used
        return max(
            used["model_calls" if name == "calls" else name] / limit if limit else 1
            for name, limit in self.limits.items()
        )

    def reserve(self, model: str, input_tokens: int, longest_reply: int) -> "Reservation":
        """Waits for our calls in flight, which give much back. Then it makes do with less."""
        reply = longest_reply
        with _settled:
            while True:
                tokens, usd = input_tokens + reply, cost(Usage(input_tokens, reply), model)
                request = Request(time.time(), Kind.MODEL, model, tokens, usd)
                hold = self._pool.admit(request, Caller("llm"))
                if not isinstance(hold, Refusal):
                    _in_flight[self._pool] += 1
                    is_binding = self.limits.keys() != {"calls"}
                    return Reservation(self._pool, hold, request, reply if is_binding else None)
                if _in_flight[self._pool]:
                    _settled.wait()
                elif reply > _SHORTEST_REPLY:
                    reply = max(reply // 2, _SHORTEST_REPLY)
                else:
                    message = f"--llm-budget refused the call: {hold.reason}"
                    raise AttemptError(message, cause="budget")


@dataclass(frozen=True, slots=True)
class Reservation:
    pool: Pool
    hold: Hold
    request: Request
    longest_reply: int | None
    """In tokens. None where their number is not limited."""

    def settle(self, usage: Usage | None) -> None:
        """None is a call that the provider turned away. One not counted costs all that it might."""
        with _settled:
            _in_flight.subtract([self.pool])
            if not _in_flight[self.pool]:
                del _in_flight[self.pool]
            _settled.notify_all()
            if usage is None:
                self.hold.cancel()
            elif usage.input_tokens is None:
                self.hold.end(self.request.tokens, self.request.usd, False)
            else:
                self.hold.end(
                    usage.input_tokens + (usage.output_tokens or 0), usage.cost_usd, False
                )
