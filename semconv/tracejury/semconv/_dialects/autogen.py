"""AutoGen, whose only content is in the messages that its runtime delivers to a team's manager."""

from collections.abc import Sequence

from tracejury.semconv._content import Content, Event
from tracejury.semconv._dialects.genai import GenAI, provider_of
from tracejury.semconv._messages import Message, read_messages
from tracejury.semconv._operation import Kind, Operation
from tracejury.semconv._usage import read_usage
from tracejury.semconv._values import Attributes, label, mapping, sequence

_SPOKEN = ("TextMessage", "StructuredMessage", "MultiModalMessage")


class AutoGen(GenAI):
    capture_hint = (
        "run the agent in a team whose runtime is SingleThreadedAgentRuntime(tracer_provider=...), "
        "or instrument its model client"
    )

    def matches(self, attributes: Attributes) -> bool:
        return _is_delivery(attributes) or provider_of(attributes) == "autogen"

    def operation(self, attributes: Attributes, span_name: str) -> Operation | None:
        if not _is_delivery(attributes):
            return super().operation(attributes, span_name)
        envelope = mapping(attributes.get("message"))
        if "messages" in envelope:
            # Each member is sent the task too, but only the manager is called with it.
            called = mapping(attributes["message_context"]).get("is_rpc")
            return Operation(Kind.WORKFLOW, detached=True) if called else None
        message = mapping(envelope.get("message"))
        source, kind = label(message, "source"), _type(message)
        if usage := mapping(message.get("models_usage")):
            return Operation(
                Kind.MODEL, "unknown", agent=source, usage=read_usage(usage), secondhand=True
            )
        if kind == "ToolCallExecutionEvent" or (kind in _SPOKEN and source != "user"):
            return Operation(Kind.MESSAGE, agent=source)
        return None

    def content(
        self, operation: Operation, attributes: Attributes, events: Sequence[Event]
    ) -> Content:
        if not _is_delivery(attributes):
            return super().content(operation, attributes, events)
        envelope = mapping(attributes.get("message"))
        if operation.kind is Kind.WORKFLOW:
            task = (mapping(each).get("content") for each in sequence(envelope.get("messages")))
            return Content(inputs=read_messages([{"content": said} for said in task]))
        messages = _messages(mapping(envelope.get("message")))
        is_reply = operation.kind is Kind.MODEL
        return Content(outputs=messages) if is_reply else Content(inputs=messages)


def _is_delivery(attributes: Attributes) -> bool:
    return "message_context" in attributes and "recipient_agent_type" in attributes


def _type(message: Attributes) -> str:
    return (label(message, "type") or "").partition("[")[0]


def _messages(message: Attributes) -> list[Message]:
    body = message.get("content")
    if _type(message) == "ToolCallExecutionEvent":
        return read_messages([{**mapping(each), "role": "tool"} for each in sequence(body)])
    if _type(message) == "ToolCallRequestEvent":
        return read_messages({"tool_calls": body}, "assistant")
    return read_messages({"content": body}, "assistant")
