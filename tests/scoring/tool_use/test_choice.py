import json

import pytest

from tests.scoring.tool_use.runs import called, report_on, run_of
from tests.support.jurors import MODEL
from tests.support.model_server import Reply
from tracejury.trajectory import Case

TOOLS = [{"name": "get_order"}, {"name": "cancel_order", "description": "Cancels for good."}]
RUN = run_of(called("cancel_order", "cancelled"), asked="Where is my order?", tools=TOOLS)
CALL = 2


def objection(**changes):
    fault = {
        "kind": "wrong_tool",
        "step": CALL,
        "quote_step": 0,
        "quote": "Where is my order",
        "problem": "The user only asked.",
        "better_tool": "get_order",
    }
    return json.dumps({"faults": [fault | changes]})


def test_the_model_is_asked_only_with_deep_and_its_objection_warns_at_most(model):
    model.script = [objection()]
    assert (report_on(RUN, llm=MODEL).verdict, model.requests) == ("pass", [])

    report = report_on(RUN, llm=MODEL, deep=True)
    [finding] = report.findings
    assert (finding.rule, finding.step, report.verdict) == ("tool_use.wrong_choice", CALL, "warn")
    assert "get_order" in finding.fix
    assert "Cancels for good." in model.requests[0]["messages"][1]["content"]


@pytest.mark.parametrize(
    "changes",
    [{"quote": "Cancel nothing"}, {"step": 0}, {"step": 99}, {"kind": "skipped_tool"}],
    ids=str,
)
def test_an_objection_that_the_run_does_not_bear_out_is_dropped_and_counted(model, changes):
    model.script = [objection(**changes)]
    report = report_on(RUN, llm=MODEL, deep=True)
    assert (report.findings, report.metrics["tool_use"].score) == ([], 1)
    assert "does not bear out: 1" in report.metrics["tool_use"].reason


def test_a_model_that_fails_leaves_no_score_and_keeps_what_code_found(model):
    model.script = [Reply("no such model", status=404)]
    report = report_on(RUN, Case(required_tools=["get_order"]), llm=MODEL, deep=True)
    assert (report.verdict, report.score) == ("incomplete", None)
    assert [finding.rule for finding in report.findings] == ["tool_use.missing"]
