"""One agent session's budget: the kernel's own parts, told of each call and each result."""

import hashlib
import re
from collections.abc import Hashable
from typing import Any

from tracejury.governance._budget import Budget
from tracejury.governance._events import Decision, Request
from tracejury.governance._machine import Machine
from tracejury.governance._progress import Progress, Result
from tracejury.governance._rules import Rule, ruling_on
from tracejury.governance._snapshot import restore, snapshot
from tracejury.screens._tools import command_of
from tracejury.semconv._effects import name_words
from tracejury.semconv._operation import Kind
from tracejury.workflows._hook._replies import Verdict

_WAITING_COMMAND = r"(?i)\b(?:sleep|wait|watch)\b"
_WAITING_TOOLS = frozenset({"await", "monitor", "output", "poll", "sleep", "stdin", "wait"})


class Session:
    def __init__(self, budget: Budget, at: float, saved: dict[str, Any] | None = None) -> None:
        self._budget, self._at = budget, at
        self._machine, self._progress = Machine(budget, "hook", at), Progress(budget, _digest)
        self._hears_results = False
        if saved:
            restore(saved["kernel"], self._machine, self._progress)
            self._hears_results = saved["hears_results"]
        if halt := self._machine.halt:
            halt.observed = budget.observe

    def saved(self) -> dict[str, Any]:
        kernel = snapshot(self._machine, self._progress)
        return {"kernel": kernel, "hears_results": self._hears_results}

    def admit(self, tool: str, arguments: dict[str, Any], *, refused: bool, asks: bool) -> Verdict:
        """`refused` says that the screens refuse it, and `asks` that a person can be asked."""
        if halt := self._machine.halt:
            return Verdict() if halt.observed else _verdict(halt)
        request = Request(self._at, Kind.TOOL, tool)
        ruling = ruling_on(self._budget.rules, tool, arguments)
        rule, request.why = (ruling.rule, ruling.why) if ruling else (None, "")
        action = rule.action if rule else "allow"
        if action == "ask" and not asks:
            action, request.why = "deny", f"{request.why} (nobody could be asked)"
        if action == "halt":
            request.refusal = "halt"
        elif action == "deny" or refused:
            request.refusal = "deny"
        decision = self._machine.apply(request)
        if decision.outcome == "deny":
            self._report(tool, Result(repr(arguments), denied=True), rule)
        elif not self._hears_results:
            # With no result to come, a repeat cannot be told from a rerun: both count as progress.
            self._report(tool, Result(), rule)
        # A halt that a call's own risk brings about is for the next call, as this one is admitted.
        halt = self._machine.halt
        if halt and (decision.outcome != "allow" or halt.observed):
            return _verdict(halt)
        if action == "deny":
            return _verdict(decision)
        if action == "ask" and not self._budget.observe:
            return Verdict("ask", f"tracejury asks before this call: {request.why}")
        return Verdict()

    def hear(self, tool: str, arguments: dict[str, Any], result: Result) -> Verdict:
        """A halt that this brings about refuses the next call."""
        was_halted = self._machine.halt is not None
        # The first call's risk was counted when it was admitted.
        ruling = ruling_on(self._budget.rules, tool, arguments) if self._hears_results else None
        self._hears_results = True
        self._report(tool, Result() if _waits(tool, arguments) else result, ruling and ruling.rule)
        halt = self._machine.halt
        return _verdict(halt) if halt and halt.observed and not was_halted else Verdict()

    def _report(self, tool: str, result: Result, rule: Rule | None) -> None:
        if feedback := self._progress.feedback(self._at, self._machine.step, tool, result, rule):
            self._machine.apply(feedback)


def _verdict(decision: Decision) -> Verdict:
    if decision.outcome == "deny":
        outcome, deed = "refuse", f"refused this call: {decision.reason}"
    else:
        outcome, deed = "halt", f"halted this session ({decision.failure}): {decision.reason}"
    if decision.observed:
        return Verdict("pass", f"tracejury's budget would have {deed}")
    return Verdict("halt" if outcome == "halt" else "refuse", f"tracejury's budget {deed}")


def _waits(tool: str, arguments: dict[str, Any]) -> bool:
    """An agent that waits between its looks at something is polling, and not stuck."""
    if not _WAITING_TOOLS.isdisjoint(name_words(tool)):
        return True
    return re.search(_WAITING_COMMAND, command_of(tool, arguments) or "") is not None


def _digest(value: Hashable) -> int:
    return int.from_bytes(hashlib.blake2b(ascii(value).encode(), digest_size=8).digest())
