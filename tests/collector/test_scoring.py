from dataclasses import replace

import pytest

from tests.support.collector import agent_run, eventually, send
from tests.support.jurors import MODEL, ballot
from tracejury.collector import Collector, _judge, _round, _scoring
from tracejury.store._database import StoreFailedError
from tracejury.trajectory import TracejuryError, rebuild

NEVER = 3600


def test_a_run_is_scored_when_its_root_arrives_and_not_before(start):
    collector = start(idle_timeout=NEVER)
    tool, model, agent = agent_run()
    send(collector, [tool, model])

    early = eventually(lambda: collector.rows("SELECT verdict, score, complete FROM runs"))
    assert early == [("incomplete", None, False)]
    with pytest.raises(TracejuryError, match="still to be scored"):
        collector.client.wait_until_scored(0.1)
    assert "idle timeout" in collector.rows("SELECT reason FROM unscored")[0][0]

    send(collector, [agent])
    collector.client.wait_until_scored()
    assert collector.rows(
        "SELECT run_id, verdict, score >= 80, agent, input_tokens, final_answer FROM runs"
    ) == [(agent.trace_id, "pass", True, "support", 113, "Order A1001 has shipped.")]
    assert collector.rows("FROM unscored") == []


def test_a_run_with_no_agent_span_closes_after_the_idle_period(start):
    collector = start(idle_timeout=0.2)
    send(collector, [replace(agent_run()[1], parent_id=None)])
    collector.client.wait_until_scored()

    assert collector.rows("SELECT complete, model_calls FROM runs") == [(True, 1)]


def test_a_run_that_pauses_has_no_score_until_it_ends_and_a_late_span_scores_it_again(start):
    collector = start(idle_timeout=0.1)
    tool, model, agent = agent_run()
    seen = []
    for span in (tool, agent, model):
        send(collector, [span])
        collector.client.wait_until_scored()
        seen += collector.rows("SELECT score IS NOT NULL, model_calls FROM runs")

    assert seen == [(False, 0), (True, 0), (True, 1)]
    assert collector.rows("SELECT count(*) FROM steps WHERE kind = 'tool'") == [(1,)]


def test_agents_seen_before_their_parent_leave_no_runs_of_their_own(start):
    collector = start(idle_timeout=0.1)
    outer = agent_run()[-1]
    inner = [
        replace(outer, span_id=f"{n:016x}", parent_id=outer.span_id, start_ns=outer.start_ns + n)
        for n in (7, 8)
    ]
    send(collector, inner)
    collector.client.wait_until_scored()
    assert len(collector.rows("FROM runs")) == 2

    send(collector, [outer])
    collector.client.wait_until_scored()
    for table in ("runs", "steps", "scores"):
        assert collector.rows(f"SELECT DISTINCT run_id FROM {table}") == [(outer.trace_id,)]


def test_traces_that_give_no_run_say_why_and_hold_up_no_other(start, monkeypatch):
    good, crashing = agent_run(1), agent_run(2)
    plain = replace(agent_run(3)[-1], attributes={"http.route": "/"})

    def fragile(spans, **options):
        if spans[0].trace_id == crashing[0].trace_id:
            raise KeyError("surprise")
        return rebuild(spans, **options)

    monkeypatch.setattr(_judge, "rebuild", fragile)
    collector = start()
    send(collector, [*crashing, plain, *good])
    collector.client.wait_until_scored()

    assert collector.rows("SELECT run_id FROM runs") == [(good[0].trace_id,)]
    assert collector.rows("FROM unscored ORDER BY trace_id") == [
        (crashing[0].trace_id, "failed", "KeyError('surprise')"),
        (plain.trace_id, "skipped", "the trace holds no agent activity"),
    ]


def test_runs_that_lose_their_id_to_a_later_one_are_listed(start):
    collector = start()
    agents = [agent_run(number)[-1] for number in (1, 2, 3)]
    for agent in agents:
        agent.attributes["tracejury.run.id"] = "same"
    for batch in (agents[:1], agents[1:]):
        send(collector, batch)
        collector.client.wait_until_scored()

    assert collector.rows("SELECT trace_ids FROM runs") == [([agents[2].trace_id],)]
    assert collector.rows("SELECT trace_id, reason FROM unscored ORDER BY ALL") == [
        (agent.trace_id, "a later run has the same id, same") for agent in agents[:2]
    ]


def test_what_was_only_stored_is_scored_after_a_restart(db, start):
    with Collector(db, grpc_port=0, http_port=0, score=False) as storing:
        send(storing, agent_run())

    collector = start()
    collector.client.wait_until_scored()
    assert collector.rows("SELECT verdict FROM runs") == [("pass",)]


def test_a_collector_that_does_not_score_says_so(start):
    collector = start(score=False)
    send(collector, agent_run())

    with pytest.raises(TracejuryError, match="--no-score"):
        collector.client.wait_until_scored()
    assert collector.rows("SELECT state, reason FROM unscored") == [
        ("pending", "waiting for a scorer")
    ]
    assert collector.rows("FROM runs") == []


def test_the_jury_sits_once_and_only_on_a_complete_run(start, model):
    model.script = lambda request: ballot(9)
    collector = start(llm=MODEL, idle_timeout=NEVER)
    *children, agent = agent_run()
    send(collector, children)
    eventually(lambda: collector.rows("FROM runs"))
    assert model.requests == []

    send(collector, [agent])
    collector.client.wait_until_scored(120)
    assert collector.rows("SELECT DISTINCT score FROM scores WHERE source = 'jury'") == [(9,)]
    asked = len(model.requests)

    send(collector, [agent, replace(children[0], span_id="f" * 16, attributes={})])
    collector.client.wait_until_scored()
    assert len(model.requests) == asked
    assert collector.rows("SELECT certification IS NOT NULL FROM runs") == [(True,)]


def test_a_trace_that_the_store_cannot_read_is_singled_out(start, monkeypatch):
    poison, read = agent_run(7)[0].trace_id, _round.first_bundles

    def fragile(database, bundles):
        if [poison] in bundles:
            raise StoreFailedError("out of memory")
        return read(database, bundles)

    monkeypatch.setattr(_round, "first_bundles", fragile)
    monkeypatch.setattr(_scoring, "_PAUSE_AFTER_ERROR", 0)
    collector = start(idle_timeout=0.05)
    send(collector, [span for number in range(12) for span in agent_run(number)])
    collector.client.wait_until_scored()

    assert collector.rows("SELECT count(score) FROM runs") == [(11,)]
    assert collector.rows("SELECT trace_id, state FROM unscored") == [(poison, "failed")]
