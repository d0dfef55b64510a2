"""The spans that every collector is sent: seeded agent runs of 20 spans, 2 kB a span on average.

A run is one agent span, ten model calls and nine tool calls. Its prose is drawn afresh, by Zipf's
law, from 5,000 made-up words, so that it compresses about as English does.
"""

import json
import random
from collections.abc import Iterator
from itertools import accumulate, count, islice
from typing import Any

from tracejury.readers._otlp import encode_spans
from tracejury.trajectory._span import Origin, Span

SPANS_A_RUN = 20
BATCH = 512

_START_NS = 1_790_000_000 * 10**9
_MODELS = ("gpt-4o-mini", "gpt-4o", "gpt-4.1", "gpt-4.1-mini")
_TOOLS = ("lookup_order", "search_articles", "get_customer", "list_shipments", "update_ticket")
_COMMON = "the of and to a in is that for it with as was on be by at this from or are not".split()  # noqa: SIM905
_INSTRUCTIONS = "You answer a shop's customers. Look facts up with the tools before you state them."
_ORIGIN = Origin(
    {"service.name": "shop", "service.version": "1.4.2", "deployment.environment.name": "prod"},
    scope_name="workload",
)


def _vocabulary() -> list[str]:
    draw = random.Random(0)
    syllables = [start + end for start in "bcdfglmnprstv" for end in ("a", "e", "i", "or", "un")]
    return _COMMON + ["".join(draw.choices(syllables, k=draw.randint(2, 4))) for _ in range(5_000)]


_WORDS = _vocabulary()
_ZIPF = list(accumulate(1 / rank for rank in range(1, len(_WORDS) + 1)))


def batches(size: int = BATCH, first_run: int = 0, runs: int | None = None) -> Iterator[bytes]:
    """OTLP requests, endless by default. As from an exporter, one may end within a run."""
    spans = (span for number in islice(count(first_run), runs) for span in run(number))
    while batch := list(islice(spans, size)):
        yield encode_spans(batch).SerializeToString()


def run(number: int) -> list[Span]:
    """In the order that they end."""
    draw = random.Random(number)
    trace_id, root = draw.randbytes(16).hex(), draw.randbytes(8).hex()
    start = _START_NS + number * 10**8
    order, total = f"A{draw.randrange(10**6):06}", draw.randrange(500, 90_000) / 100
    question = _text("user", f"What is the state of order {order}? {_prose(draw, 3)}")
    answer = _text("assistant", f"Order {order} has shipped. Its total is ${total:.2f}.")
    answer["parts"][0]["content"] += f" {_prose(draw, 3)}"
    spans: list[Span] = []

    def add(operation: str, target: str, attributes: dict[str, Any]) -> None:
        is_root = operation == "invoke_agent"
        spans.append(
            Span(
                trace_id,
                root if is_root else draw.randbytes(8).hex(),
                parent_id=None if is_root else root,
                name=f"{operation} {target}",
                start_ns=start if is_root else start + len(spans) * 10**8 + draw.randrange(10**7),
                end_ns=start + (len(spans) + 1) * 10**8 - draw.randrange(10**7),
                attributes={"gen_ai.operation.name": operation, **attributes},
                origin=_ORIGIN,
            )
        )

    model = draw.choice(_MODELS)
    latest: list[Any] = []
    for _ in range(SPANS_A_RUN // 2 - 1):
        tool, call_id = draw.choice(_TOOLS), f"call_{draw.randbytes(8).hex()}"
        arguments = {"order_id": order, "query": _prose(draw, 1)}
        call = {"type": "tool_call", "id": call_id, "name": tool, "arguments": arguments}
        reply = {"role": "assistant", "parts": [call]}
        add("chat", model, _model_call(draw, model, [question, *latest], reply))
        record = {"order_id": order, "status": "shipped", "total": total, "notes": _prose(draw, 13)}
        result = json.dumps(record)
        add("execute_tool", tool, _tool_call(tool, call_id, arguments, result))
        response = {"type": "tool_call_response", "id": call_id, "response": result}
        latest = [reply, {"role": "tool", "parts": [response]}]
    add("chat", model, _model_call(draw, model, [question, *latest], answer))
    add("invoke_agent", "support", {"gen_ai.agent.name": "support", **_talk([question], answer)})
    return spans


def _prose(draw: random.Random, sentences: int) -> str:
    words = draw.choices(_WORDS, cum_weights=_ZIPF, k=13 * sentences)
    return " ".join(f"{' '.join(words[i::sentences]).capitalize()}." for i in range(sentences))


def _text(role: str, text: str) -> dict[str, Any]:
    return {"role": role, "parts": [{"type": "text", "content": text}]}


def _talk(given: list[Any], reply: Any) -> dict[str, Any]:
    return {
        "gen_ai.input.messages": json.dumps(given),
        "gen_ai.output.messages": json.dumps([reply]),
    }


def _model_call(draw: random.Random, model: str, given: list[Any], reply: Any) -> dict[str, Any]:
    return {
        "gen_ai.provider.name": "openai",
        "gen_ai.request.model": model,
        "gen_ai.response.id": f"chatcmpl-{draw.randbytes(8).hex()}",
        "gen_ai.usage.input_tokens": draw.randrange(400, 900),
        "gen_ai.usage.output_tokens": draw.randrange(20, 120),
        "gen_ai.system_instructions": json.dumps([{"type": "text", "content": _INSTRUCTIONS}]),
        **_talk(given, reply),
    }


def _tool_call(tool: str, call_id: str, arguments: Any, result: str) -> dict[str, Any]:
    return {
        "gen_ai.tool.name": tool,
        "gen_ai.tool.call.id": call_id,
        "gen_ai.tool.call.arguments": json.dumps(arguments),
        "gen_ai.tool.call.result": result,
    }
