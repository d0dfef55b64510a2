"""The Vercel AI SDK up to version 6. Later versions follow the GenAI conventions."""

from collections.abc import Sequence

from tracejury.semconv._content import Content, Event
from tracejury.semconv._dialects.base import Dialect
from tracejury.semconv._dialects.payloads import read_tool_definitions
from tracejury.semconv._messages import read_arguments, read_messages, read_result
from tracejury.semconv._operation import Kind, Operation, Usage
from tracejury.semconv._usage import inclusive
from tracejury.semconv._values import Attributes, count, first, label, mapping, structure

_OPERATION = "ai.operationId"
_FUNCTIONS = ("ai.generateText", "ai.streamText", "ai.generateObject", "ai.streamObject")
_KINDS = {
    "ai.toolCall": Kind.TOOL,
    **dict.fromkeys(_FUNCTIONS, Kind.AGENT),
    **{f"{name}.{call}": Kind.MODEL for name in _FUNCTIONS for call in ("doGenerate", "doStream")},
}
_CONVERSATION_KEYS = [
    f"ai.telemetry.metadata.{key}"
    for key in ("conversationId", "sessionId", "threadId", "session_id", "thread_id")
]


class Vercel(Dialect):
    capture_hint = "set recordInputs and recordOutputs to true in experimental_telemetry"

    def matches(self, attributes: Attributes) -> bool:
        return _OPERATION in attributes

    def operation(self, attributes: Attributes, span_name: str) -> Operation | None:
        kind = _KINDS.get(label(attributes, _OPERATION) or "")
        if kind is None:
            return None
        agent = label(attributes, "ai.telemetry.functionId")
        conversation = label(attributes, *_CONVERSATION_KEYS)
        operation = Operation(kind, agent, agent=agent, conversation_id=conversation)
        if kind is Kind.TOOL:
            operation.name = label(attributes, "ai.toolCall.name")
            operation.call_id = label(attributes, "ai.toolCall.id")
        elif kind is Kind.MODEL:
            operation.name = label(attributes, "ai.response.model", "ai.model.id")
            provider = label(attributes, "ai.model.provider")
            operation.provider = provider and provider.partition(".")[0]
            operation.usage = _usage(attributes)
        return operation

    def content(
        self, operation: Operation, attributes: Attributes, events: Sequence[Event]
    ) -> Content:
        if operation.kind is Kind.TOOL:
            arguments = first(attributes, "ai.toolCall.args", "ai.toolCall.input")
            result = structure(first(attributes, "ai.toolCall.result", "ai.toolCall.output"))
            said, failed = read_result(result)
            return Content(
                arguments=None if arguments is None else read_arguments(arguments),
                result=said,
                error=said if failed else None,
            )
        reply = {
            "content": first(attributes, "ai.response.text", "ai.response.object"),
            "tool_calls": attributes.get("ai.response.toolCalls"),
        }
        content = Content(outputs=read_messages(reply, "assistant"))
        if operation.kind is Kind.MODEL:
            content.inputs = read_messages(attributes.get("ai.prompt.messages"))
            content.tools = read_tool_definitions(attributes.get("ai.prompt.tools"))
        else:
            prompt = mapping(attributes.get("ai.prompt"))
            asked = first(prompt, "messages", "prompt")
            content.inputs = read_messages(asked if isinstance(asked, list) else {"content": asked})
            content.total_usage = _usage(attributes)
        return content


def _usage(attributes: Attributes) -> Usage:
    usage = Usage(
        input_tokens=count(attributes, "ai.usage.inputTokens", "ai.usage.promptTokens"),
        output_tokens=count(attributes, "ai.usage.outputTokens", "ai.usage.completionTokens"),
        cache_read_tokens=count(
            attributes, "ai.usage.inputTokenDetails.cacheReadTokens", "ai.usage.cachedInputTokens"
        ),
        cache_write_tokens=count(attributes, "ai.usage.inputTokenDetails.cacheWriteTokens"),
        reasoning_tokens=count(
            attributes, "ai.usage.outputTokenDetails.reasoningTokens", "ai.usage.reasoningTokens"
        ),
    )
    return inclusive(usage, count(attributes, "ai.usage.totalTokens"))
