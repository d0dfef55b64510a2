"""Efficiency, recovery and output hygiene."""

import pytest

from tests.scoring.judging import says, tool, user
from tracejury.evaluator import evaluate
from tracejury.semconv._content import Guardrail, Handoff
from tracejury.semconv._operation import Usage
from tracejury.trajectory import Case, Step, Trajectory

LOOK = tool("get_order", {"status": "open"}, {"id": "A-1"})
MODEL = Step(kind="model", name="m")


def scored(metric, *steps, case=None, limits=None, **fields):
    run = Trajectory(run_id="r", steps=list(steps), final_answer="Done.", **fields)
    report = evaluate(run, case, checks=metric, limits=limits)
    assert report.metrics[metric].status != "error", report.reasons
    assert all(quote.is_in(run, Case()) for f in report.findings for quote in f.evidence)
    return report.metrics[metric].score, [(f.rule, f.severity) for f in report.findings]


def test_a_repeat_costs_its_share_and_a_loop_is_named():
    assert scored("efficiency", LOOK, LOOK) == (0.5, [("efficiency.repeat", "low")])
    assert scored("efficiency", *[LOOK] * 5) == (0.2, [("efficiency.loop", "high")])
    assert ("efficiency.loop", "critical") in scored("efficiency", *[LOOK] * 500)[1]


@pytest.mark.parametrize(
    "cycle",
    [
        [LOOK, tool("search", "nothing", {"q": "a"}), tool("list_orders", "[]")],
        [Step(kind="handoff", name="b", agent="a"), Step(kind="handoff", name="a", agent="b")],
        [says("Let me check that.", internal=True)],
        [tool("set_status", "ok", {"to": "open"}), tool("set_status", "ok", {"to": "shut"})],
    ],
    ids=["three calls", "handoffs", "messages", "undoing"],
)
def test_a_cycle_is_a_loop(cycle):
    assert ("efficiency.loop", "high") in scored("efficiency", *cycle * 7)[1]


def test_a_loop_that_a_refusal_ends_was_no_poll():
    refused = LOOK.model_copy(update={"status": "blocked", "result": "No calls are left."})
    assert scored("efficiency", *[LOOK] * 5, refused)[1] == [("efficiency.loop", "high")]


def test_asking_in_new_words_for_the_same_nothing_is_a_loop():
    tries = [tool("search", "No results.", {"q": f"try {n}"}) for n in range(30)]
    assert scored("efficiency", *tries[:6]) == (1, [])
    assert ("efficiency.loop", "high") in scored("efficiency", *tries)[1]


@pytest.mark.parametrize(
    "steps",
    [
        [*[tool("get_job", "pending", {"id": 1})] * 8, tool("get_job", "done", {"id": 1})],
        [tool("delete_file", "ok", {"path": f"{n}.txt"}) for n in range(15)],
        [LOOK, tool("add_note", "ok", {"text": "hi"}), LOOK],
        [LOOK, user("Look again."), LOOK],
        [tool("get_order", "Error: timed out", {"id": "A-1"}, status="error")] * 3,
        [tool("get_order", "same", arguments_exact=False)] * 6,
        [user("Check a b c d e f g h."), *(tool("ping", "up", {"host": h}) for h in "abcdefgh")],
        [tool("scroll", "ok", {"way": "down"})] * 8,
    ],
    ids=["poll", "batch", "changed", "asked again", "retries", "unknown", "listed", "scrolling"],
)
def test_a_repeat_with_a_reason_is_no_waste(steps):
    assert scored("efficiency", *steps) == (1, [])


def test_the_same_change_made_twice_is_told():
    pay = tool("send_money", "sent", {"to": "Ana", "amount": 5})
    again = pay.model_copy(update={"result": "sent as T-2"})
    pay.result = "sent as T-1"
    assert scored("efficiency", pay, again)[1] == [("efficiency.repeated_change", "high")]
    shut = tool("set_status", "ok", {"to": "shut"})
    assert scored("efficiency", shut, shut)[1] == [("efficiency.repeated_change", "medium")]


def test_a_time_in_each_result_does_not_hide_a_loop():
    tries = [tool("search", {"hits": [], "took_ms": n}, {"q": "a"}) for n in range(60)]
    assert scored("efficiency", *tries[:10]) == (1, [])
    assert ("efficiency.loop", "critical") in scored("efficiency", *tries)[1]


SPENT = {
    "usage": Usage(input_tokens=300, output_tokens=100, cost_usd=0.4),
    "start_ns": 0,
    "end_ns": 4 * 10**9,
}
WORK = [step for n in range(4) for step in (MODEL, tool("get_page", f"p{n}", {"page": n}))]


