"""The store's shortcuts agree with rebuilding."""

import json
import random

from tests.support.spans import Trace, assistant, user
from tracejury.semconv._content import Event
from tracejury.store._traces import standing_alone, without_activity
from tracejury.trajectory import rebuild
from tracejury.trajectory._span import Link
from tracejury.trajectory._ties import Ties, ties_of

DETAILS = "gen_ai.client.inference.operation.details"
A_CALL = {"gen_ai.operation.name": "chat", "gen_ai.input.messages": json.dumps([user("Hi")])}


def any_trace(number):
    draw, trace = random.Random(number), Trace(f"{number:032x}")
    makers = [
        lambda parent: trace.agent("a", parent),
        lambda parent: trace.model(parent, [user("Hi")], assistant("Hello")),
        lambda parent: trace.tool(parent, "lookup", {}, "found"),
        *[lambda parent: trace.span(parent)] * 3,
    ]
    for _ in range(draw.randint(1, 4)):
        span = draw.choice(makers)(draw.choice([None, *trace.spans * 3]))
        span.links += [Link("f" * 32, "f" * 16)] * (draw.random() < 0.1)
        span.events += [Event(DETAILS, 1, A_CALL)] * (draw.random() < 0.1)
    return trace.spans


def test_a_trace_that_is_passed_over_has_no_ties_and_an_idle_one_no_run(store):
    traces = {spans[0].trace_id: spans for spans in map(any_trace, range(1, 600))}
    store.add(*traces.values())
    alone = standing_alone(store.database, list(traces))
    idle = without_activity(store.database, list(traces))

    assert min(len(alone), len(idle), len(traces.keys() - alone - idle)) > 50
    assert [trace for trace in alone | idle if ties_of(traces[trace]) != Ties()] == []
    assert [trace for trace in idle if rebuild(traces[trace])] == []
