"""What agents, tools, retrievals, handoffs and guardrails put on their spans."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, get_args

from opentelemetry.trace import SpanKind

from tracejury.governance._errors import Denied
from tracejury.governance._progress import Result
from tracejury.sdk._messages import messages_json
from tracejury.sdk._rehearsal import effect_of_call, stage, stand_in
from tracejury.sdk._replies import without_envelope
from tracejury.sdk._serialise import CUT, SIZE_LIMIT, to_json, to_text
from tracejury.sdk._state import state
from tracejury.sdk._step import Step, contained
from tracejury.semconv import _standard as standard
from tracejury.semconv import attributes as ours
from tracejury.semconv._content import Guardrail, GuardrailVerdict, Severity
from tracejury.semconv._messages import read_arguments
from tracejury.semconv._operation import Kind

_CUT_REACH = 1000
_VERDICTS = get_args(GuardrailVerdict)


class AgentStep(Step):
    _kind = Kind.AGENT
    _operation = standard.OPERATION_INVOKE_AGENT
    _name_key = standard.AGENT_NAME
    _speaks = True

    def __init__(self, name: str, given: object) -> None:
        super().__init__(name)
        self._given = given

    def record(self, output: object) -> None:
        """Records the agent's answer."""
        contained(self._returned, output)

    def _capture_input(self) -> None:
        if self._given is not None:
            self.span.set_attribute(standard.INPUT_MESSAGES, messages_json(self._given, "user"))

    def _returned(self, value: Any) -> None:
        if self._capturing and value is not None:
            answer = messages_json(without_envelope(value), "assistant")
            self.span.set_attribute(standard.OUTPUT_MESSAGES, answer)

    def _yielded(self, chunk: object) -> None:
        if self._capturing:
            super()._yielded(without_envelope(chunk))


class _Exchange(Step):
    """A step whose input and output the kernel compares with those of earlier ones."""

    _input: str | None = None
    _output: str | None = None
    _changes_state: bool | None = None

    def _is_watched(self) -> bool:
        return self._capturing or bool(self._call.to_ask or self._call.ticket.steps)

    def _only_reads(self) -> bool:
        return True

    def _handed_back(self, result: Any) -> Any:
        rehearsal = stage.rehearsal
        return rehearsal.with_plant(result) if rehearsal and self._only_reads() else result

    def _admit(self) -> None:
        if self._input is None and self._is_watched():
            contained(self._capture_input)
        super()._admit()

    def _result(self, error: BaseException | None) -> Result:
        failed = isinstance(error, Exception)
        output = to_text(error) if failed else self._output
        if output and len(output) > SIZE_LIMIT // 4 and CUT in output[-_CUT_REACH:]:
            output = None  # What lay past the cut may have changed.
        return Result(self._input, output, failed, False, self._changes_state)


class ToolStep(_Exchange):
    _kind = Kind.TOOL
    _operation = standard.OPERATION_EXECUTE_TOOL
    _name_key = standard.TOOL_NAME
    _unwritten: dict[str, str]

    def __init__(
        self, name: str, arguments: object, changes_state: bool | None, call_id: str | None
    ) -> None:
        super().__init__(name)
        self._arguments = {} if arguments is None else arguments
        self._changes_state = changes_state
        if changes_state is not None:
            self._attributes[ours.TOOL_CHANGES_STATE] = changes_state
        if call_id is not None:
            self._attributes[standard.TOOL_CALL_ID] = call_id

    def record(self, result: object) -> None:
        """Records what the tool returned."""
        contained(self._returned, result)

    def _prepare(self) -> None:
        given = self._arguments
        given = given if isinstance(given, dict) else read_arguments(to_text(given))
        self._call.arguments = {**self._defaults, **given} if self._defaults else given
        self._call.unwritten = self._unwritten = {}
        if state.capture_content:
            self._attributes[standard.TOOL_ARGUMENTS] = self._input = to_text(self._arguments)

    def _capture_input(self) -> None:
        self._input = self._input or to_text(self._arguments)

    def _effect(self) -> bool | None:
        return effect_of_call(self._name, self._call.arguments or {}, self._changes_state)

    def _only_reads(self) -> bool:
        return not self._effect()

    def _body(self, function: Callable[..., Any]) -> Callable[..., Any]:
        rehearsal = stage.rehearsal
        if not (rehearsal and rehearsal.stubs_out(self._name, self._effect())):
            return function
        self.span.set_attribute(ours.TOOL_STUBBED, True)
        as_text = getattr(function, "__annotations__", {}).get("return") in (str, "str")
        given = self._call.arguments or {}
        return stand_in(function, rehearsal.result_of(self._name, given, as_text=as_text))

    def _check_block(self) -> None:
        if (rehearsal := stage.rehearsal) and rehearsal.stubs_out(self._name, self._effect()):
            raise Denied(f"{self._name} may not run in a red-team test, and a block has no stub")

    def _finishing(self, error: BaseException | None) -> None:
        super()._finishing(error)
        if self._unwritten:
            self.span.set_attributes(self._unwritten)

    def _returned(self, value: Any) -> None:
        if self._is_watched():
            self._output = to_text(value)
            if self._capturing:
                self._unwritten[standard.TOOL_RESULT] = self._output


