import asyncio
import functools
import inspect
import json
import subprocess
import sys
from pathlib import Path

import pytest
from opentelemetry.trace import StatusCode

from tests.support.recording import Recording
from tracejury import sdk
from tracejury.governance import Denied
from tracejury.semconv._content import Guardrail, Handoff
from tracejury.semconv._messages import Message, ToolCall


def test_a_run_holds_its_agent_and_the_agent_its_tool(traced):
    @sdk.tool(name="refund", changes_state=True)
    def pay_back(order, *notes, amount):
        return {"paid": amount}

    @sdk.agent
    def support(question):
        return f"Paid {pay_back('A1', 'late', amount=5)['paid']}."

    with sdk.run(conversation_id="c1", user_id=7, name="chat") as run:
        assert support("Refund me") == "Paid 5."

    tool, agent, root = traced.spans
    assert (tool.parent, agent.parent, root.parent) == (agent.context, root.context, None)
    assert (run.id, run.halted) == (f"{root.context.trace_id:032x}", None)
    assert (root.name, root.attributes["user.id"]) == ("invoke_workflow chat", "7")
    assert dict(tool.attributes) == {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": "refund",
        "gen_ai.agent.name": "support",
        "gen_ai.conversation.id": "c1",
        "tracejury.tool.changes_state": True,
        "gen_ai.tool.call.arguments": '{"order":"A1","notes":["late"],"amount":5}',
        "gen_ai.tool.call.result": '{"paid":5}',
    }
    content = traced.content("invoke_agent support")
    assert content.inputs == [Message("user", "Refund me")]
    assert content.outputs == [Message("assistant", "Paid 5.")]


@pytest.mark.parametrize("answer", ['{"total": 3}', {"total": 3}])
def test_a_structured_answer_is_kept_as_text(traced, answer):
    sdk.agent("a")(lambda: answer)()
    assert json.loads(traced.content("invoke_agent a").outputs[0].text) == {"total": 3}


def test_a_model_block_writes_chat_messages_as_parts(traced):
    call = {"id": "c", "function": {"name": "find", "arguments": '{"n": 1}'}}
    messages = [
        {"role": "user", "content": "Hi"},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c", "content": "found"},
    ]

    async def ask():
        async with sdk.model("m", provider="openai", messages=messages) as step:
            messages.append({"role": "user", "content": "added after the call began"})
            step.record(output="Done", input_tokens=12, output_tokens=3)

    asyncio.run(ask())
    attributes = traced.one("chat m").attributes
    first = json.loads(attributes["gen_ai.input.messages"])[0]
    assert first == {"role": "user", "parts": [{"type": "text", "content": "Hi"}]}
    assert traced.content("chat m").inputs[1:] == [
        Message("assistant", "", (ToolCall("find", {"n": 1}, "c"),)),
        Message("tool", "found", call_id="c"),
    ]
    assert traced.content("chat m").outputs == [Message("assistant", "Done")]
    assert attributes["gen_ai.usage.input_tokens"] == 12
    assert attributes["gen_ai.usage.output_tokens"] == 3


def test_a_decorated_model_call_is_read_from_the_clients_response(traced, model):
    from openai import OpenAI

    @sdk.model
    def ask(model, messages):
        return OpenAI().chat.completions.create(model=model, messages=messages)

    model.script = ["Hello."]
    ask("gpt-4o-mini", [{"role": "user", "content": "Hi"}])
    assert traced.content("chat gpt-4o-mini").outputs == [Message("assistant", "Hello.")]
    assert traced.one("chat gpt-4o-mini").attributes["gen_ai.usage.input_tokens"] == 100


def test_a_retrieval_keeps_its_query_and_documents(traced):
    sdk.retrieval("faq")(lambda query, k: [{"id": "d1"}])("returns", 3)
    content = traced.content("retrieval faq")
    assert (content.arguments, content.result) == ({"query": "returns"}, '[{"id":"d1"}]')


def test_a_handoff_comes_from_the_current_agent_and_holds_its_target(traced):
    with sdk.agent("triage"), sdk.handoff("billing", reason="r", context={"a": 1}, next_action="n"):
        sdk.agent("billing")(lambda: None)()
    expected = Handoff("triage", "billing", "r", '{"a":1}', "n")
    assert traced.content("handoff billing").handoff == expected
    assert traced.one("invoke_agent billing").parent == traced.one("handoff billing").context


def test_a_decorated_handoff_takes_its_context_from_the_arguments(traced):
    sdk.handoff("billing", source="desk")(lambda note: None)("order A1")
    assert traced.content("handoff billing").handoff == Handoff("desk", "billing", None, "order A1")


@pytest.mark.parametrize(
    ("returned", "verdict", "reason"),
    [
        (None, "pass", None),
        ("clean text", "pass", None),
        (False, "block", None),
        ((False, "rude"), "block", "rude"),
        (sdk.Verdict("warn", "odd"), "warn", "odd"),
    ],
)
def test_a_guardrails_verdict_is_what_it_returns(traced, returned, verdict, reason):
    assert sdk.guardrail("g", severity="high")(lambda: returned)() is returned
    assert traced.content("run_guardrail g").guardrail == Guardrail(verdict, "high", reason)


