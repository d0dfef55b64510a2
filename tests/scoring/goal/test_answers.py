import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.accuracy.index import written_answers
from tests.scoring.tool_use.runs import called, run_of
from tracejury.evaluator import evaluate
from tracejury.scoring._goal._answer import judge_answer
from tracejury.trajectory import Case


def report_on(expected, answer, asked="Please tell me."):
    run, case = run_of(asked=asked, answer=answer), Case(expected_output=expected)
    report = evaluate(run, case, checks="goal_success")
    assert all(quote.is_in(run, case) for each in report.findings for quote in each.evidence)
    return report


@pytest.mark.parametrize(
    ("expected", "right", "wrong"),
    [
        ("42", "It comes to forty-two.", "It comes to 420."),
        ("-5 °C", "It was 23 °F.", "It was 5 °C."),
        ("$42.54", "That is 42.54 USD.", "That is $42.5."),
        ("3.14159", "It is 3.14.", "It is 3.41."),
        ("2025-03-14", "Le 14 mars 2025.", "March 15, 2025"),
        ("Tuesday at 3 pm", "At 15:00 on Tuesday.", "Thursday at 3 pm"),
        ("Ann has 3 and Bo has 5.", "Bo has five, Ann three.", "Ann has 5 and Bo has 3."),
        ("The fare is refundable.", "Your fare is refundable.", "The fare is non-refundable."),
        ("It is not refundable.", "It isn't refundable.", "It is refundable."),
        ("Booked the flight.", "I booked your flight.", "I could not book the flight."),
        ("Sales rose by 12%.", "Sales grew 12 percent.", "Sales fell by 12%."),
        ("All tests passed.", "All the tests passed.", "Some tests passed."),
        ("Yes", "Yes, you may.", "No, you may not."),
        ("B", "The answer is (B).", "Not B; I pick C."),
        ("订单已发货。", "您的订单已发货。", "订单未发货。"),
        ("返金額は3,000円です。", "３０００円を返金しました。", "返金額は30,000円です。"),
        ("Москва", "Столица находится в Москве.", "Это не Москва."),
        ("السعر 250 درهم", "السعر هو ٢٥٠ درهم.", "السعر هو ٢٠٥ درهم."),
        ('{"total": 120.5}', 'Here: {"id": 7, "total": "120.50"}', '{"total": 125}'),
    ],
)
def test_a_right_answer_passes_and_its_wrong_twin_fails(expected, right, wrong):
    assert report_on(expected, right).verdict == "pass"
    report = report_on(expected, wrong)
    assert (report.verdict, [f.rule for f in report.findings]) == ("fail", ["goal.wrong_answer"])


@pytest.mark.parametrize(
    ("expected", "answer"),
    [
        ("42", "It is 41, 42 or 43."),
        ("42", "More than 42."),
        ("42", "Please tell me."),
        ("Canberra", "Either Sydney or Canberra."),
        ("AB+", "Your blood type is AB-."),
        ("Jane Smith", "The owner is John Smith."),
        ("Order cancelled", "The order can be cancelled if you call."),
        ("Your balance is $1,250.", "Your balance is $900. The limit is $1,250."),
    ],
)
def test_the_expected_words_are_not_enough(expected, answer):
    assert [f.rule for f in report_on(expected, answer).findings] == ["goal.incomplete_answer"]


def test_an_answer_that_words_cannot_settle_warns_however_good_the_rest():
    run = run_of(called("get_weather", "4 degrees"), answer="It is 4 degrees and sunny here.")
    calls = [{"tool_name": "get_weather"}]
    case = Case(expected_output="It is 4 degrees and raining here.", expected_tool_calls=calls)
    report = evaluate(run, case)
    assert report.score >= 80
    assert (report.verdict, report.first_fault().rule) == ("warn", "goal.unconfirmed_answer")


def test_silence_fails_unless_the_agent_acted():
    assert evaluate(run_of(called("get_order"), answer=None)).verdict == "fail"
    acted = evaluate(run_of(called("cancel_order"), answer=None))
    assert (acted.verdict, acted.metrics["goal_success"].status) == ("warn", "not_applicable")


ODD = ["", "???", "1/0", "1e99", "[[1]]", "{}", "\ud800", "- 1\n- 2", "1" * 400, "İİ ½"]
WRITTEN = sorted({text for each in written_answers("answers_tuning") for text in each[:3]})
TEXTS = st.lists(st.sampled_from(WRITTEN + ODD) | st.text(max_size=8), max_size=3).map(" ".join)


@given(TEXTS, TEXTS, TEXTS)
def test_any_answer_is_judged_and_the_expected_one_is_right(expected, answer, question):
    judgement = judge_answer(expected, answer, question)
    assert 0 <= judgement.score <= 1
    assert not judgement.span or 0 <= judgement.span[0] < judgement.span[1] <= len(answer)
    assert judge_answer(expected, expected, question).verdict == "right"
