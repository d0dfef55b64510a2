"""Runs that lie in several traces, in log records, or in a conversation."""

from tests.support.collector import agent_run
from tests.support.spans import NOW_NS, Trace, assistant, user
from tracejury.trajectory import LogRecord
from tracejury.trajectory._span import Link


def trace(number, after_ms=0.0):
    return Trace(f"{number:032x}", NOW_NS + int(after_ms * 10**6))


def linked_to(span):
    return [Link(span.trace_id, span.span_id)]


def lone_calls(count, first=1):
    """Each is a trace of its own, and holds the one before it in its input."""
    calls, before = [], []
    for turn in range(count):
        asked, reply = user(f"Question {turn}?"), assistant(f"Answer {turn}.")
        calls.append(trace(first + turn, 10 * turn + first).model(None, [*before, asked], reply))
        before = [asked, reply]
    return calls


def bridged(first=1):
    """An agent, a queue that holds no agent activity, and a worker."""
    main, queue, worker = trace(first), trace(first + 1, 1.2), trace(first + 2, 1.4)
    sent = main.span(main.agent("a", asked="Resize it.", answered="Done."))
    passed_on = queue.span(links=linked_to(sent))
    worker.tool(worker.span(links=linked_to(passed_on)), "resize", {}, "ok")
    return [main.spans, queue.spans, worker.spans]


def fanned_out(source, jobs):
    traces = [trace(100 + job, 5 + job) for job in range(jobs)]
    return [
        each.agent("job", asked="Go", answered="Ok.", links=linked_to(source)) for each in traces
    ]


def turn(number, answer="Ok.", results=(), conversation="c1", service="shop"):
    trace = Trace(f"{number:032x}", NOW_NS + number * 10**9)
    thread = {"gen_ai.conversation.id": conversation}
    root = trace.agent("a", asked="And my parcel?", answered=answer, extra=thread)
    root.origin.resource["service.name"] = service
    trace.model(root)
    for result in results:
        trace.tool(root, "lookup", {}, result)
    return trace.spans


def run_with_content_in_logs():
    spans = agent_run()
    model = spans[1]
    said = {key: value for key, value in model.attributes.items() if key.endswith(".messages")}
    for span in spans:
        span.attributes = {key: value for key, value in span.attributes.items() if key not in said}
    name = "gen_ai.client.inference.operation.details"
    return spans, [LogRecord(model.trace_id, model.span_id, name, model.end_ns, attributes=said)]
