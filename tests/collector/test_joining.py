"""Runs that lie in several traces, which arrive at different times."""

import itertools
import math
import random

import pytest

from tests.support.collector import deliver, send, send_by_grpc
from tests.support.scattered import bridged, fanned_out, linked_to, lone_calls, trace
from tests.support.spans import Trace
from tracejury.collector._crew import Crew
from tracejury.collector._judge import Brief
from tracejury.collector._round import Round
from tracejury.evaluator import evaluate
from tracejury.readers._inputs import Inputs
from tracejury.store import Selection, _groups
from tracejury.store._schema import RUN_TABLES
from tracejury.store._store import Store
from tracejury.trajectory import LogRecord, Span, rebuild


@pytest.fixture
def store(db):
    with Store(db, create=True) as opened:
        yield opened


def scored(store, *batches, quiet_before=math.inf):
    for batch in batches:
        store.add(batch)
        while Round(store, Crew(Brief())).score_some(quiet_before):
            pass
    return list(store.trajectories())


def test_a_join_replaces_the_runs_that_it_absorbs_and_their_ids_select_the_whole(start):
    collector = start(idle_timeout=0.05)
    first, middle, last = calls = lone_calls(3)
    deliver(collector, [last], [first])
    assert len(collector.rows("FROM runs")) == 2

    deliver(collector, [middle])
    every = " UNION ".join(f"SELECT run_id FROM {table}" for table in RUN_TABLES)
    assert collector.rows(every) == [(first.trace_id,)]
    assert collector.rows("FROM unscored") == []
    alias = Selection([last.trace_id])
    assert list(collector.client.trajectories(alias)) == rebuild(calls)
    assert list(collector.client.spans(alias)) == calls


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))), ids=str)
def test_a_trace_with_no_agent_activity_bridges_two_that_have_it(store, order):
    traces = bridged()
    [run] = scored(store, *(traces[index] for index in order))

    assert [run] == rebuild(itertools.chain(*traces))
    assert len(run.trace_ids) == 3
    assert store.sql("FROM unscored").num_rows == 0


def test_a_linked_trace_outside_every_run_is_stored_and_says_why_it_is_none(store):
    source = trace(1).span()
    assert len(scored(store, [source, *fanned_out(source, 2)])) == 2
    assert store.sql("SELECT trace_id, state FROM unscored").to_pylist() == [
        {"trace_id": source.trace_id, "state": "skipped"}
    ]


def test_ties_outlive_a_restart_and_hold_for_runs_scored_elsewhere(db):
    first, second = lone_calls(2)
    with Store(db, create=True) as store:
        store.add([first], settled=True)
        [run] = rebuild([first])
        store.save(run, evaluate(run))
    with Store(db) as store:
        assert scored(store, [second]) == rebuild([first, second])


def test_a_joined_run_stays_open_until_its_last_trace_is_quiet(store):
    first, second = lone_calls(2)
    scored(store, [first], quiet_before=-math.inf)
    [task] = store.backlog.due(math.inf, 10)
    only_the_first = math.nextafter(task.received_at, math.inf)

    [run] = scored(store, [second], quiet_before=only_the_first)
    assert (len(run.trace_ids), run.complete) == (2, False)
    assert scored(store, []) == rebuild([first, second])


def test_calls_part_again_when_their_agent_spans_arrive(store):
    calls, agents = lone_calls(2), []
    for call in calls:
        agent = Trace(call.trace_id, call.start_ns - 1).agent("a")
        agent.span_id = call.parent_id = "a" * 16
        agents.append(agent)
    assert len(scored(store, calls)) == 1

    assert scored(store, agents) == rebuild(calls + agents)
    assert len(list(store.trajectories())) == 2


def test_past_the_limit_joining_stops_and_every_part_is_incomplete(store, monkeypatch):
    monkeypatch.setattr(_groups, "MOST_TRACES", 4)
    calls = lone_calls(6)
    assert scored(store, calls[:4]) == rebuild(calls[:4])

    runs = scored(store, calls[4:5], calls[5:])
    assert [len(run.trace_ids) for run in runs] == [4, 2]
    assert all("too many to join" in run.gaps[-1] for run in runs)
    assert [report.verdict for report in store.reports()] == ["incomplete"] * 2


def test_any_number_of_jobs_may_link_to_one_dispatcher(store, monkeypatch):
    monkeypatch.setattr(_groups, "MOST_TRACES", 4)
    source = trace(1).span()
    jobs = fanned_out(source, 9)

    assert scored(store, jobs[:6], [source], jobs[6:]) == rebuild([source, *jobs])


def in_random_batches(telemetry, chance, count):
    """Each batch is of one signal, as in OTLP."""
    batches = []
    for kind in (Span, LogRecord):
        items = [item for item in telemetry if isinstance(item, kind)]
        chance.shuffle(items)
        cuts = sorted(chance.choices(range(len(items) + 1), k=count - 1))
        batches += [items[start:end] for start, end in itertools.pairwise([0, *cuts, len(items)])]
    chance.shuffle(batches)
    return list(filter(None, batches))


def by_id(runs):
    return {run.run_id: run for run in runs}


@pytest.mark.parametrize("seed", range(3))
def test_any_order_and_batching_end_as_in_a_file(store, seed):
    chance = random.Random(seed)
    twins = lone_calls(4, first=10) + lone_calls(4, first=20)
    spans = [*twins, *itertools.chain(*bridged(30), *bridged(40))]
    for number in range(50, 70):
        each = trace(number, number / 10)
        top = each.span(links=linked_to(chance.choice(spans)) if chance.random() < 0.7 else [])
        thread = {"gen_ai.conversation.id": chance.choice("xy")}
        if chance.random() < 0.5:
            top = each.agent("a", top, asked=f"Job {number}", answered="Done.", extra=thread)
        if chance.random() < 0.7:
            each.tool(top, "work", {}, f"result {number}")
        spans += each.spans

    assert by_id(scored(store, *in_random_batches(spans, chance, 6))) == by_id(rebuild(spans))


def test_every_capture_is_one_run_however_it_arrives(data, start):
    collector = start(idle_timeout=0.05, checks="efficiency")
    captures = {}
    for path in sorted((data / "captures").glob("*.expected.json")):
        name = path.name.removesuffix(".expected.json")
        files = [each for each in path.parent.glob(f"{name}.*") if each != path]
        captures[name] = [item for batch in Inputs(files).batches() for item in batch.telemetry]
    assert captures
    # Some captures share a conversation id, so they are rebuilt together.
    everything = list(itertools.chain(*captures.values()))
    expected = by_id(rebuild(everything))
    batches = in_random_batches(everything, random.Random(1), 3)
    for batch, sender in zip(batches, itertools.cycle([send, send_by_grpc])):
        sender(collector, batch)
        collector.client.wait_until_scored()

    for name, telemetry in captures.items():
        traces = {item.trace_id for item in telemetry if item.trace_id}
        [run] = collector.client.trajectories(Selection(list(traces)))
        assert run == expected[run.run_id], name
        assert run.steps == rebuild(telemetry)[0].steps, name
    assert collector.rows("SELECT count(*), count(score) FROM runs") == [(len(captures),) * 2]
