"""A cap on our own model calls, kept by one of the kernel's pools."""

import os
import time
from collections.abc import Mapping
from pathlib import Path

from tracejury.governance import Pool
from tracejury.governance._events import Request
from tracejury.governance._seams import Caller, Hold, Refusal
from tracejury.llm._faults import AttemptError
from tracejury.llm._usage import cost
from tracejury.semconv._operation import Kind, Usage

LIMITS = ("usd", "tokens", "calls")
_USUAL_REPLY = 1_500
_DAY = 86_400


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

    def reserve(self, model: str, input_tokens: int) -> "Reservation":
        tokens = input_tokens + _USUAL_REPLY
        usd = cost(Usage(input_tokens, _USUAL_REPLY), model)
        hold = self._pool.admit(Request(time.time(), Kind.MODEL, model, tokens, usd), Caller("llm"))
        if isinstance(hold, Refusal):
            raise AttemptError(f"--llm-budget refused the call: {hold.reason}", cause="budget")
        return Reservation(hold, tokens, usd)


class Reservation:
    def __init__(self, hold: Hold, tokens: int, usd: float | None) -> None:
        self._hold, self._tokens, self._usd = hold, tokens, usd

    def settle(self, usage: Usage | None) -> None:
        """None is a call that the provider turned away. One that it did not count costs the
        estimate."""
        if usage is None:
            self._hold.cancel()
        elif usage.input_tokens is None:
            self._hold.end(self._tokens, self._usd, False)
        else:
            self._hold.end(usage.input_tokens + (usage.output_tokens or 0), usage.cost_usd, False)
