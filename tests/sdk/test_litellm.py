import asyncio

import litellm
import pytest
from litellm import completion

from tests.support.jurors import MODEL, ballot
from tests.support.model_server import Reply
from tracejury import sdk
from tracejury.evaluator import evaluate
from tracejury.governance import Budget
from tracejury.semconv._messages import Message, ToolCall
from tracejury.trajectory import Step, Trajectory

ASK = {"model": "gpt-4o-mini", "messages": [{"role": "user", "content": "Hi"}]}
SPAN = "chat gpt-4o-mini"
USAGE = {"include_usage": True}

pytestmark = pytest.mark.filterwarnings("ignore:::pydantic", "ignore:::litellm")


@pytest.fixture(autouse=True)
def _traced_litellm(traced):
    sdk.trace_litellm()
    sdk.trace_litellm()


async def read_async_stream():
    return [c async for c in await litellm.acompletion(**ASK, stream=True, stream_options=USAGE)]


WAYS = {
    "completion": lambda: litellm.completion(**ASK),
    "imported earlier": lambda: completion(ASK["model"], ASK["messages"]),
    "acompletion": lambda: asyncio.run(litellm.acompletion(**ASK)),
    "stream": lambda: list(litellm.completion(**ASK, stream=True, stream_options=USAGE)),
    "stream without usage chunk": lambda: list(litellm.completion(**ASK, stream=True)),
    "async stream": lambda: asyncio.run(read_async_stream()),
}


@pytest.mark.parametrize("way", WAYS)
def test_a_call_is_one_span_with_its_messages_and_usage(traced, model, way):
    model.script = [Reply("Let me look that up.", calls=[("find", {"n": 1})])]
    WAYS[way]()
    (span,) = traced.spans
    content = traced.content(SPAN)
    call = ToolCall("find", {"n": 1}, "call_1_0")
    assert content.inputs == [Message("user", "Hi")]
    assert content.outputs == [Message("assistant", "Let me look that up.", (call,))]
    assert span.attributes["gen_ai.usage.input_tokens"] == 100
    assert span.attributes["gen_ai.usage.output_tokens"] == 10


@pytest.mark.parametrize("way", WAYS)
def test_the_model_is_not_asked_once_the_budget_is_gone(model, way):
    model.script = lambda _: "Again."
    with sdk.run(budget=Budget(tokens=220)) as run:
        for _ in range(5):
            WAYS[way]()
    assert "tokens=220" in run.halted.reason
    assert len(model.requests) == 2


def test_a_router_streams_through_it(traced, model):
    model.script = ["Hello."]
    router = litellm.Router([{"model_name": "small", "litellm_params": {"model": ASK["model"]}}])

    async def read():
        stream = await router.acompletion("small", ASK["messages"], stream=True)
        return "".join([chunk.choices[0].delta.content or "" async for chunk in stream])

    assert asyncio.run(read()) == traced.content(SPAN).outputs[0].text == "Hello."


@pytest.mark.parametrize("closed", [True, False])
def test_a_stream_that_is_left_early_frees_its_reservation(traced, model, closed):
    model.script = lambda _: "A long reply that nobody reads."
    with sdk.run(budget=Budget(tokens=1000)) as run:
        for _ in range(3):
            stream = litellm.completion(**ASK, stream=True, max_tokens=900)
            assert isinstance(stream, litellm.CustomStreamWrapper)
            next(stream)
            if closed:
                stream.close()
            else:
                del stream
    assert (run.halted, len(traced.named(SPAN))) == (None, 3)


def test_a_providers_error_is_recorded_and_raised(traced, model):
    model.script = [Reply("bad request", status=400)]
    with pytest.raises(litellm.BadRequestError):
        litellm.completion(**ASK)
    assert traced.one(SPAN).attributes["error.type"] == "BadRequestError"


def test_a_jury_in_the_same_process_is_neither_traced_nor_charged(traced, model):
    model.script = lambda _: ballot(10)
    sdk.init(budget=Budget(model_calls=1))
    run = Trajectory(run_id="r", steps=[Step(kind="message", role="assistant", text="Hello.")])
    assert evaluate(run, llm=MODEL).jury.score == 10
    assert not traced.spans


@pytest.mark.parametrize("streaming", [False, True])
def test_an_agent_that_passes_on_a_completion_has_its_text_as_the_answer(traced, model, streaming):
    model.script = ["Hello there, friend."]
    reply = sdk.agent("a")(lambda: litellm.completion(**ASK, stream=streaming))()
    if streaming:
        list(reply)
    assert traced.content("invoke_agent a").outputs == [Message("assistant", model.script[0])]
