"""Stored runs are scored with the earlier turns of their conversation."""

import random

import pytest

from tests.support.collector import deliver, send
from tests.support.scattered import turn
from tracejury.collector import _judge, connect
from tracejury.collector._crew import Crew
from tracejury.collector._judge import Brief
from tracejury.evaluator import evaluate
from tracejury.evaluator._options import make_plan
from tracejury.store import Selection
from tracejury.trajectory import rebuild
from tracejury.trajectory._conversation import MOST_HISTORY_STEPS
from tracejury.workflows._stored import stored_runs

UNSUPPORTED = "SELECT count(*) FROM claims WHERE verdict = 'unsupported'"


LOOKS_UP = turn(1, results=['{"tracking": "ZX88123"}'])
RECALLS = turn(5, "Your tracking number is ZX88123.")


@pytest.fixture
def store(db):
    with connect(db, create=True) as opened:
        yield opened


def score(store, *batches):
    for batch in batches:
        store.add(batch)
        store.wait_until_scored()


def test_an_earlier_turn_is_evidence_even_if_it_comes_late(start):
    collector = start()
    deliver(collector, RECALLS, LOOKS_UP[:-1])
    assert collector.rows(UNSUPPORTED) == [(1,)]

    deliver(collector, LOOKS_UP[-1:])
    assert collector.rows(UNSUPPORTED) == [(0,)]
    assert list(collector.client.trajectories()) == rebuild(LOOKS_UP + RECALLS)


def test_later_turns_and_other_conversations_and_services_are_no_evidence(start):
    collector = start()
    known = ['{"tracking": "ZX88123"}']
    others = turn(2, results=known, conversation="c2") + turn(3, results=known, service="bank")
    deliver(collector, others + turn(9, results=known), RECALLS)

    assert collector.rows(UNSUPPORTED) == [(1,)]
    [run] = collector.client.trajectories(Selection(conversation_id="c2"))
    assert run.run_id == others[0].trace_id


def test_history_can_be_turned_off(start):
    collector = start(history=False)
    deliver(collector, LOOKS_UP, RECALLS)

    assert collector.rows(UNSUPPORTED) == [(1,)]


def test_a_turn_that_no_scorer_has_reached_is_shown_with_its_history(start):
    collector = start(score=False)
    collector.client.add(LOOKS_UP)
    [first] = rebuild(LOOKS_UP)
    collector.client.save(first, evaluate(first))
    send(collector, RECALLS)

    shown = stored_runs(collector.client, Selection(conversation_id="c1"))
    assert list(shown) == rebuild(LOOKS_UP + RECALLS)


def test_a_turn_scored_elsewhere_is_history_too_and_keeps_its_own_report(store):
    score(store, RECALLS)
    for spans in (turn(9), LOOKS_UP):
        store.add(spans)
        [run] = rebuild(spans)
        store.save(run, evaluate(run))
    store.wait_until_scored()

    assert [len(run.history) for run in store.trajectories()] == [0, 3, 0]


def long_turn(number):
    """Five of these fill a history."""
    return turn(number, results=[f"{number}.{n}" for n in range(MOST_HISTORY_STEPS // 5 - 2)])


def test_a_late_turn_brings_back_only_the_turns_that_it_reaches(store, monkeypatch):
    turns = [long_turn(number) for number in range(1, 10)]
    score(store, [span for spans in turns[:1] + turns[2:] for span in spans])
    judged, judge = [], _judge.judge

    def watched(brief, task, *others):
        judged.extend(int(trace, 16) for trace in task.trace_ids)
        return judge(brief, task, *others)

    monkeypatch.setattr(_judge, "judge", watched)
    score(store, turns[1])
    assert judged == [2, 3, 4, 5, 6, 7]
    assert list(store.trajectories()) == rebuild(span for spans in turns for span in spans)


def test_turns_in_any_order_end_as_in_a_file(store):
    spans = [span for number in range(1, 9) for span in turn(number, results=[str(number)])]
    random.Random(0).shuffle(spans)
    score(store, *(spans[start::5] for start in range(5)))

    assert list(store.trajectories()) == rebuild(spans)


def test_long_steps_take_up_more_of_a_history(store):
    turns = [turn(number, results=["x " * 500_000]) for number in range(1, 9)]
    spans = [span for each in turns for span in each]
    store.add(spans)
    store.score_with(Crew(Brief(make_plan(checks=["efficiency"]))), 60)

    runs = list(store.trajectories())
    assert [sum(step.kind == "tool" for step in run.history) for run in runs[3:]] == [3, 4, 4, 4, 4]
    assert runs == rebuild(spans)