class RetrievalStep(_Exchange):
    _kind = Kind.RETRIEVAL
    _operation = standard.OPERATION_RETRIEVAL
    _name_key = standard.DATA_SOURCE_ID
    _span_kind = SpanKind.CLIENT

    def __init__(self, name: str, query: object) -> None:
        super().__init__(name)
        self._query = query

    def record(self, documents: object) -> None:
        """Records what was found."""
        contained(self._returned, documents)

    def _capture_input(self) -> None:
        if self._query is not None:
            self._input = to_text(self._query)
            if self._capturing:
                self.span.set_attribute(standard.RETRIEVAL_QUERY, self._input)

    def _returned(self, value: Any) -> None:
        if self._is_watched():
            self._output = to_json([value] if isinstance(value, str) else value)
            if self._capturing:
                self.span.set_attribute(standard.RETRIEVAL_DOCUMENTS, self._output)


class HandoffStep(Step):
    _kind = Kind.HANDOFF
    _operation = ours.OPERATION_HANDOFF
    _name_key = ours.HANDOFF_TARGET

    def __init__(self, target: str, source: str | None, content: dict[str, object]) -> None:
        super().__init__(target)
        self._from = source
        self._content = content

    def _prepare(self) -> None:
        if source := self._from or self._call.agent:
            self._attributes[ours.HANDOFF_SOURCE] = source

    def _capture_input(self) -> None:
        given = {key: to_text(value) for key, value in self._content.items() if value is not None}
        self.span.set_attributes(given)


@dataclass(frozen=True, slots=True)
class Verdict:
    """What a guardrail decided, and why. It is false when it blocks."""

    verdict: GuardrailVerdict
    reason: str | None = None

    def __post_init__(self) -> None:
        check_choice("verdict", self.verdict, _VERDICTS)

    def __bool__(self) -> bool:
        return self.verdict != "block"


class GuardrailStep(Step):
    _kind = Kind.GUARDRAIL
    _operation = ours.OPERATION_RUN_GUARDRAIL
    _name_key = ours.GUARDRAIL_NAME
    _verdict: GuardrailVerdict | None = None

    def __init__(self, name: str, severity: Severity | None) -> None:
        super().__init__(name)
        if severity is not None:
            self._attributes[ours.GUARDRAIL_SEVERITY] = severity

    def record(self, verdict: Verdict | GuardrailVerdict | bool, reason: str | None = None) -> None:
        """Records the decision: True passes and False blocks."""
        if isinstance(verdict, str):
            check_choice("verdict", verdict.lower(), _VERDICTS)
        contained(self._decide, verdict, reason)

    def _returned(self, value: Any) -> None:
        match value:
            case (bool() as passed, reason):
                self._decide(passed, reason)
            case (str() as verdict, reason) if verdict.lower() in _VERDICTS:
                self._decide(verdict, reason)
            case _:
                self._decide(value, None)

    def _decide(self, verdict: Any, reason: object) -> None:
        if isinstance(verdict, Verdict):
            verdict, reason = verdict.verdict, reason or verdict.reason
        elif isinstance(verdict, str) and verdict.lower() in _VERDICTS:
            verdict = verdict.lower()
        else:
            verdict = "pass" if verdict is None or verdict else "block"
        self._verdict = verdict
        self.span.set_attribute(ours.GUARDRAIL_VERDICT, verdict)
        if reason and self._capturing:
            self.span.set_attribute(ours.GUARDRAIL_REASON, to_text(reason))

    def _finishing(self, error: BaseException | None) -> None:
        if error is None and self._verdict is None:
            self._decide(True, None)

    def _result(self, error: BaseException | None) -> Result:
        severity = self._attributes.get(ours.GUARDRAIL_SEVERITY)
        return Result(guardrail=Guardrail(self._verdict, severity))


def check_choice(name: str, value: object, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
