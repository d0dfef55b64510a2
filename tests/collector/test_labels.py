"""People's labels on stored runs."""

import math
import time

import pytest

from tests.support.collector import agent_run
from tests.support.spans import NOW_NS, Trace, assistant, user
from tracejury.collector import connect
from tracejury.collector._direct import Direct
from tracejury.collector._judge import failed
from tracejury.collector._labels import SET_LABEL, Labelling
from tracejury.evaluator import evaluate
from tracejury.store import Selection
from tracejury.store._deleting import expired
from tracejury.store._store import Store
from tracejury.trajectory import TracejuryError, rebuild

RUN, OTHER = (agent_run(number)[0].trace_id for number in (1, 2))


@pytest.fixture
def near(db):
    with Store(db, create=True) as store:
        yield Direct(store)


def scored(store, spans):
    store.add(spans)
    store.wait_until_scored()


def label(store, *fields):
    assert store._ask(SET_LABEL, Labelling(*fields)) is None


def labels(store, columns="run_id, label"):
    rows = store.sql(f"SELECT {columns} FROM labels ORDER BY ALL").to_pylist()
    return [tuple(row.values()) for row in rows]


@pytest.mark.parametrize("is_far", [False, True])
def test_each_person_has_one_label_on_a_run_and_bad_ones_are_refused(request, start, is_far):
    store = start(score=False).client if is_far else request.getfixturevalue("near")
    [run] = rebuild(agent_run())
    store.save(run, evaluate(run))
    note = "'); DROP TABLE labels; -- \0<b>".ljust(2000, "é")

    label(store, RUN, "pass", "Fine", "zoë")
    label(store, RUN, "fail", note, " ZOË ")
    label(store, RUN, "fail")
    label(store, RUN, "pass", " ", " ")
    label(store, RUN, "pass", None, "Bo")
    label(store, RUN, None, None, "bo")
    for fields, fault in (
        (("' OR true --", "pass"), "no stored run has the id"),
        ((OTHER, None), f"no stored run has the id '{OTHER}'"),
        ((RUN, "pass", "n" * 2001, "zoë"), "a note may have 2,000 characters at most"),
        ((RUN, "pass", None, "n" * 101), "a name may have 100 characters at most"),
        ((RUN, "maybe"), "pass or fail"),
        ((RUN, "pass", "\ud800", "zoë"), "a label holds a value that cannot be stored"),
    ):
        with pytest.raises(TracejuryError, match=fault):
            label(store, *fields)
    assert labels(store, "label, note, labelled_by") == [
        ("fail", note, "ZOË"),
        ("pass", None, None),
    ]


def test_labels_outlive_new_reports_and_spans_and_go_with_their_run(near, tmp_path):
    tool, *rest = agent_run(1)
    scored(near, rest + agent_run(2))
    label(near, RUN, "fail", "Wrong order", "Ann")
    label(near, OTHER, "pass")
    given = labels(near, "*")

    scored(near, [tool])
    assert near._revise([(run, evaluate(run)) for run in near.trajectories()]) == 2
    near.backup(tmp_path / "copy")
    with connect(tmp_path / "copy") as copy:
        assert labels(copy, "*") == labels(near, "*") == given

    near.delete(Selection([RUN]))
    assert labels(near) == [(OTHER, "pass")]
    near._store.sweep(expired, time.time())
    assert labels(near) == []


def test_labels_follow_runs_that_are_joined_and_the_later_of_one_persons_stands(near):
    asked, reply = user("Question?"), assistant("Answer.")
    first = Trace(RUN, NOW_NS).model(None, [asked], reply)
    second = Trace(OTHER, NOW_NS + 10**7).model(
        None, [asked, reply, user("More?")], assistant("No.")
    )
    third = Trace("3" * 32, NOW_NS + 2 * 10**7).model(
        None, [user("More?"), assistant("No."), user("Sure?")], assistant("Yes.")
    )
    scored(near, [first, third])
    label(near, RUN, "pass", None, "ann")
    label(near, third.trace_id, "fail", None, "Ann")
    label(near, third.trace_id, "pass", None, "Bo")

    scored(near, [second])
    assert labels(near, "run_id, label, labelled_by") == [(RUN, "fail", "Ann"), (RUN, "pass", "Bo")]


def test_a_label_stays_with_its_agent_when_another_appears_in_the_trace(near):
    trace = Trace()
    earlier, later = (trace.agent(name, asked="Go", answered="Ok.") for name in "ab")
    scored(near, [later])
    label(near, later.trace_id, "fail")

    scored(near, [earlier])
    assert labels(near) == [(f"{later.trace_id}-{later.span_id}", "fail")]


def test_a_label_waits_for_a_run_that_could_not_be_rebuilt(near):
    tools = [agent_run(number)[0] for number in (1, 2)]
    scored(near, agent_run(1)[1:] + agent_run(2)[1:])
    label(near, RUN, "fail")
    label(near, OTHER, "pass")
    near.add(tools)
    backlog = near._store.backlog
    backlog.take_up()
    backlog.tie({}, backlog.untied(10))
    backlog.finish([failed(task, "too large") for task in backlog.due(math.inf, 10)])
    assert near._run_ids(Selection()) == []

    near.delete(Selection([OTHER]))
    near._queue_for_rescoring(Selection(), runs=False)
    near.wait_until_scored()
    assert labels(near) == [(RUN, "fail")]


def test_another_run_that_takes_the_id_does_not_take_the_label(near):
    def save(number):
        run = rebuild(agent_run(number))[0].model_copy(update={"run_id": "refund"})
        near.save(run, evaluate(run))

    save(1)
    label(near, "refund", "fail")
    save(1)
    assert labels(near) == [("refund", "fail")]
    save(2)
    assert labels(near) == []
