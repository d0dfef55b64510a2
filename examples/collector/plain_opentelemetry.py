"""An agent that knows nothing of tracejury. It exports GenAI spans, and misquotes its tool."""

import json

from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

provider = TracerProvider()
provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
tracer = provider.get_tracer("billing")


def message(role: str, text: str) -> str:
    return json.dumps([{"role": role, "parts": [{"type": "text", "content": text}]}])


agent = {
    "gen_ai.operation.name": "invoke_agent",
    "gen_ai.agent.name": "billing",
    "gen_ai.input.messages": message("user", "What is the total of order A-1001?"),
}
tool = {
    "gen_ai.operation.name": "execute_tool",
    "gen_ai.tool.name": "lookup_order",
    "gen_ai.tool.call.arguments": json.dumps({"order_id": "A-1001"}),
}
with tracer.start_as_current_span("invoke_agent billing", attributes=agent) as run:
    with tracer.start_as_current_span("execute_tool lookup_order", attributes=tool) as call:
        order = {"order_id": "A-1001", "total_usd": 42.5}
        call.set_attribute("gen_ai.tool.call.result", json.dumps(order))
    answer = "The total of order A-1001 is $99.00."
    run.set_attribute("gen_ai.output.messages", message("assistant", answer))

provider.shutdown()
print(answer)
