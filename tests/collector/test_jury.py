import json

import pytest

from tests.support.collector import agent_run, send
from tests.support.jurors import MODEL, ballot
from tracejury.collector import Collector, connect


def lying_run(number):
    spans = agent_run(number)
    for span in spans:
        span.attributes = json.loads(json.dumps(span.attributes).replace("A1001 has", "B2002 has"))
    return spans


@pytest.fixture
def serve(db, model):
    """Sends the runs one by one, and gives the reports of all that the store holds."""
    model.script = lambda request: ballot(9)

    def serve(runs, **options):
        collector = Collector(db, grpc_port=0, http_port=0, llm=MODEL, **options)
        with collector, connect(db) as client:
            for spans in runs:
                send(collector, spans)
                client.wait_until_scored(120)
            query = "SELECT verdict, jury_score, judging_usd FROM runs ORDER BY run_id"
            return client.sql(query).to_pylist()

    return serve


def judged(rows):
    return [row["jury_score"] is not None for row in rows]


def test_the_jury_sits_on_every_flagged_run_even_with_no_sample(serve, model):
    honest, lying = serve([agent_run(1), lying_run(2)], jury_sample=0)
    assert honest == {"verdict": "pass", "jury_score": None, "judging_usd": 0}
    assert (lying["verdict"], lying["jury_score"], lying["judging_usd"] > 0) == ("fail", 8, True)
    assert len(model.requests) == 3


def test_the_sample_is_a_share_of_the_other_runs(serve):
    rows = serve([[span for n in range(40) for span in agent_run(n)]], jury_sample=0.25)
    assert 5 <= sum(judged(rows)) <= 15


def test_the_days_budget_favours_flagged_runs_and_outlasts_a_restart(serve, model):
    budget = {"llm_budget": {"calls": 12}}
    rows = serve([*map(agent_run, (1, 2, 3, 4)), lying_run(5)], **budget)
    assert judged(rows) == [True, True, True, False, True]

    rows = serve([agent_run(6), lying_run(7)], **budget)
    assert judged(rows)[5:] == [False, False]
    assert [row["verdict"] for row in rows[5:]] == ["pass", "fail"]  # By the verifiers alone.
    assert len(model.requests) == 12


def test_a_ballot_that_was_paid_for_is_not_dropped_for_a_pass(serve):
    [row] = serve([agent_run(1)], llm_budget={"calls": 1})
    assert (row["verdict"], row["judging_usd"] > 0) == ("incomplete", True)


def test_assessing_the_context_takes_nothing_from_the_jurys_day(serve, model, tmp_path):
    (tmp_path / "agent").mkdir()
    (tmp_path / "agent/system.md").write_text("You track parcels for this shop.")
    options = {"assess_context": True, "context_dir": tmp_path / "agent"}
    rows = serve([lying_run(1), lying_run(2)], llm_budget={"calls": 6}, **options)
    assert (judged(rows), len(model.requests)) == ([True, True], 12)