def test_a_guardrail_block_records_a_verdict_and_one_that_crashes_has_none(traced):
    with sdk.guardrail("g") as check:
        check.record("block", reason="rude")
    with pytest.raises(KeyError), sdk.guardrail("broken"):
        raise KeyError
    assert traced.content("run_guardrail g").guardrail == Guardrail("block", None, "rude")
    assert traced.content("run_guardrail broken").guardrail.verdict is None


def test_methods_are_traced_without_their_receiver(traced):
    class Shop:
        @sdk.tool
        async def method(self, n):
            return n

        @sdk.tool
        @classmethod
        def of_class(cls, n):
            return n

        @sdk.tool
        @staticmethod
        def static(n):
            return n

    assert (asyncio.run(Shop().method(1)), Shop.of_class(1), Shop().static(1)) == (1, 1, 1)
    assert [span.attributes["gen_ai.tool.call.arguments"] for span in traced.spans] == 3 * [
        '{"n":1}'
    ]


def test_a_coroutine_under_a_plain_decorator_is_traced_to_its_end(traced):
    async def check():
        return False

    hidden = functools.wraps(check)(lambda: check())
    assert asyncio.run(sdk.guardrail(hidden)()) is False
    assert traced.content("run_guardrail check").guardrail.verdict == "block"


def test_a_decorated_function_looks_the_same_to_a_framework():
    def plain(a: int, *, b: str = "x") -> str:
        """Documented."""

    async def coroutine(a: int): ...

    def generator(a: int):
        yield

    async def async_generator(a: int):
        yield

    looks = [
        inspect.signature,
        inspect.getdoc,
        inspect.get_annotations,
        inspect.iscoroutinefunction,
        inspect.isgeneratorfunction,
        inspect.isasyncgenfunction,
        lambda function: function.__qualname__,
    ]
    for function in (plain, coroutine, generator, async_generator):
        assert [look(sdk.tool(function)) for look in looks] == [look(function) for look in looks]


@pytest.mark.acceptance
def test_decorators_keep_types():
    root = Path(__file__).parents[2]
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", "tests/sdk/typed_usage.py"]
    result = subprocess.run(command, cwd=root, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


def test_an_error_is_recorded_and_reaches_the_caller(traced):
    with pytest.raises(ValueError, match="no such order"), sdk.tool("t"):
        raise ValueError("no such order")
    span = traced.one("execute_tool t")
    assert span.status.status_code is StatusCode.ERROR
    assert span.status.description == "ValueError: no such order"
    assert "test_steps.py" in span.events[0].attributes["exception.stacktrace"]


def test_a_denial_is_recorded_on_the_refused_call_only(traced):
    with pytest.raises(Denied), sdk.agent("a"), sdk.tool("t"):
        raise Denied("over the refund limit")
    tool, agent = traced.spans
    assert tool.attributes["tracejury.decision.outcome"] == "deny"
    assert tool.attributes["tracejury.decision.reason"] == "over the refund limit"
    assert "tracejury.decision.outcome" not in agent.attributes


@pytest.mark.parametrize(
    ("asked", "variable", "kept"),
    [(None, "", False), (True, "", True), (True, "False", False), (False, "SPAN_ONLY", True)],
)
def test_content_is_opt_in_on_a_joined_provider(traced, monkeypatch, asked, variable, kept):
    sdk.shutdown()
    monkeypatch.setenv("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", variable)
    joined = Recording()
    sdk.init(tracer_provider=joined.provider, capture_content=asked)
    with pytest.raises(KeyError), sdk.agent("a", input="private"):
        sdk.tool("t")(lambda key: {}[key])("private")
    assert ["private" in span.to_json() for span in joined.spans] == [kept, kept]


def test_a_models_settings_are_read_from_defaults_and_are_no_part_of_its_prompt(traced):
    @sdk.model
    def ask(question, model="small", max_tokens=50):
        return "Hello."

    ask("Hi")
    ask("Hi", "large")
    assert traced.one("chat small").attributes["gen_ai.request.max_tokens"] == 50
    assert traced.content("chat large").inputs == [Message("user", "Hi")]


@pytest.mark.parametrize("returned", [(False, {"rule": 7}), "BLOCK", ("Block", ["rule 7"])])
def test_a_block_is_no_pass_whatever_its_reason_or_letter_case(traced, returned):
    sdk.guardrail("g")(lambda: returned)()
    assert traced.content("run_guardrail g").guardrail.verdict == "block"


def test_tasks_that_share_a_block_each_end_their_own_span(traced):
    block = sdk.tool("t")

    async def task(result, turns):
        async with block as call:
            for _ in range(turns):
                await asyncio.sleep(0)
            call.record(result)

    async def main():
        await asyncio.gather(task("first", 1), task("second", 3))

    asyncio.run(main())
    results = [span.attributes.get("gen_ai.tool.call.result") for span in traced.spans]
    assert results == ["first", "second"]
