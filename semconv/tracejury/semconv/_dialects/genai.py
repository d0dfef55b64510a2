"""The OpenTelemetry GenAI conventions, old and new, with the attributes that tracejury adds."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, get_args

from tracejury.semconv import _standard as standard
from tracejury.semconv import attributes as ours
from tracejury.semconv._content import (
    Content,
    Event,
    Guardrail,
    GuardrailVerdict,
    Handoff,
    Severity,
)
from tracejury.semconv._dialects.base import Dialect
from tracejury.semconv._dialects.genai_older import older_inputs, older_outputs
from tracejury.semconv._dialects.payloads import read_tool_definitions
from tracejury.semconv._messages import Message, read_arguments, read_messages
from tracejury.semconv._operation import Kind, Operation, Usage
from tracejury.semconv._usage import inclusive
from tracejury.semconv._values import Attributes, amount, count, label, sequence, text

_LONGEST_KEPT = 100_000
_NAME_KEYS = {
    Kind.MODEL: (standard.RESPONSE_MODEL, standard.REQUEST_MODEL),
    Kind.TOOL: (standard.TOOL_NAME,),
    Kind.AGENT: (standard.AGENT_NAME,),
    Kind.WORKFLOW: (standard.WORKFLOW_NAME,),
    Kind.RETRIEVAL: (standard.DATA_SOURCE_ID,),
    Kind.HANDOFF: (ours.HANDOFF_TARGET,),
    Kind.GUARDRAIL: (ours.GUARDRAIL_NAME,),
}


class GenAI(Dialect):
    """Producers that vary the conventions subclass this and override what differs."""

    capture_hint = (
        "set OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT to span_only, or for older "
        "instrumentations to true, and export logs as well as traces"
    )
    kinds: Mapping[str, Kind] = {
        standard.OPERATION_CHAT: Kind.MODEL,
        "generate_content": Kind.MODEL,
        "text_completion": Kind.MODEL,
        standard.OPERATION_EXECUTE_TOOL: Kind.TOOL,
        standard.OPERATION_INVOKE_AGENT: Kind.AGENT,
        standard.OPERATION_INVOKE_WORKFLOW: Kind.WORKFLOW,
        standard.OPERATION_RETRIEVAL: Kind.RETRIEVAL,
        ours.OPERATION_HANDOFF: Kind.HANDOFF,
        ours.OPERATION_RUN_GUARDRAIL: Kind.GUARDRAIL,
        ours.OPERATION_RECEIVE_MESSAGE: Kind.MESSAGE,
    }

    @property
    def traces_tools(self) -> bool:
        # The plain conventions are also written by hand, round untraced tools.
        return type(self) is not GenAI

    def matches(self, attributes: Attributes) -> bool:
        return (
            standard.OPERATION_NAME in attributes
            or standard.REQUEST_MODEL in attributes
            or standard.TOOL_NAME in attributes
        )

    def kind(self, attributes: Attributes) -> Kind | None:
        if name := label(attributes, standard.OPERATION_NAME):
            return self.kinds.get(name.lower())
        if standard.TOOL_NAME in attributes:
            return Kind.TOOL
        # Before operations had names, a span with a provider and a model was a call to it.
        model = label(attributes, standard.REQUEST_MODEL)
        called = model and provider_of(attributes) and "embed" not in model.lower()
        return Kind.MODEL if called else None

    def operation(self, attributes: Attributes, span_name: str) -> Operation | None:
        kind = self.kind(attributes)
        if kind is None:
            return None
        operation = Operation(
            kind,
            name=label(attributes, *_NAME_KEYS.get(kind, ())),
            agent=label(attributes, standard.AGENT_NAME),
            conversation_id=label(attributes, standard.CONVERSATION_ID, standard.SESSION_ID),
        )
        if kind is Kind.MODEL:
            operation.provider = provider_of(attributes)
            operation.usage = usage_of(attributes)
        elif kind is Kind.TOOL:
            operation.call_id = label(attributes, standard.TOOL_CALL_ID)
            declared = attributes.get(ours.TOOL_CHANGES_STATE)
            operation.changes_state = declared if isinstance(declared, bool) else None
        return operation

    def content(
        self, operation: Operation, attributes: Attributes, events: Sequence[Event]
    ) -> Content:
        match operation.kind:
            case Kind.TOOL:
                return self.tool_content(attributes, events)
            case Kind.RETRIEVAL:
                query = text(attributes.get(standard.RETRIEVAL_QUERY))
                return Content(
                    arguments=None if query is None else {"query": query},
                    result=text(attributes.get(standard.RETRIEVAL_DOCUMENTS)),
                )
            case Kind.HANDOFF:
                return Content(handoff=_handoff(attributes))
            case Kind.GUARDRAIL:
                return Content(guardrail=_guardrail(attributes))
        content = self.dialogue(attributes, events)
        if operation.kind in (Kind.AGENT, Kind.WORKFLOW):
            content.total_usage = usage_of(attributes)
        return content

    def tool_content(self, attributes: Attributes, events: Sequence[Event]) -> Content:
        arguments = attributes.get(standard.TOOL_ARGUMENTS)
        return Content(
            arguments=None if arguments is None else read_arguments(arguments),
            result=text(attributes.get(standard.TOOL_RESULT)),
        )

    def dialogue(self, attributes: Attributes, events: Sequence[Event]) -> Content:
        """The messages of a model call, an agent or a workflow."""
        given = attributes.get(standard.SYSTEM_INSTRUCTIONS)
        is_kept = isinstance(given, str) and len(given) <= _LONGEST_KEPT
        instructions = (_kept_instructions if is_kept else _instructions)(given)
        inputs = read_messages(attributes.get(standard.INPUT_MESSAGES))
        outputs = read_messages(attributes.get(standard.OUTPUT_MESSAGES), "assistant")
        return Content(
            inputs=[*instructions, *(inputs or older_inputs(attributes, events))],
            outputs=outputs or older_outputs(attributes, events),
            tools=read_tool_definitions(attributes.get(standard.TOOL_DEFINITIONS)),
        )


def _instructions(given: Any) -> list[Message]:
    return [] if given is None else read_messages({"parts": sequence(given)}, "system")


_kept_instructions = lru_cache(maxsize=32)(_instructions)
"""Every call of an agent repeats them."""


def provider_of(attributes: Attributes) -> str | None:
    return label(attributes, standard.PROVIDER_NAME, "gen_ai.system")


def usage_of(attributes: Attributes) -> Usage:
    usage = Usage(
        input_tokens=count(attributes, standard.INPUT_TOKENS, "gen_ai.usage.prompt_tokens"),
        output_tokens=count(attributes, standard.OUTPUT_TOKENS, "gen_ai.usage.completion_tokens"),
        cost_usd=amount(attributes, ours.USAGE_COST_USD),
        cache_read_tokens=count(
            attributes,
            standard.CACHE_READ_TOKENS,
            "gen_ai.usage.cache_read_input_tokens",
            "gen_ai.usage.details.cache_read_tokens",
        ),
        cache_write_tokens=count(
            attributes,
            standard.CACHE_WRITE_TOKENS,
            "gen_ai.usage.cache_write.input_tokens",
            "gen_ai.usage.cache_creation_input_tokens",
            "gen_ai.usage.cache_write_input_tokens",
            "gen_ai.usage.details.cache_write_tokens",
        ),
        reasoning_tokens=count(
            attributes,
            standard.REASONING_TOKENS,
            "gen_ai.usage.reasoning_tokens",
            "gen_ai.usage.details.reasoning_tokens",
        ),
    )
    total = count(attributes, "gen_ai.usage.total_tokens", "llm.usage.total_tokens")
    return inclusive(usage, total)


def _handoff(attributes: Attributes) -> Handoff:
    return Handoff(
        source=label(attributes, ours.HANDOFF_SOURCE),
        target=label(attributes, ours.HANDOFF_TARGET),
        reason=text(attributes.get(ours.HANDOFF_REASON)),
        context=text(attributes.get(ours.HANDOFF_CONTEXT)),
        next_action=text(attributes.get(ours.HANDOFF_NEXT_ACTION)),
    )


def _guardrail(attributes: Attributes) -> Guardrail:
    verdict = attributes.get(ours.GUARDRAIL_VERDICT)
    severity = attributes.get(ours.GUARDRAIL_SEVERITY)
    return Guardrail(
        verdict=verdict if verdict in get_args(GuardrailVerdict) else None,
        severity=severity if severity in get_args(Severity) else None,
        reason=text(attributes.get(ours.GUARDRAIL_REASON)),
    )
