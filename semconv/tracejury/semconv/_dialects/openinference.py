"""OpenInference, and how it traces the OpenAI Agents SDK, LangChain and LangGraph."""

from collections.abc import Sequence

from tracejury.semconv import _standard as standard
from tracejury.semconv._content import Content, Event, Guardrail, Handoff
from tracejury.semconv._dialects import langchain
from tracejury.semconv._dialects.base import Dialect
from tracejury.semconv._dialects.openinference_messages import (
    is_hidden,
    model_inputs,
    model_outputs,
    recorded,
)
from tracejury.semconv._dialects.payloads import (
    answered_in,
    asked_in,
    read_tool_definitions,
    returned_by_agent,
)
from tracejury.semconv._messages import read_arguments
from tracejury.semconv._operation import Kind, Operation, Usage
from tracejury.semconv._usage import inclusive
from tracejury.semconv._values import (
    Attributes,
    amount,
    count,
    label,
    mapping,
    text,
    unflatten,
)

KIND = "openinference.span.kind"
INPUT = "input.value"
OUTPUT = "output.value"
_KINDS = {
    "LLM": Kind.MODEL,
    "TOOL": Kind.TOOL,
    "AGENT": Kind.AGENT,
    "CHAIN": Kind.CHAIN,
    "RETRIEVER": Kind.RETRIEVAL,
    "GUARDRAIL": Kind.GUARDRAIL,
}
_HANDOFF_PREFIX = "handoff to "


class OpenInference(Dialect):
    capture_hint = (
        "unset the OPENINFERENCE_HIDE_* variables and the hide options of TraceConfig; in the "
        "OpenAI Agents SDK, leave trace_include_sensitive_data on"
    )

    def matches(self, attributes: Attributes) -> bool:
        # A span in both conventions is read in the one that was not derived from the other.
        return KIND in attributes and not (
            standard.OPERATION_NAME in attributes
            and (standard.INPUT_MESSAGES in attributes or standard.TOOL_ARGUMENTS in attributes)
        )

    def operation(self, attributes: Attributes, span_name: str) -> Operation | None:
        kind = _KINDS.get((label(attributes, KIND) or "").upper())
        if kind is None:
            return None
        metadata = mapping(attributes.get("metadata"))
        operation = Operation(kind, span_name, agent=label(metadata, "lc_agent_name"))
        if kind is Kind.MODEL:
            operation.name = label(attributes, "llm.model_name")
            operation.provider = label(attributes, "llm.provider", "llm.system")
            operation.usage = _usage(attributes)
        elif tool := label(attributes, "tool.name"):
            # LangChain's spans are typed AGENT whenever their name holds that word.
            operation.kind, operation.name = Kind.TOOL, tool
            operation.call_id = label(attributes, "tool.id", "tool_call.id") or label(
                metadata, "lc_tool_call_id"
            )
        elif kind is Kind.TOOL and span_name.startswith(_HANDOFF_PREFIX):
            operation.kind, operation.name = Kind.HANDOFF, span_name.removeprefix(_HANDOFF_PREFIX)
        elif kind is Kind.TOOL:
            operation.name = span_name.removesuffix(".run")  # CrewAI's, until the tool is named.
        elif kind in (Kind.AGENT, Kind.CHAIN) and _is_langchains(metadata):
            operation = langchain.runnable(span_name, metadata)
        elif kind is Kind.AGENT:
            name = label(attributes, "agent.name", "graph.node.id")
            operation.name = name or span_name
            operation.kind = kind if name or INPUT in attributes else Kind.WORKFLOW
        operation.conversation_id = label(attributes, standard.SESSION_ID) or label(
            metadata, "thread_id"
        )
        return operation

    def content(
        self, operation: Operation, attributes: Attributes, events: Sequence[Event]
    ) -> Content:
        given, returned = recorded(attributes, INPUT), recorded(attributes, OUTPUT)
        match operation.kind:
            case Kind.MODEL:
                tools = [
                    each.get("tool.json_schema") for each in unflatten(attributes, "llm.tools")
                ]
                return Content(
                    model_inputs(attributes),
                    model_outputs(attributes),
                    tools=read_tool_definitions(tools),
                    hidden=is_hidden(attributes),
                )
            case Kind.TOOL:
                content = langchain.tool_output(returned)
                content.arguments = None if given is None else read_arguments(given)
                return content
            case Kind.RETRIEVAL:
                return Content(
                    arguments=None if given is None else {"query": text(given)},
                    result=_documents(attributes) or text(returned),
                )
            case Kind.HANDOFF:
                return Content(handoff=Handoff(text(given), operation.name))
            case Kind.GUARDRAIL if _is_langchains(mapping(attributes.get("metadata"))):
                return langchain.middleware_content(returned)
            case Kind.GUARDRAIL:
                return Content(guardrail=Guardrail())
        # A graph's node returns a change of state, and not an answer.
        answers = operation.kind is Kind.AGENT and not _is_langchains(
            mapping(attributes.get("metadata"))
        )
        outputs = returned_by_agent(returned) if answers else answered_in(returned)
        return Content(asked_in(given), outputs, total_usage=_usage(attributes))

    def survives_drops(self, attributes: Attributes) -> bool:
        usage = _usage(attributes)
        return bool(
            usage.input_tokens is not None
            and usage.output_tokens is not None
            and asked_in(attributes.get(INPUT))
            and model_outputs(attributes)
        )


def _is_langchains(metadata: Attributes) -> bool:
    return "langgraph_step" in metadata or "ls_integration" in metadata


def _documents(attributes: Attributes) -> str:
    documents = unflatten(attributes, "retrieval.documents")
    return "\n\n".join(filter(None, (text(recorded(d, "document.content")) for d in documents)))


def _usage(attributes: Attributes) -> Usage:
    usage = Usage(
        input_tokens=count(attributes, "llm.token_count.prompt"),
        output_tokens=count(attributes, "llm.token_count.completion"),
        cost_usd=amount(attributes, "llm.cost.total"),
        cache_read_tokens=count(attributes, "llm.token_count.prompt_details.cache_read"),
        cache_write_tokens=count(attributes, "llm.token_count.prompt_details.cache_write"),
        reasoning_tokens=count(attributes, "llm.token_count.completion_details.reasoning"),
    )
    return inclusive(usage, count(attributes, "llm.token_count.total"))
