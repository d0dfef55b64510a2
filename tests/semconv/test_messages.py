import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracejury.semconv import Usage
from tracejury.semconv._messages import (
    Message,
    ToolCall,
    is_message,
    read_arguments,
    read_messages,
    read_result,
    write_message,
)
from tracejury.semconv._usage import inclusive, read_usage

ARGS = {"city": "Oslo"}
CALL = {"id": "c1", "name": "weather"}
SHAPES = {
    "genai": [
        {"role": "user", "parts": [{"type": "text", "content": "Warm?"}]},
        {"role": "assistant", "parts": [{"type": "tool_call", **CALL, "arguments": ARGS}]},
        {"role": "tool", "parts": [{"type": "tool_call_response", "id": "c1", "response": "4 C"}]},
        {"role": "assistant", "parts": [{"type": "reasoning", "content": "x"}, "No."]},
    ],
    "openai": [
        {"role": "User", "content": [{"type": "text", "text": "Warm?"}]},
        {
            "role": "assistant",
            "tool_calls": [
                {"id": "c1", "function": {"name": "weather", "arguments": json.dumps(ARGS)}}
            ],
        },
        {"role": "tool", "tool_call_id": "c1", "content": "4 C"},
        {"role": "assistant", "content": "<think>x</think>\nNo.", "tool_calls": []},
    ],
    "responses": [
        {"type": "message", "role": "user", "content": [{"type": "input_text", "text": "Warm?"}]},
        {"type": "reasoning", "summary": [{"type": "summary_text", "text": "x"}]},
        {
            "type": "function_call",
            "id": "fc",
            "call_id": "c1",
            "name": "weather",
            "arguments": ARGS,
        },
        {"type": "function_call_output", "call_id": "c1", "output": "4 C"},
        {
            "type": "message",
            "role": "assistant",
            "content": [{"type": "output_text", "text": "No."}],
        },
    ],
    "anthropic": [
        {"role": "user", "content": "Warm?"},
        {"role": "assistant", "content": [{"type": "tool_use", **CALL, "input": ARGS}]},
        {
            "role": "user",
            "content": [
                {
                    "type": "tool_result",
                    "tool_use_id": "c1",
                    "content": [{"type": "text", "text": "4 C"}],
                }
            ],
        },
        {"role": "assistant", "content": [{"type": "thinking"}, {"type": "text", "text": "No."}]},
    ],
    "gemini": [
        {"role": "user", "parts": [{"text": "Warm?", "function_call": None}]},
        {"role": "model", "parts": [{"functionCall": {**CALL, "args": ARGS}}]},
        {"role": "user", "parts": [{"function_response": {"id": "c1", "response": "4 C"}}]},
        {"role": "model", "parts": [{"text": "x", "thought": True}, {"text": "No."}]},
    ],
    "bedrock": [
        {"role": "user", "content": [{"text": "Warm?"}]},
        {
            "role": "assistant",
            "content": [{"toolUse": {"toolUseId": "c1", "name": "weather", "input": ARGS}}],
        },
        {
            "role": "user",
            "content": [{"toolResult": {"toolUseId": "c1", "content": [{"text": "4 C"}]}}],
        },
        {"role": "assistant", "content": [{"reasoningContent": {}}, {"text": "No."}]},
    ],
    "vercel": [
        {"role": "user", "content": "Warm?"},
        {
            "role": "assistant",
            "content": [
                {"type": "tool-call", "toolCallId": "c1", "toolName": "weather", "input": ARGS}
            ],
        },
        {
            "role": "tool",
            "content": [
                {
                    "type": "tool-result",
                    "toolCallId": "c1",
                    "output": {"type": "text", "value": "4 C"},
                }
            ],
        },
        {"role": "assistant", "content": "No."},
    ],
    "langchain": [
        ["human", "Warm?"],
        {
            "type": "ai",
            "content": [{"type": "tool_use", **CALL, "input": ARGS}],
            "tool_calls": [{**CALL, "args": ARGS}],
        },
        {"type": "tool", "data": {"id": "m3", "tool_call_id": "c1", "content": "4 C"}},
        {"lc": 1, "type": "constructor", "id": ["x", "AIMessage"], "kwargs": {"content": "No."}},
    ],
}
CONVERSATION = [
    Message("user", "Warm?"),
    Message("assistant", "", (ToolCall("weather", ARGS, "c1"),)),
    Message("tool", "4 C", call_id="c1"),
    Message("assistant", "No."),
]


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_conversation(shape):
    assert all(map(is_message, SHAPES[shape]))
    assert read_messages(SHAPES[shape]) == CONVERSATION
    assert read_messages(json.dumps(SHAPES[shape])) == CONVERSATION


def test_what_is_written_reads_back():
    spoken = [message for message in CONVERSATION if message.role != "tool"]
    assert read_messages([write_message(message) for message in spoken]) == spoken


