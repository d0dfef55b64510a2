"""Running functions, coroutines, generators and blocks as steps."""

import functools
import inspect
import sys
from collections.abc import AsyncGenerator, Awaitable, Callable, Collection, Generator
from types import CoroutineType, TracebackType
from typing import Any, Generic, ParamSpec, TypeVar, cast
from weakref import WeakKeyDictionary

from tracejury.governance._context import wrapped_tools
from tracejury.sdk._sorts import sort_of
from tracejury.sdk._step import Inside, Step, contained
from tracejury.sdk._stream import follow

P = ParamSpec("P")
R = TypeVar("R")
S = TypeVar("S", bound=Step)
Arguments = dict[str, Any]
_Function = Callable[..., Any]
_NewStep = Callable[[tuple[Any, ...], Arguments], Step]

# What frameworks pass to a tool beside the model's arguments. They hold clients and credentials.
_FRAMEWORK_CONTEXTS = frozenset({"RunContext", "RunContextWrapper", "ToolContext", "ToolRuntime"})
_POSITIONAL = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)

decorated: WeakKeyDictionary[_Function, Step] = WeakKeyDictionary()
"""Each tool and retrieval, with a step that is never started, which says what it is."""


class Traced(Generic[S]):
    """A decorator, and a sync or async context manager.

    `make` gets the decorated function's name and its arguments; for a block, `unnamed` and none.
    Arguments named in `defaulted` are given even when the caller leaves them to their default.
    """

    def __init__(
        self, make: Callable[[str, Arguments], S], unnamed: str, defaulted: Collection[str] = ()
    ) -> None:
        self._defaulted = defaulted
        self._make = make
        self._unnamed = unnamed
        self._open: list[S] = []

    def __call__(self, function: Callable[P, R]) -> Callable[P, R]:
        if isinstance(function, staticmethod | classmethod):
            return cast("Callable[P, R]", type(function)(self(function.__func__)))
        name = getattr(getattr(function, "func", function), "__name__", type(function).__name__)
        make, named = self._make, _argument_namer(function, self._defaulted)
        defaults = {p.name: p.default for p in _parameters(function) if p.default is not p.empty}

        def new_step(args: tuple[Any, ...], kwargs: Arguments) -> Step:
            step = make(name, named(args, kwargs))
            step._defaults = defaults
            return step

        wrapper = _wrapper_for(function)(function, new_step)
        if self._unnamed in ("tool", "retrieval"):
            sample = decorated[wrapper] = make(name, {})
            if self._unnamed == "tool":
                wrapped_tools.add(sample._name)
        return functools.wraps(function)(wrapper)

    def __enter__(self) -> S:
        step = self._make(self._unnamed, {})
        step._enter(sys._getframe(1))
        self._open.append(step)
        return step

    def __exit__(self, _: object, error: BaseException | None, __: TracebackType | None) -> None:
        # Tasks that share this object leave their blocks in any order.
        opened = self._open.copy()
        step = next((each for each in opened if each._is_current()), opened[-1])
        self._open.remove(step)
        step._exit(error)

    async def __aenter__(self) -> S:
        step, frame = self._make(self._unnamed, {}), sys._getframe(1)
        step._attach(await step._start_async(), frame)
        self._open.append(step)
        return step

    async def __aexit__(
        self, kind: object, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.__exit__(kind, error, trace)


def _parameters(function: _Function) -> list[inspect.Parameter]:
    try:
        return list(inspect.signature(function).parameters.values())
    except ValueError:  # Some built-in functions have no signature.
        return []


def _argument_namer(
    function: _Function, defaulted: Collection[str]
) -> Callable[[tuple[Any, ...], Arguments], Arguments]:
    """Does what `Signature.bind` does, without its cost or its errors."""
    parameters = _parameters(function)
    names = [p.name for p in parameters if p.kind in _POSITIONAL]
    rest = next((p.name for p in parameters if p.kind is p.VAR_POSITIONAL), "args")
    receiver = names[0] if names and names[0] in ("self", "cls") else ""
    defaults = {
        p.name: p.default for p in parameters if p.name in defaulted and p.default is not p.empty
    }

    def named(args: tuple[Any, ...], kwargs: Arguments) -> Arguments:
        arguments = defaults | dict(zip(names, args, strict=False))
        if len(args) > len(names):
            arguments[rest] = args[len(names) :]
        arguments.update(kwargs)
        arguments.pop(receiver, None)
        for value in arguments.values():
            if type(value).__name__ in _FRAMEWORK_CONTEXTS:
                kept = arguments.items()
                return {k: v for k, v in kept if type(v).__name__ not in _FRAMEWORK_CONTEXTS}
        return arguments

    return named


def _wrapper_for(function: _Function) -> Callable[[_Function, _NewStep], _Function]:
    """A wrapper of the same sort as the function, since frameworks inspect that."""
    return {
        "coroutine": _wrap_coroutine,
        "async_generator": _wrap_async_generator,
        "generator": _wrap_generator,
        "plain": _wrap_function,
    }[sort_of(function, type(function).__call__)]


def finish(inside: Inside, result: Any) -> Any:
    """Ends the step with its result, or with the stream that it returned."""
    step = inside.step
    if step._is_stream(result):
        return follow(result, inside)
    result = step._handed_back(result)
    contained(step._returned, result)
    step._end()
    return result


async def _finish_awaited(inside: Inside, awaitable: Awaitable[Any]) -> Any:
    with inside:
        result = await awaitable
    return finish(inside, result)


def _wrap_function(function: _Function, new_step: _NewStep) -> _Function:
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        inside = Inside(new_step(args, kwargs))
        with inside:
            result = inside.step._body(function)(*args, **kwargs)
        if isinstance(result, CoroutineType):  # An async function under a plain decorator.
            return _finish_awaited(inside, result)
        return finish(inside, result)

    return wrapper


def _wrap_coroutine(function: _Function, new_step: _NewStep) -> _Function:
    async def wrapper(*args: Any, **kwargs: Any) -> Any:
        step = new_step(args, kwargs)
        inside = Inside(step, await step._start_async())
        with inside:
            result = await step._body(function)(*args, **kwargs)
        return finish(inside, result)

    return wrapper


def _wrap_generator(function: _Function, new_step: _NewStep) -> _Function:
    def wrapper(*args: Any, **kwargs: Any) -> Generator[Any, Any, Any]:
        step = new_step(args, kwargs)
        inside = Inside(step)
        with inside:
            generator = step._body(function)(*args, **kwargs)
        resume, value = generator.send, None
        while True:
            with inside:
                try:
                    chunk = resume(value)
                except StopIteration as stop:
                    result = stop.value
                    break
            contained(step._yielded, chunk)
            try:
                resume, value = generator.send, (yield chunk)
            except BaseException as error:  # Closing too: the body cleans up inside its span.
                resume, value = generator.throw, error
        if result is not None:
            contained(step._returned, result)
        step._end()
        return result

    return wrapper


def _first_send(generator: AsyncGenerator[Any, Any]) -> Awaitable[Any]:
    """Hides the generator from the event loop, which would race our wrapper to close it."""
    hooks = sys.get_asyncgen_hooks()
    sys.set_asyncgen_hooks(firstiter=None, finalizer=lambda _: None)
    try:
        return generator.asend(None)
    finally:
        sys.set_asyncgen_hooks(*hooks)


def _wrap_async_generator(function: _Function, new_step: _NewStep) -> _Function:
    async def wrapper(*args: Any, **kwargs: Any) -> AsyncGenerator[Any, Any]:
        step = new_step(args, kwargs)
        inside = Inside(step, await step._start_async())
        with inside:
            generator = step._body(function)(*args, **kwargs)
        resume: _Function = _first_send
        value = generator
        while True:
            with inside:
                try:
                    chunk = await resume(value)
                except StopAsyncIteration:
                    break
            contained(step._yielded, chunk)
            try:
                resume, value = generator.asend, (yield chunk)
            except GeneratorExit:
                with inside:
                    await generator.aclose()
                break
            except BaseException as error:
                resume, value = generator.athrow, error
        step._end()

    return wrapper