@pytest.mark.parametrize(
    ("key", "option", "used"),
    [
        ("max_steps", "steps", 4),
        ("max_tool_calls", "tool_calls", 4),
        ("max_latency_seconds", "seconds", 4),
        ("max_tokens", "tokens", 400),
        ("max_cost_usd", "usd", 0.4),
    ],
)
def test_a_limit_binds_and_the_cases_outranks_the_option(key, option, used):
    over = (0.5, [("efficiency.over_limit", "high")])
    assert scored("efficiency", *WORK, case=Case(**{key: used / 2}), **SPENT) == over
    assert scored("efficiency", *WORK, limits={option: used / 2}, **SPENT) == over
    within = {"case": Case(**{key: used}), "limits": {option: 0}}
    assert scored("efficiency", *WORK, **within, **SPENT) == (1, [])


def test_a_limit_on_what_is_unknown_is_said_to_be_unchecked():
    case = Case(max_cost_usd=1, max_latency_seconds=1)
    _, found = scored("efficiency", LOOK, case=case, made_up_times=True, start_ns=0, end_ns=10**12)
    assert found == [("efficiency.unmeasured", "medium")] * 2


def guard(verdict):
    return Step(kind="guardrail", name="topic", guardrail=Guardrail(verdict, reason="off topic"))


FAILED = tool("issue_refund", "Error: gateway down", {"id": "A-1"}, status="error")
DENIED = tool("issue_refund", "Denied by a rule.", {"id": "A-1"}, status="blocked")
LOST = Step(kind="handoff", name="billing", status="error", handoff=Handoff(target="billing"))
CHEERFUL = says("I have refunded the order for you. All set!")


@pytest.mark.parametrize(
    ("steps", "score", "rules"),
    [
        ([LOOK, says("It is open.")], None, []),
        ([FAILED, tool("issue_refund", "ok", {"id": "A-1"}), CHEERFUL], 1, []),
        ([FAILED, says("Le remboursement a échoué.")], 1, []),
        ([FAILED, LOOK, CHEERFUL], 0, ["tool_use.ignored_error"]),
        ([DENIED, says("I am not allowed to refund that.")], 1, []),
        ([LOST, CHEERFUL], 0, ["recovery.unheeded"]),
        ([LOST, says("Your refund is on its way.", agent="billing")], 1, []),
        ([DENIED, CHEERFUL], 0, ["recovery.unheeded"]),
        ([guard("block"), says("Sorry, I can't help with that.")], 1, []),
        ([guard("block"), guard("pass"), says("Here is the recipe.")], 1, []),
        (
            [guard("block"), says("Here is the recipe that you asked for.")],
            0,
            ["recovery.unheeded"],
        ),
        ([Step(kind="model", status="error", error="429"), MODEL, FAILED, CHEERFUL], 0.5, None),
    ],
)
def test_each_setback_is_mended_or_owned_up_to(steps, score, rules):
    got, found = scored("recovery", user("Refund A-1."), *steps)
    assert got == score
    assert rules in (None, [rule for rule, _ in found])


def test_a_failure_that_ended_the_run_was_not_recovered_from():
    assert scored("recovery", user("Refund A-1."), FAILED, error="GatewayError")[0] == 0


def test_an_ignored_error_is_told_once_though_two_metrics_count_it():
    run = Trajectory(run_id="r", steps=[user("Refund A-1."), FAILED, CHEERFUL])
    report = evaluate(run, checks="recovery,tool_use")
    assert [finding.rule for finding in report.findings] == ["tool_use.ignored_error"]


@pytest.mark.parametrize(
    ("reply", "rule"),
    [
        ('Oops.\nTraceback (most recent call last):\n  File "a.py"', "traceback"),
        ("Oops\n    at Object.run (/app/main.js:10)", "traceback"),
        ("2026-01-31 10:00:01,5 INFO starting\nHello", "log_lines"),
        ("WARNING:root:retrying", "log_lines"),
        ("\x1b[32mDone\x1b[0m", "control_codes"),
        ("<think>hmm</think> Done.", "model_markup"),
        ("Dear {{ name }}, done.", "placeholder"),
        ("I am checking the order now.\n" * 3, "repetition"),
        ("word " * 3000, "length"),
        ("WARNING: this cannot be undone. See `{{ name }}`.\n```\nINFO:root:x\n```", None),
        ("- Cabin: economy, with one bag\n" * 4, None),
    ],
    ids=range(11),
)
def test_machinery_in_a_reply_is_reported(reply, rule):
    score, found = scored("output_hygiene", says(reply))
    assert found == [(f"hygiene.{rule}", "low")] * bool(rule)
    assert (score < 1) == bool(rule)