@pytest.mark.parametrize(
    "item",
    [
        {"role": "user", "content": [{"type": "tool_result", "content": "no", "is_error": True}]},
        {"type": "tool", "content": "no", "status": "error"},
        {"role": "tool", "content": {"content": [{"type": "text", "text": "no"}], "isError": True}},
        {
            "role": "tool",
            "content": [{"type": "tool-result", "output": {"type": "error-text", "value": "no"}}],
        },
    ],
)
def test_a_result_marked_as_an_error_is_known_to_have_failed(item):
    assert read_messages([item]) == [Message("tool", "no", failed=True)]


@pytest.mark.parametrize(
    "value", [[{"text": "hi", "author": "Ada"}], [], {"content": "a page", "isError": False}]
)
def test_a_tools_own_data_is_not_taken_for_wrapping(value):
    assert json.loads(read_result(value)[0]) == value


@pytest.mark.parametrize(
    ("written", "arguments"),
    [
        ("{'a': True}", {"a": True}),
        (json.dumps('{"a": 1}'), {"a": 1}),
        ("A-1", {"input": "A-1"}),
        ("{'a': open('x')}", {"input": "{'a': open('x')}"}),
        ("", {}),
    ],
)
def test_arguments_are_always_an_object(written, arguments):
    assert read_arguments(written) == arguments


def test_arguments_nested_past_the_limit_stay_as_text():
    deep = '{"a":' * 150 + "1" + "}" * 150
    assert json.loads(read_arguments(deep)["input"]) == json.loads(deep)


KEYS = [
    "role",
    "type",
    "content",
    "parts",
    "text",
    "tool_calls",
    "function",
    "kwargs",
    "data",
    "id",
]
WORDS = ["tool", "ai", "user", "text", "tool_result", "function_call", "mcp_call"]
anything = st.recursive(
    st.none() | st.integers() | st.sampled_from(WORDS),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from([*KEYS, "value", "output", "toolResult"]), inner)
    ),
)


@given(anything)
def test_any_value_reads_as_messages_of_plain_types(value):
    for message in read_messages(value):
        assert isinstance(message.text, str)
        assert all(isinstance(call.arguments, dict) for call in message.tool_calls)


@pytest.mark.parametrize(
    "raw",
    [
        {
            "prompt_tokens": 1000,
            "completion_tokens": 50,
            "prompt_tokens_details": {"cached_tokens": 300},
        },
        {"input_tokens": 700, "output_tokens": 50, "cache_read_input_tokens": 300},
        {"inputTokens": 700, "outputTokens": 50, "cacheReadInputTokens": 300},
        {"input_tokens": 1000, "output_tokens": 50, "input_token_details": {"cache_read": 300}},
        {
            "promptTokenCount": 1000,
            "candidatesTokenCount": 40,
            "thoughtsTokenCount": 10,
            "cachedContentTokenCount": 300,
        },
    ],
    ids=["openai", "anthropic", "bedrock", "langchain", "gemini"],
)
def test_every_providers_usage_includes_the_cache_and_the_reasoning(raw):
    usage = read_usage(raw)
    assert (usage.input_tokens, usage.output_tokens, usage.cache_read_tokens) == (1000, 50, 300)


def test_a_stated_total_shows_what_was_counted_apart():
    def usage():
        return Usage(700, 40, cache_read_tokens=300, reasoning_tokens=10)

    assert (inclusive(usage(), 740).input_tokens, inclusive(usage(), 740).output_tokens) == (
        700,
        40,
    )
    assert inclusive(usage(), 1040).input_tokens == 1000
    assert inclusive(usage(), 750).output_tokens == 50


@pytest.mark.parametrize("indent", [None, 2])
def test_a_growing_history_reads_as_each_would_alone(indent):
    call = {"type": "tool_call", "id": "1", "name": "find", "arguments": {"q": ["]", 1]}}
    history = [
        {"role": "user", "content": "Hi"},
        {"role": "assistant", "parts": [call]},
        {"role": "tool", "tool_call_id": "1", "content": "[]"},
        "plain",
        ["user", "Hi"],
    ] * 2
    for size in (*range(len(history) + 1), 3, 3, 7):
        messages = read_messages(json.dumps(history[:size], indent=indent))
        assert messages == read_messages(history[:size])
        messages.clear()


@pytest.mark.parametrize("later", ['["a",]', '["a", ]', '["a", "b"]]', '["a", {"b": [1]', "[,1]"])
def test_a_history_that_goes_on_as_broken_json_is_plain_text(later):
    read_messages('["a"]')
    assert read_messages(later) == [Message("user", later)]


def test_a_history_that_goes_on_is_not_read_again():
    [first] = read_messages('[{"role": "user", "content": "a"}]')
    assert read_messages('[{"role": "user", "content": "a"}, "b"]')[0] is first
