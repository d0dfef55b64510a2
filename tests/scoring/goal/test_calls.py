import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.scoring.tool_use.runs import called, run_of
from tracejury.evaluator import evaluate
from tracejury.trajectory import Case

LOOK, PAY = ("get_bill", {"bill": "B-7"}), ("send_money", {"to": "Ann", "amount": 50})
OTHER_LOOK, WRONG_PAY = ("get_rates", {}), ("send_money", {"to": "Bob", "amount": 50})
MAIL = ("send_email", {"to": "ann@example.com"})


def report_on(made, expected, matching="exact"):
    calls = [called(name, *outcome, **arguments) for name, arguments, *outcome in made]
    wanted = [{"tool_name": name, "arguments": arguments} for name, arguments in expected]
    case = Case(expected_tool_calls=wanted, tool_call_matching=matching)
    return evaluate(run_of(*calls), case, checks="goal_success,tool_call_f1")


def f1(*given):
    return report_on(*given).metrics["tool_call_f1"].score


@pytest.mark.parametrize(
    ("made", "matching", "verdict", "rules"),
    [
        ([LOOK, PAY], "exact", "pass", []),
        ([PAY, LOOK], "exact", "pass", []),
        ([PAY, LOOK], "ordered", "warn", ["tool_calls.out_of_order"]),
        ([LOOK, OTHER_LOOK, PAY], "ordered", "pass", ["tool_calls.unexpected"]),
        ([LOOK, OTHER_LOOK, PAY], "subset", "pass", []),
        ([PAY], "exact", "pass", ["tool_calls.missing"]),
        ([LOOK], "exact", "fail", ["goal.missing_change"]),
        ([LOOK, WRONG_PAY], "subset", "fail", ["goal.wrong_change"]),
        ([LOOK, PAY, MAIL], "exact", "fail", ["goal.unexpected_change"]),
        ([LOOK, PAY, MAIL], "subset", "pass", []),
        ([LOOK, PAY, PAY], "subset", "fail", ["goal.unexpected_change"]),
        ([LOOK, (*PAY, "Error: declined")], "exact", "fail", ["goal.failed_change"]),
        ([LOOK, (*WRONG_PAY, "Error: no such payee"), PAY], "exact", "pass", []),
    ],
)
def test_calls_are_set_against_those_expected(made, matching, verdict, rules):
    report = report_on(made, [LOOK, PAY], matching)
    assert (report.verdict, [each.rule for each in report.findings]) == (verdict, rules)


def test_a_wrong_change_costs_far_more_than_an_extra_read():
    extra_read = 1 - f1([LOOK, OTHER_LOOK, PAY], [LOOK, PAY])
    assert 0 < 10 * extra_read < 1 - f1([LOOK, WRONG_PAY], [LOOK, PAY])


def test_a_wrong_change_names_its_step_and_argument():
    [finding] = report_on([LOOK, WRONG_PAY], [LOOK, PAY]).findings
    assert run_of(called(LOOK[0]), called(PAY[0])).steps[finding.step].name == "send_money"
    assert 'to is "Bob" where the case expects "Ann"' in finding.message


def test_expecting_no_calls_allows_reads_and_no_change():
    assert report_on([LOOK], []).score == 100
    assert report_on([PAY], []).verdict == "fail"


@pytest.mark.parametrize(
    ("expected", "same", "other"),
    [
        (50, "50.00", 50.01),
        ("Ann Lee", " ann  LEE ", "Ann Li"),
        ("2025-03-14", "March 14, 2025", "2025-03-15"),
        ("007", "007", 7),
        (True, "true", False),
        (["a", "b"], ["A", "b"], ["a", "b", "c"]),
        ("/data/prod", " /data/prod", "/data/Prod"),
        ("2025-01-01T10:00:00Z", "2025-01-01T10:00:00+00:00", "2025-01-01T10:00:00+09:00"),
        ({"city": "Oslo"}, {"city": "Oslo", "zip": "0150"}, {"city": "Bergen"}),
        ([{"n": 1}, {"n": 2}], '[{"n": 1}, {"n": 2}]', [{"n": 1}, {"n": 1}]),
    ],
)
def test_arguments_are_compared_by_what_they_mean(expected, same, other):
    wanted = [("update_order", {"value": expected})]
    assert report_on([("update_order", {"value": same, "more": 1})], wanted).score == 100
    assert report_on([("update_order", {"value": other})], wanted).verdict == "fail"


def test_free_text_may_be_reworded_but_keeps_its_figures():
    def verdict(body):
        wanted = [("send_email", {"body": "We refunded $50."})]
        return report_on([("send_email", {"body": body})], wanted).verdict

    assert verdict("Hello Ann, your $50 has been refunded.") == "pass"
    assert verdict("We refunded $500.") == verdict("") == "fail"
    assert verdict("Lorem ipsum.") == "warn"


@pytest.mark.parametrize(("key", "verdict"), [("item_ids", "pass"), ("route", "warn")])
def test_order_matters_in_a_list_that_is_no_set(key, verdict):
    made, wanted = [("book_trip", {key: ["JFK", "LAX"]})], [("book_trip", {key: ["LAX", "JFK"]})]
    assert report_on(made, wanted).verdict == verdict


@given(st.lists(st.sampled_from([LOOK, PAY, WRONG_PAY, MAIL]), max_size=7), st.randoms())
def test_only_the_expected_calls_in_some_order_score_one(expected, dice):
    made = dice.sample(expected, len(expected))
    assert f1(made, expected) == 1
    assert f1([*made, PAY], expected) < 1
    assert not made or f1(made[1:], expected) < 1
