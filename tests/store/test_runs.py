import math

import pytest

from tests.support.collector import agent_run
from tracejury.collector._crew import Crew
from tracejury.collector._judge import Brief, score
from tracejury.collector._round import Round
from tracejury.scoring._jury_report import JuryMetric, JuryResult
from tracejury.scoring._report import Claim, Evidence, Finding, Metric, Report
from tracejury.semconv._operation import Usage
from tracejury.store._schema import PUBLIC_TABLES, RUN_TABLES
from tracejury.store._traces import first_bundles
from tracejury.trajectory import Step, TracejuryError, Trajectory
from tracejury.trajectory._model import Decision

QUOTE = Evidence(step=0, quote="no", start=0, end=2)
TRAJECTORY = Trajectory(
    run_id="r",
    goal="Refund me",
    usage=Usage(5, 7, 0.25),
    steps=[
        Step(kind="tool", name="refund", arguments={"id": b"\xff"}, result="no", status="error"),
        Step(kind="model", name="m", usage=Usage(5, 7)),
    ],
    decisions=[Decision(outcome="halt", failure="budget", reason="spent", budget={"usd": 1})],
)
REPORT = Report(
    run_id="r",
    verdict="fail",
    score=12.5,
    metrics={"safety": Metric(status="scored", score=0.5)},
    claims=[Claim(text="Refunded", verdict="unsupported", evidence=[QUOTE])],
    findings=[Finding(rule="a.b", severity="high", step=0, message="m", fix="f")],
    jury=JuryResult(
        metrics={"safety": JuryMetric(score=9, confidence=1, severity="pass")}, certification="GOLD"
    ),
)


def rows(store, query):
    return [tuple(row.values()) for row in store.sql(query).to_pylist()]


def score_due(store):
    store.backlog.take_up()
    Round(store, Crew(Brief())).tie_some()
    return [
        score(Brief(), task, *first_bundles(store.database, [task.trace_ids]))
        for task in store.backlog.due(-math.inf, 10)
    ]


def test_a_run_fills_every_public_table(store):
    store.save(TRAJECTORY, REPORT)

    assert rows(
        store,
        """SELECT run_id, verdict, score, goal, halted, steps, tool_calls, errors, cost_usd,
                  certification FROM runs""",
    ) == [("r", "fail", 12.5, "Refund me", True, 2, 1, 1, 0.25, "GOLD")]
    assert rows(store, "SELECT step, kind, name, status, output_tokens FROM steps") == [
        (0, "tool", "refund", "error", None),
        (1, "model", "m", "ok", 7),
    ]
    assert rows(store, "SELECT source, metric, score FROM scores") == [
        ("index", "safety", 0.5),
        ("jury", "safety", 9),
    ]
    assert rows(store, "SELECT verdict, evidence->>'$[0].quote' FROM claims") == [
        ("unsupported", "no")
    ]
    assert rows(store, "SELECT rule, severity, step FROM findings") == [("a.b", "high", 0)]
    assert rows(store, "SELECT outcome, budget->>'usd' FROM decisions") == [("halt", "1")]
    assert (list(store.trajectories()), list(store.reports())) == ([TRAJECTORY], [REPORT])


def test_saving_again_leaves_nothing_of_the_old_result(store):
    store.save(TRAJECTORY, REPORT)
    store.save(Trajectory(run_id="r"), Report(run_id="r", verdict="incomplete"))

    assert [store.sql(f"FROM {table}").num_rows for table in RUN_TABLES] == [1, 0, 0, 0, 0, 0]


def test_a_report_on_another_run_is_refused(store):
    with pytest.raises(TracejuryError, match="not on run other"):
        store.save(Trajectory(run_id="other"), REPORT)


def test_a_span_that_comes_during_scoring_stays_queued(store):
    tool, model, agent = agent_run()
    store.add([model, agent])
    outcomes = score_due(store)
    store.add([tool])
    store.backlog.finish(outcomes)
    assert rows(store, "SELECT tool_calls FROM runs") == [(0,)]

    store.backlog.finish(score_due(store))
    assert rows(store, "SELECT tool_calls FROM runs") == [(1,)]
    assert score_due(store) == []


def test_a_result_saved_during_scoring_is_not_overwritten(store):
    spans = agent_run()
    run_id = spans[0].trace_id
    store.add(spans)
    outcomes = score_due(store)
    mine = REPORT.model_copy(update={"run_id": run_id})
    store.save(Trajectory(run_id=run_id, trace_ids=[run_id]), mine)
    store.backlog.finish(outcomes)

    assert list(store.reports()) == [mine]


def test_traces_that_share_a_run_are_rebuilt_together(store):
    first, second = agent_run(1), agent_run(2)
    traces = [first[0].trace_id, second[0].trace_id]
    store.save(Trajectory(run_id="r", trace_ids=traces), REPORT)
    store.add(second)

    [outcome] = score_due(store)
    assert sorted(outcome.task.trace_ids) == traces


def test_the_manual_names_every_public_column(store, pytestconfig):
    manual = (pytestconfig.rootpath / "docs/sql.md").read_text()
    shared = manual.partition("\n### ")[0]

    for table in PUBLIC_TABLES:
        section = manual.partition(f"### `{table}`")[2].partition("\n#")[0] + shared
        columns = store.sql(f"FROM {table}").column_names
        assert [name for name in columns if f"`{name}`" not in section] == [], table
