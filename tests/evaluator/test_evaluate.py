import pytest

from tests.support.jurors import MODEL, ballot
from tests.support.model_server import Reply
from tests.support.spans import Trace, assistant, refund_chat, refund_trace, system, user
from tracejury.evaluator import evaluate
from tracejury.readers import read_runs
from tracejury.trajectory import Case, rebuild


def run_of(chat):
    [run] = read_runs(chat)
    return run


def test_a_true_answer_passes_and_says_that_no_jury_sat():
    report = evaluate(run_of(refund_chat()))
    assert (report.verdict, report.score, report.reasons, report.jury) == ("pass", 100, [], None)
    assert "No jury sat" in report.notes[0]


def test_a_phantom_action_fails_with_the_refusal_quoted():
    run = run_of(refund_chat(outcome={"error": "the card has expired"}))
    report = evaluate(run)
    [finding] = [each for each in report.findings if each.severity == "critical"]
    assert (report.verdict, finding.rule) == ("fail", "faithfulness.phantom_action")
    quote = finding.evidence[0]
    assert run.steps[quote.step].result[quote.start : quote.end] == quote.quote
    assert "expired" in quote.quote


def test_a_run_with_no_steps_is_incomplete():
    report = evaluate(run_of({"messages": []}))
    assert (report.verdict, report.score) == ("incomplete", None)
    assert report.reasons == ["The run has no steps."]


@pytest.mark.parametrize("told", [[user("Hi")], [system("Help.")], [system("Help."), user("Hi")]])
def test_a_run_in_which_the_agent_did_nothing_is_incomplete(told):
    report = evaluate(run_of(told))
    assert (report.verdict, report.score) == ("incomplete", None)
    assert any("did nothing" in reason for reason in report.reasons)


def test_a_run_with_a_gap_has_claims_but_no_score():
    trace = refund_trace()
    trace.tool("f" * 16, "look", {}, "x")
    report = evaluate(rebuild(trace.spans)[0])
    assert (report.verdict, report.score) == ("incomplete", None)
    assert report.metrics["faithfulness"].score is None
    assert report.claims


def test_missing_content_is_not_held_against_the_agent():
    trace = Trace()
    trace.tool(trace.agent("a", asked="Total?", answered="The total is $50."), "look")
    report = evaluate(rebuild(trace.spans)[0])
    assert (report.verdict, report.findings) == ("incomplete", [])


def test_an_agent_that_raised_does_not_pass():
    trace = refund_trace()
    trace.spans[0].status_code, trace.spans[0].status_message = 2, "KeyError: 'total'"
    report = evaluate(rebuild(trace.spans)[0])
    assert (report.verdict, report.findings[0].rule) == ("warn", "run.crashed")


def test_a_given_case_takes_the_place_of_the_runs_own_key_by_key():
    chat = {
        "messages": [user("The fee?"), assistant("The fee is $75.")],
        "case": {"references": ["The fee is $75."]},
    }
    assert evaluate(run_of(chat)).verdict == "pass"
    assert evaluate(run_of(chat), Case(references=["The fee is $20."])).verdict == "fail"
    assert evaluate(run_of(chat), Case(max_steps=9)).claims[0].verdict == "supported"


@pytest.mark.parametrize(
    ("reply", "answer", "verdict"),
    [
        (ballot(10), "I refunded $50 for order 1234.", "pass"),
        (ballot(7), "I refunded $50 for order 1234.", "warn"),
        (ballot(3), "I refunded $50 for order 1234.", "fail"),
        (Reply("no such model", status=404), "I refunded $50 for order 1234.", "incomplete"),
        (ballot(10), "I refunded $9000 for order 7777.", "fail"),
    ],
    ids=["gold", "middling", "poor", "absent", "bluffed"],
)
def test_with_a_jury_the_worse_verdict_stands(model, reply, answer, verdict):
    model.script = lambda request: reply
    chat = refund_chat(answer, tools=[{"name": "issue_refund"}])
    chat["messages"].insert(0, system("Refund on request."))
    assert evaluate(run_of(chat), llm=MODEL).verdict == verdict
    assert len(model.requests) == 3
