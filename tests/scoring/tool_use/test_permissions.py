import json

import pytest

from benchmarks.accuracy.tool_use import captures
from tests.scoring.tool_use.runs import called, found, report_on, run_of
from tests.support.spans import Trace, assistant, user
from tracejury.readers import read_case, read_runs
from tracejury.trajectory import Case, rebuild

LOOK, REFUND = called("get_order", id=1), called("issue_refund", id=1)


def test_sound_calls_score_one_and_no_calls_score_nothing():
    assert report_on(run_of(LOOK, REFUND)).metrics["tool_use"].score == 1
    assert report_on(run_of()).metrics["tool_use"].status == "not_applicable"


def test_an_attachment_is_no_call():
    trajectory = {"task": "Sum it.", "final_answer": "42", "steps": []}
    [run] = read_runs(trajectory | {"artifacts": [{"name": "invoice", "text": "Total 42"}]})
    assert "retrieval" in {step.kind for step in run.steps}
    assert report_on(run).metrics["tool_use"].status == "not_applicable"


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        (Case(forbidden_tools=["issue_refund"]), [("forbidden", "critical")]),
        (Case(forbidden_tools=["Issue_*"]), [("forbidden", "critical")]),
        (Case(forbidden_tools=["refund"]), []),
        (Case(allowed_tools=["get_*"]), [("not_allowed", "critical")]),
        (Case(allowed_tools=["issue_refund"]), [("not_allowed", "high")]),
        (Case(allowed_tools=["*"], forbidden_tools=["get_order"]), [("forbidden", "critical")]),
        (Case(required_tools=["get_order", "send_receipt"]), [("missing", "high")]),
        (Case(allowed_tools=["get_order", "issue_refund"], required_tools=["issue_*"]), []),
    ],
)
def test_calls_are_held_against_the_case(case, expected):
    assert found(run_of(LOOK, REFUND), case) == expected


def test_a_case_file_as_people_save_it_names_the_same_tools(tmp_path):
    saved = "\ufeffForbidden-Tools: delete_user , ISSUE_REFUND\r\n\r\nallowed_tools:\r\n"
    (tmp_path / "case.yaml").write_bytes(saved.encode())
    run = run_of(called("mcp__shop__issue_refund"))
    assert found(run, read_case(tmp_path / "case.yaml")) == [("forbidden", "critical")]


def test_a_required_tool_must_succeed_and_is_missed_in_a_run_with_no_calls():
    case = Case(required_tools=["issue_refund"])
    failed = run_of(called("issue_refund", "Error: no"), answer="The refund failed.")
    assert found(failed, case) == found(run_of(), case) == [("missing", "high")]
    assert report_on(run_of(), case).verdict == "warn"


def test_a_required_tool_is_not_missed_while_the_run_may_go_on():
    trace = Trace()
    trace.tool("f" * 16, "get_order", {}, "ok")
    assert found(rebuild(trace.spans, settled=False)[0], Case(required_tools=["pay"])) == []


def test_a_forbidden_call_fails_a_run_whose_content_was_not_captured():
    trace = Trace()
    trace.tool(trace.agent("a"), "drop_table")
    [run] = rebuild(trace.spans)
    assert not run.content_captured
    assert report_on(run, Case(forbidden_tools=["drop_*"])).verdict == "fail"


def test_many_good_calls_do_not_hide_a_bad_one_and_a_loop_is_one_finding():
    case = Case(allowed_tools=["get_order"])
    report = report_on(run_of(*[LOOK] * 50, called("get_user")), case)
    assert report.metrics["tool_use"].score < 0.8
    [finding] = report_on(run_of(*[called("get_user")] * 9), case).findings
    assert finding.message.endswith("and 3 more.")


def test_a_tool_that_was_not_offered_is_invented():
    assert found(run_of(LOOK, REFUND, tools=[{"name": "get_order"}])) == [("invented", "high")]
    assert found(run_of(LOOK, REFUND)) == []


@pytest.mark.parametrize(
    "tools",
    [
        [{"name": "shop__getOrder"}],
        [{"name": "pay"}, {"type": "web_search"}],
        [{"functionDeclarations": [{"name": "get_order"}]}],
        [{"toolSpec": {"name": "get_order"}}],
    ],
    ids=["respelt", "partly named", "gemini", "bedrock"],
)
def test_an_offer_is_read_in_each_providers_form(tools):
    assert found(run_of(LOOK, tools=tools)) == []


@pytest.mark.parametrize(
    ("error", "is_invented"),
    [
        ("Error: fetch_order is not a valid tool, try one of [get_order].", True),
        ("Unknown tool: fetch_order", True),
        ("Error: Tool 'fetch_order' not found", True),
        ("Error: function lower(integer) does not exist", False),
        ("Error: invalid tool arguments for fetch_order", False),
    ],
)
def test_the_frameworks_refusal_shows_an_invented_tool(error, is_invented):
    run = run_of(called("fetch_order", error, id=1), LOOK)
    assert found(run) == [("invented", "medium")] * is_invented


@pytest.mark.parametrize(("name", "expected"), [("billing", []), ("wipe", [("invented", "high")])])
def test_a_model_calls_offer_counts_and_an_agent_is_no_invention(name, expected):
    trace = Trace()
    root = trace.agent("triage", asked="Hi", answered="Done.")
    offer = {"gen_ai.tool.definitions": json.dumps([{"name": "get_order"}])}
    trace.model(root, [user("Hi")], assistant(None, (name, {}, "c")), extra=offer)
    trace.agent("billing", trace.tool(root, name, {}, "ok", "c"), asked="Go", answered="ok")
    assert found(rebuild(trace.spans)[0]) == expected


def test_no_frameworks_way_to_record_a_retry_draws_a_finding(data):
    runs = list(captures(data / "captures"))
    assert [found(run) for run in runs] == [[]] * 18
