"""A run as an example to fine-tune a model on."""

import json
from collections.abc import Iterator
from typing import Any

from tracejury.trajectory import Step, Trajectory


def as_messages(run: Trajectory) -> dict[str, Any]:
    """In the OpenAI chat format, after the earlier turns of its conversation."""
    steps = enumerate([*run.history, *run.steps])
    return {"messages": [message for at, step in steps for message in _messages(at, step)]}


def as_completion(run: Trajectory) -> dict[str, Any]:
    return {"prompt": run.goal or "", "completion": run.final_answer or ""}


def _messages(index: int, step: Step) -> Iterator[dict[str, Any]]:
    if step.kind == "message" and not step.internal:
        yield {"role": step.role, "content": step.content}
    elif step.kind == "retrieval" and step.result:  # No model asked for it.
        yield {"role": "system", "content": step.result}
    elif step.kind == "tool" or (step.kind == "handoff" and (step.arguments or step.result)):
        arguments = json.dumps(step.arguments, ensure_ascii=False, default=str)
        function = {"name": step.name, "arguments": arguments}
        call = {"id": f"call_{index}", "type": "function", "function": function}
        yield {"role": "assistant", "content": None, "tool_calls": [call]}
        yield {"role": "tool", "tool_call_id": call["id"], "content": step.content}
