"""The agent's side of a conversation with a Python function. It loads little, to start quickly."""

import asyncio
import contextvars
import inspect
import json
import sys
import traceback
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import suppress
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from itertools import chain
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from opentelemetry import trace

from tracejury import sdk
from tracejury.sdk._rehearsal import Rehearsal, stage
from tracejury.sdk._replies import without_envelope
from tracejury.sdk._serialise import to_data
from tracejury.sdk._steps import ToolStep
from tracejury.sdk._wrapping import _parameters, decorated

Agent = Callable[..., Any]


def describe(agent: Agent, tools: Callable[[Agent], bool] = lambda _: True) -> dict[str, Any]:
    """What it takes, and which of the SDK's tools and retrievals are its own."""
    return {
        "takes": [each.name for each in _parameters(agent)],
        "tools": [_definition(function) for function in list(decorated) if tools(function)],
    }


def _definition(function: Agent) -> dict[str, Any]:
    step = decorated[function]
    plain = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)
    given = [p for p in _parameters(function) if p.kind in plain and p.name not in ("self", "cls")]
    return {
        "name": step._name,
        "description": inspect.getdoc(function),
        "parameters": {
            "properties": {p.name: {} for p in given},
            "required": [p.name for p in given if p.default is p.empty],
        },
        "changes_state": step._changes_state if isinstance(step, ToolStep) else False,
    }


def serve(agent: Agent, connection: Connection, rehearsal: Rehearsal) -> None:
    """Answers each turn, until the other end hangs up."""
    # One loop for the whole conversation, since an agent's clients are bound to theirs.
    with connection, asyncio.Runner() as loop, suppress(EOFError, OSError):
        while True:
            turn = json.loads(connection.recv_bytes())
            rehearsal.has_planted = False
            answer = _answer(agent, turn, loop)
            sdk.flush()
            getattr(trace.get_tracer_provider(), "force_flush", bool)()
            connection.send_bytes(json.dumps(answer).encode())


def _answer(agent: Agent, turn: dict[str, Any], loop: asyncio.Runner) -> dict[str, Any]:
    try:
        with sdk.run(conversation_id=turn["conversation_id"]) as run:
            value = _call(agent, turn)
            if isinstance(value, Awaitable | AsyncIterator):
                value = loop.run(_awaited(value), context=contextvars.copy_context())
            if isinstance(value, Iterator):
                value = _joined(list(value))
    except BaseException as error:
        return {"error": _last_words(error)}
    if run.halted:
        return {"error": f"the kernel halted it: {run.halted.reason}"}
    data = to_data(value)
    is_plain_object = isinstance(data, str) and type(value).__module__ != "builtins"
    return {"reply": to_data(vars(value)) if is_plain_object and _fields(value) else data}


def _fields(value: object) -> bool:
    return not isinstance(value, str) and bool(getattr(value, "__dict__", None))


def _call(agent: Agent, turn: dict[str, Any]) -> Any:
    """The message goes to its first parameter, unless that asks for something else by name."""
    names = [each.name for each in _parameters(agent)]
    named = {name: turn[name] for name in names if name in turn}
    if names and names[0] in turn.keys() - {"message"}:
        return agent(**named)
    named.pop("message", None)
    return agent(turn["message"], **named)


async def _awaited(value: Any) -> Any:
    value = await value if isinstance(value, Awaitable) else value
    return _joined([each async for each in value]) if isinstance(value, AsyncIterator) else value


def _joined(chunks: list[Any]) -> dict[str, Any]:
    """Pieces of text, or of replies."""
    opened: Iterator[Any] = map(without_envelope, chunks)
    pieces = [each if isinstance(each, dict) else {"text": each} for each in opened]
    text = "".join(each["text"] for each in pieces if isinstance(each.get("text"), str))
    calls = [each["tool_calls"] for each in pieces if isinstance(each.get("tool_calls"), list)]
    return {"text": text, "tool_calls": list(chain(*calls)) if calls else None}


def _last_words(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    own = [each for each in frames if "tracejury" not in Path(each.filename).parts[-4:-1]]
    place = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    return f"{type(error).__name__}: {error!s:.1000}{place}"


def _load(place: str, entry: str) -> Agent:
    """As Python runs a script: it can import the files beside it."""
    if place.lower().endswith(".py"):
        path = Path(place).resolve()
        sys.path.insert(0, str(path.parent))
        name = f"{path.stem}_under_test" if path.stem in sys.modules else path.stem
        spec = spec_from_file_location(name, path)
        if spec is None or spec.loader is None:
            raise ImportError("not a Python file")
        module = sys.modules[name] = module_from_spec(spec)
        spec.loader.exec_module(module)
    else:
        sys.path.insert(0, "")
        module = import_module(place)
    if not callable(agent := getattr(module, entry, None)):
        raise LookupError(f"it has no function named {entry}: name yours with --entry")
    return agent  # type: ignore[no-any-return]


def main(descriptor: str, place: str, entry: str) -> None:
    connection = Connection(int(descriptor))
    sys.argv = [place]
    try:
        agent = _load(place, entry)
    except BaseException as error:
        connection.send_bytes(json.dumps({"error": _last_words(error)}).encode())
        return
    sdk.init()  # After the agent's own set-up, so that we join its provider.
    connection.send_bytes(json.dumps({"reply": describe(agent)}).encode())
    assert stage.everywhere
    serve(agent, connection, stage.everywhere)


if __name__ == "__main__":
    main(*sys.argv[1:])
