import json
from dataclasses import asdict, replace
from itertools import count

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from tests.support.collector import agent_run
from tracejury.collector._wire import SPAN
from tracejury.semconv._content import Event
from tracejury.store import Selection, _json
from tracejury.trajectory import TracejuryError
from tracejury.trajectory._span import Link, Origin, Span

text = st.text(max_size=8)
keys = text | st.sampled_from(["$bytes", "$$bytes", "$double", "$integer", "$ref"])
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.binary() | text,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=5,
)
attributes = st.dictionaries(keys, values | st.just("long é " * 100), max_size=3)
times, small = st.integers(0, 2**63 - 2), st.integers(0, 2**32 - 1)
links = st.builds(Link, st.just("a" * 32), st.just("b" * 16), attributes, text, small, small)
spans = st.builds(
    Span,
    trace_id=st.just(""),
    span_id=st.just("1" * 16),
    parent_id=st.sampled_from([None, "2" * 16]),
    name=text,
    start_ns=times,
    end_ns=times,
    attributes=attributes,
    status_code=st.integers(0, 2),
    status_message=text,
    events=st.lists(st.builds(Event, text, times, attributes, small), max_size=2),
    links=st.lists(links, max_size=2),
    origin=st.builds(Origin, attributes, text, text, text, attributes, text),
    kind=st.integers(0, 5),
    flags=small,
    trace_state=text,
    dropped_attributes=small,
    dropped_events=small,
    dropped_links=small,
)
numbers = count(1)


def exactly(value):
    """A form in which NaN equals itself, and 1, 1.0 and True differ."""
    return json.dumps(value, sort_keys=True, default=lambda raw: {"raw": raw.hex()})


@given(values)
@example({"$bytes": "AAAA"})
@example([b"\xff", float("nan"), float("-inf"), -0.0, 2**64, 2**63, {"$$double": {"$double": 1}}])
def test_every_value_survives_the_json(value):
    assert exactly(_json.loads(_json.dumps(value))) == exactly(value)


@settings(max_examples=30, suppress_health_check=list(HealthCheck))
@given(span=spans)
def test_nothing_in_a_span_is_lost_in_the_store_or_the_api(store, span):
    span = replace(span, trace_id=f"{next(numbers):032x}")
    store.add([SPAN.read(SPAN.write(span))])

    [stored] = store.spans(Selection([span.trace_id]))
    assert exactly(asdict(stored)) == exactly(asdict(span))
    shown = store.sql(f"SELECT attributes FROM spans WHERE trace_id = '{span.trace_id}'")
    assert exactly(_json.loads(shown[0][0].as_py())) == exactly(span.attributes)


def test_duplicates_are_dropped_within_and_between_batches(store):
    tool, model, agent = agent_run()

    assert store.add([tool, tool, model]) == 2
    assert store.add([model, agent]) == 1
    assert store.add([replace(tool, start_ns=5)], settled=True) == 0
    assert list(store.spans()) == [agent, tool, model]


def test_genai_fields_have_typed_columns(store):
    store.add(agent_run())

    rows = store.sql(
        """SELECT operation, coalesce(agent, tool, model), input_tokens, duration_ms, service
           FROM spans ORDER BY started_at"""
    ).to_pylist()
    assert [tuple(row.values()) for row in rows] == [
        ("agent", "support", None, 100, "shop"),
        ("tool", "lookup_order", None, 10, "shop"),
        ("model", "gpt-4o-mini", 113, 50, "shop"),
    ]


def test_a_value_that_cannot_be_stored_is_one_line_and_stores_nothing(store):
    tool, model, _ = agent_run()
    model.attributes["broken"] = "\ud800"

    with pytest.raises(TracejuryError, match="cannot be stored"):
        store.add([tool, model])
    assert list(store.spans()) == []


def test_stored_spans_wait_for_a_scorer_before_and_after_they_are_queued(store):
    store.add(agent_run())
    before = store.sql("FROM unscored")
    store.backlog.take_up()

    assert before["state"].to_pylist() == ["pending"]
    assert store.sql("FROM unscored") == before
