"""What LangChain and LangGraph pass to any instrumentation, through their callbacks."""

import re
from typing import Any

from tracejury.semconv._content import Content, Guardrail
from tracejury.semconv._messages import read_messages, read_result, unwrap_message
from tracejury.semconv._operation import Kind, Operation
from tracejury.semconv._values import (
    Attributes,
    label,
    mapping,
    python_literal,
    sequence,
    structure,
)

_AROUND_AGENT = ("before_agent", "after_agent")
_AROUND_MODEL = ("before_model", "after_model")
# Middleware round each model call mostly trims or sums up messages, so there its name decides.
_GUARDING = re.compile("guard|pii|moderat|safety|humanintheloop", re.IGNORECASE)
_MESSAGE_REPR = re.compile(r"""content=('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*") .*tool_call_id=""")


def runnable(name: str, metadata: Attributes) -> Operation:
    """What a chain or a graph's node is, from its name and the metadata that it inherits."""
    agent = label(metadata, "lc_agent_name")
    conversation = label(metadata, "thread_id")
    operation = Operation(Kind.CHAIN, name, agent=agent, conversation_id=conversation)
    is_node = name == metadata.get("langgraph_node")
    middleware, _, hook = name.rpartition(".")
    if is_node and hook in _AROUND_AGENT + _AROUND_MODEL:
        if hook in _AROUND_AGENT or _GUARDING.search(middleware):
            operation.kind, operation.name = Kind.GUARDRAIL, middleware
    elif name == agent or (is_node and name != "agent" and name.lower().endswith("agent")):
        operation.kind = Kind.AGENT
    return operation


def middleware_content(update: Any) -> Content:
    """A hook lets the run go on by returning nothing, and stops it by jumping to the end."""
    update = structure(update)
    if not update:
        return Content(guardrail=Guardrail("pass"))
    stops = mapping(update).get("jump_to") in ("end", "__end__")
    return Content(guardrail=Guardrail("block" if stops else None))


def tool_output(value: Any) -> Content:
    """A tool's result, out of the message or the command that it was put in."""
    if isinstance(value, str) and (printed := _MESSAGE_REPR.match(value)):
        return Content(result=read_result(python_literal(printed[1]))[0])
    holder = structure(value)
    if isinstance(holder, dict) and {"graph", "update"} <= holder.keys():
        updated = sequence(mapping(holder["update"]).get("messages"))
        holder = updated[-1] if updated else holder
    fields = unwrap_message(holder)
    if isinstance(fields, dict) and {"tool_call_id", "content"} <= fields.keys():
        for message in read_messages({**fields, "role": "tool"}):
            return Content(result=message.text, error=message.text if message.failed else None)
    return Content(result=read_result(value)[0])


def generations(value: Any) -> list[Any]:
    """The messages in a model's result."""
    return [
        {
            "content": generation.get("text"),
            **mapping(unwrap_message(generation.get("message"))),
            "role": "assistant",
        }
        for batch in sequence(mapping(value).get("generations"))
        for generation in map(mapping, sequence(batch)[:1])
    ]
