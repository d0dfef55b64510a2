"""A budget that lasts for an agent's session, though each call starts a new process."""

import json
import os
import time
from typing import Any

from tracejury.governance._budget import Budget
from tracejury.governance._budget_file import read_budget
from tracejury.governance._progress import Result
from tracejury.workflows._hook._options import HookError
from tracejury.workflows._hook._payload import NARROW_EVENTS, Payload
from tracejury.workflows._hook._replies import Verdict, can_ask
from tracejury.workflows._hook._session import Session
from tracejury.workflows._hook._state import damaged, held_state, state_file

_BARRED = {
    **dict.fromkeys(("tokens", "usd", "model_calls", "prices"), "the hook sees no model calls"),
    "handoff_depth": "the hook sees no handoffs",
    "operator_key": "the hook has no reset",
    "ledger": "the hook writes no ledger",
    "pools": "the hook joins no pool",
}


def hook_budget(path: str) -> Budget:
    try:
        return read_budget(path, barred=_BARRED)
    except OSError as error:
        raise HookError(f"{path}: {error.strerror}") from None
    except ValueError as error:
        raise HookError(str(error)) from None


def spend(
    path: str, tool: str, arguments: dict[str, Any], payload: Payload, refused: bool
) -> Verdict:
    """Tells the session's kernel of a call that is to run, or has run."""
    budget = hook_budget(path)
    if not (session_id := payload.text("conversation_id", "session_id")):
        raise HookError("the input has no session_id to keep the budget under")
    file = state_file(payload.agent, session_id, os.path.realpath(path))
    with held_state(file) as state:
        if payload.event in NARROW_EVENTS and state.get("hears_every_call"):
            return Verdict()  # `preToolUse` has counted this call.
        try:
            session = Session(budget, time.time(), state)
        except (LookupError, TypeError, ValueError):
            raise damaged(file) from None
        if payload.moment == "after":
            verdict = session.hear(tool, arguments, result_of(payload, arguments))
        else:
            verdict = session.admit(tool, arguments, refused=refused, asks=can_ask(payload))
            state["hears_every_call"] = payload.event not in NARROW_EVENTS
        state.update(session.saved())
    return verdict


def result_of(payload: Payload, arguments: dict[str, Any]) -> Result:
    # Another subagent's call is no repeat, and nor is one that the user has asked for again.
    asker = (payload.text("agent_id"), payload.text("prompt_id", "turn_id", "generation_id"))
    keys = ("tool_response", "tool_output", "error", "error_message")
    output = next((it for key in keys if (it := payload.fields.get(key)) is not None), None)
    has_error = payload.agent == "gemini" and isinstance(output, dict) and output.get("error")
    return Result(
        repr((asker, arguments)),
        output if isinstance(output, str | None) else json.dumps(output),
        failed=payload.event.endswith("Failure") or bool(has_error),
    )
