"""A verdict, said in each agent's own protocol."""

import json
from typing import Any, Literal, NamedTuple

from tracejury.workflows._hook._payload import Payload

REFUSED = 2
"""The one exit code that blocks a call, in all four. Any other failure lets it run."""


class Verdict(NamedTuple):
    outcome: Literal["pass", "ask", "refuse", "halt"] = "pass"
    reason: str = ""
    """With `pass`, a note for the user."""


class Reply(NamedTuple):
    code: int = 0
    stdout: str = ""
    stderr: str = ""


def can_ask(payload: Payload) -> bool:
    """Elsewhere `ask` is not documented, or is documented to let the call run."""
    if payload.agent == "cursor":
        return payload.event in ("beforeShellExecution", "beforeMCPExecution")
    return payload.agent == "claude-code"


def failure(problem: str, payload: Payload) -> Verdict:
    """Blocking any other event would hide a result, or keep the agent from ever stopping."""
    if payload.moment == "before":
        return Verdict(
            "refuse", f"tracejury refused this call, as it could not check it: {problem}"
        )
    return Verdict("pass", f"tracejury: {problem}")


def reply(verdict: Verdict, payload: Payload) -> Reply:
    """No objection is never `allow`, which could skip the agent's own permission prompt."""
    outcome, reason = verdict.outcome, _inert(verdict.reason)
    if payload.agent == "cursor":
        return _to_cursor(outcome, reason)
    if outcome == "pass":
        return Reply(0, _line({"systemMessage": reason}) if reason else "")
    if outcome == "ask":
        return Reply(0, _line(_permission("ask", reason)))
    stop = {"continue": False, "stopReason": reason}
    if outcome == "halt" and payload.agent == "gemini":  # It reads JSON only after exit code 0.
        return Reply(0, _line({"decision": "deny", "reason": reason} | stop))
    if outcome == "halt" and payload.agent == "claude-code":
        return Reply(REFUSED, _line(_permission("deny", reason) | stop), f"{reason}\n")
    return Reply(REFUSED, "", f"{reason}\n")


def _to_cursor(outcome: str, reason: str) -> Reply:
    if outcome == "pass":  # Under `failClosed`, printing nothing is a failure.
        return Reply(0, _line({}), reason and f"{reason}\n")
    messages = {"user_message": reason, "agent_message": reason}
    if outcome == "ask":
        return Reply(0, _line({"permission": "ask"} | messages))
    return Reply(REFUSED, _line({"permission": "deny"} | messages), f"{reason}\n")


def _permission(decision: str, reason: str) -> dict[str, Any]:
    said = {"permissionDecision": decision, "permissionDecisionReason": reason}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse"} | said}


def _line(document: dict[str, Any]) -> str:
    return json.dumps(document) + "\n"


def _inert(text: str) -> str:
    if text.replace("\n", "").isprintable():
        return text
    from tracejury.writers._plain import printable

    return printable(text)
