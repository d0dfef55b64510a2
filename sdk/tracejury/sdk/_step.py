"""The life of one traced, governed call."""

import io
import logging
import traceback
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from functools import cache
from types import AsyncGeneratorType, FrameType, GeneratorType, TracebackType
from typing import Any, ClassVar

from opentelemetry import context, trace
from opentelemetry.context import Context
from opentelemetry.trace import INVALID_SPAN, Span, SpanKind, StatusCode

from tracejury.governance import _generators
from tracejury.governance._admission import admit, await_approvals
from tracejury.governance._call import Call
from tracejury.governance._context import OWN_SCOPE, call_in, with_call, wrapper_call
from tracejury.governance._costs import ModelUse
from tracejury.governance._decisions import mark_raised
from tracejury.governance._errors import Denied, Halted
from tracejury.governance._progress import Result
from tracejury.governance._settlement import end
from tracejury.sdk._serialise import SIZE_LIMIT, to_data, to_text
from tracejury.sdk._state import state
from tracejury.semconv import _standard as standard
from tracejury.semconv._operation import Kind

_ITERATORS = (Iterator, AsyncIterator)
_log = logging.getLogger("tracejury")


class Step:
    """A subclass for each kind of call says what goes on the span."""

    _kind: ClassVar[Kind]
    _operation: ClassVar[str]
    _name_key: ClassVar[str]
    _span_kind: ClassVar[SpanKind] = SpanKind.INTERNAL
    _speaks: ClassVar[bool] = False
    """Whether what it returns is a reply, which a client library may stream."""
    _source = OWN_SCOPE
    _call: Call
    _outer: Context

    span: Span = INVALID_SPAN
    """The OpenTelemetry span, for attributes and events of your own."""
    _defaults: Mapping[str, Any] = {}
    """Of the decorated function's parameters."""
    _block: _generators.Block | None = None
    _capturing = False
    _ended = False
    _chunks: list[Any] | None = None
    _chunks_size = 0

    def __init__(self, name: str) -> None:
        self._name = name
        self._attributes: dict[str, Any] = {
            standard.OPERATION_NAME: self._operation,
            self._name_key: name,
        }

    def _prepare(self) -> None:
        """Runs before the span starts, once the call knows its place."""

    def _capture_input(self) -> None:
        """Runs before the body, which may change its arguments, and only if content is kept."""

    def _returned(self, value: Any) -> None:
        """Takes what a decorated function returned."""

    def _body(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """What runs in the decorated function's place."""
        return function

    def _handed_back(self, result: Any) -> Any:
        """What the caller gets in the place of the function's result."""
        return result

    def _check_block(self) -> None:
        """Raises Denied if the body of a `with` statement must not run."""

    def _finishing(self, error: BaseException | None) -> None:
        """Runs last before the span ends."""
        if self._chunks is not None:
            all_text = all(isinstance(chunk, str) for chunk in self._chunks)
            self._returned("".join(self._chunks) if all_text else self._chunks)

    def _actual_use(self, error: BaseException | None) -> ModelUse | None:
        return None

    def _yielded(self, chunk: object) -> None:
        if self._capturing and self._chunks_size <= SIZE_LIMIT:
            data = to_data(chunk)
            self._chunks = self._chunks or []
            self._chunks.append(data)
            self._chunks_size += len(to_text(data)) or 1

    def _is_stream(self, result: object) -> bool:
        """Whether the work is still to come. A tool's cursor, or a file, is a result."""
        kind = type(result)
        if self._speaks:
            return issubclass(kind, _ITERATORS) and not issubclass(kind, io.IOBase)
        return kind is GeneratorType or kind is AsyncGeneratorType

    def _stream_ended(self, last_chunk: object) -> None:
        """Runs when a returned stream has been read to its end."""

    def _result(self, error: BaseException | None) -> Result:
        return Result(failed=isinstance(error, Exception))

    def _start(self) -> Context:
        """The context for the body. Raises Halted or Denied if the body must not run."""
        inner = self._open()
        self._admit()
        return inner

    async def _start_async(self) -> Context:
        inner = self._open()
        try:
            await await_approvals(self._call)
        except BaseException as error:
            self._end(error)
            raise
        self._admit()
        return inner

    def _open(self) -> Context:
        _generators.restore()
        outer = self._outer = context.get_current()
        call = self._call = Call(call_in(outer), self._kind, self._name, self._source)
        self._prepare()
        call.answer_to(state.governor)
        if call.agent:
            self._attributes[standard.AGENT_NAME] = call.agent
        if call.conversation_id:
            self._attributes[standard.CONVERSATION_ID] = call.conversation_id
        inner = with_call(call, outer)
        span = self.span = state.tracer.start_span(
            f"{self._operation} {self._name}", inner, self._span_kind, self._attributes
        )
        call.span_context = span.get_span_context()
        if state.capture_content and span.is_recording():
            self._capturing = True
            contained(self._capture_input)
        return trace.set_span_in_context(span, inner)

    def _admit(self) -> None:
        admit(self._call, self.span)

    def _end(self, error: BaseException | None = None) -> None:
        if self._ended:
            return
        self._ended = True
        if isinstance(error, GeneratorExit):
            error = None  # The reader has had enough.
        contained(self._finishing, error)
        end(self._call, self._result(error), self._actual_use(error))
        if error is not None and self.span.is_recording():
            contained(self._record_error, error)
        self.span.end()

    def _enter(self, frame: FrameType) -> None:
        """Begins a block. `frame` holds its `with` statement."""
        if _generators.in_generator(frame):
            _generators.leave_suspended()
        self._attach(self._start(), frame)

    def _attach(self, inner: Context, frame: FrameType) -> None:
        if _generators.in_generator(frame):
            self._block = _generators.open_block(frame, self._outer, inner)
            inner = self._block.inner
        context.attach(inner)
        try:
            self._check_block()
        except Denied as error:
            self._exit(error)
            raise

    def _exit(self, error: BaseException | None) -> None:
        if block := self._block:
            self._block = None
            _generators.close_block(block)
        # No token: a block in a generator may end in another thread or task than it began in.
        if self._is_current():
            context.attach(self._outer)
        self._end(error)

    def _is_current(self) -> bool:
        return wrapper_call() is self._call

    def _record_error(self, error: BaseException) -> None:
        # A denial belongs to the call that raised it, not to those that it passes through.
        if isinstance(error, Denied) and not error._recorded:
            error._recorded = True
            mark_raised(self.span, error)
            return
        name = type(error).__qualname__
        self.span.set_attribute(standard.ERROR_TYPE, name)
        if isinstance(error, Halted):
            self.span.set_status(StatusCode.ERROR, error.reason)
        elif self._capturing:
            message = to_text(error)
            stack = to_text("".join(traceback.format_exception(error)))
            details = {"type": name, "message": message, "stacktrace": stack}
            self.span.add_event("exception", {f"exception.{k}": v for k, v in details.items()})
            self.span.set_status(StatusCode.ERROR, f"{name}: {message}")
        else:
            self.span.set_status(StatusCode.ERROR, name)


class Inside:
    """Puts a step's context in place for a stretch of its body, and ends the step if that raises.

    What the body attaches is kept for its next stretch, and is not seen between the two.
    """

    __slots__ = ("_context", "_token", "step")

    def __init__(self, step: Step, started: Context | None = None) -> None:
        self.step = step
        self._context = step._start() if started is None else started

    def __enter__(self) -> None:
        self._token = context.attach(self._context)

    def __exit__(self, _: object, error: BaseException | None, __: TracebackType | None) -> None:
        self._context = context.get_current()
        context.detach(self._token)
        if error is not None:
            self.step._end(error)


def contained(record: Callable[..., object], *arguments: object) -> None:
    """Recording touches the user's objects, and whatever they do must not reach the agent."""
    try:
        record(*arguments)
    except Exception as error:
        _warn_once(type(error).__name__)


@cache
def _warn_once(error_name: str) -> None:
    _log.warning("tracejury: part of a span could not be recorded (%s)", error_name)
