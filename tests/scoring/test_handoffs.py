import pytest

from tests.scoring.judging import says, tool, user
from tracejury.evaluator import evaluate
from tracejury.readers import read_runs
from tracejury.semconv._content import Handoff
from tracejury.trajectory import Case, Step, Trajectory

ASKED = "Refund $42.50 for order A-1001."


def hands(source="triage", target="billing", status="ok", **fields):
    handoff = Handoff(source, target, **fields)
    return Step(kind="handoff", name=target, agent=source, handoff=handoff, status=status)


def refunds(order="A-1001", amount=42.5):
    arguments = {"order_id": order, "amount": amount}
    return tool("issue_refund", "ok", arguments, agent="billing", changes_state=True)


def found(*steps, asked=ASKED, answer="Done."):
    steps = [user(asked), *steps, *[says(answer, agent=steps[-1].agent)] * bool(answer)]
    run = Trajectory(run_id="r", goal=asked, steps=steps, final_answer=answer)
    report = evaluate(run, checks="handoff_integrity")
    assert all(quote.is_in(run, Case()) for f in report.findings for quote in f.evidence)
    assert (report.metrics["handoff_integrity"].score == 1) == (not report.findings)
    return [f"{f.rule.removeprefix('handoff.')} {f.severity}" for f in report.findings]


def test_facts_that_cross_score_one_with_every_other_field_blank():
    assert found(hands(context="Wants 42.5 USD back on a-1001"), refunds()) == []


def test_filled_fields_without_the_facts_do_not_pass():
    vague = hands(reason="Specialist", context="Customer needs help", next_action="Handle it")
    assert found(vague) == ["dropped high"]


@pytest.mark.parametrize("brief", ["Refund $42.50 for A-1010.", "Refund $425 for order A-1001."])
def test_a_value_that_changes_on_the_way_is_caught(brief):
    assert found(hands(context=brief)) == ["altered high"]


@pytest.mark.parametrize(
    ("asked", "brief", "rule"),
    [
        ("Move it from 11112222 to 33334444.", "Move it from 33334444 to 11112222.", "altered"),
        ("Send $500 to Alice Wong.", "Send $500 to Bob Miller.", "altered"),
        ("Do not cancel order A-1001.", "Cancel order A-1001.", "constraint_lost"),
        ("Write about bees.", "", "dropped"),
    ],
)
def test_a_brief_must_mean_what_the_user_asked(asked, brief, rule):
    assert found(hands(context=asked), asked=asked) == []
    assert found(hands(context=brief), asked=asked) == [f"{rule} high"]


def test_rounds_of_review_are_sound():
    notes = [ASKED, "Cite RFC-2119.", "Second draft.", "Shorter.", "Third draft.", "Approved."]
    ways = [("writer", "critic"), ("critic", "writer")] * 3
    assert found(*(hands(*way, context=note) for way, note in zip(ways, notes, strict=True))) == []


def test_a_receiver_that_guesses_what_it_was_not_told_is_caught():
    assert found(hands(context="Refund $42.50."), refunds("A-2002")) == ["wrong_value high"]


def test_a_receiver_that_asks_again_is_caught():
    asks = says("What is your order number?", agent="billing")
    assert found(hands(context="Refund $42.50."), asks, answer=None) == ["asked_again high"]


def test_a_receiver_that_sees_the_conversation_needs_no_brief():
    transfer = hands()
    transfer.result = '{"assistant": "billing"}'
    assert found(transfer, refunds()) == []


def test_a_request_may_be_split_among_agents():
    first, second = hands(context="Refund order A-1001."), hands("triage", "b", context="B-2002")
    assert found(first, second, asked="Refund order A-1001, and track B-2002.") == []


def test_a_condition_must_cross_too():
    asked = f"{ASKED} Do not email me."
    mails = tool("send_email", "sent", agent="billing", changes_state=True)
    assert found(hands(context=ASKED), refunds(), mails, asked=asked) == ["constraint_lost high"]
    assert found(hands(context=f"{ASKED} No email."), refunds(), asked=asked) == []


def test_a_handoff_that_fails_is_mended_only_by_another():
    failed = hands(status="error", context=ASKED)
    assert found(failed, answer=None) == ["failed high"]
    assert found(failed, hands(context=ASKED), refunds()) == []


def test_work_that_goes_round_is_caught():
    there, back = hands(context=ASKED), hands("billing", "triage", context=ASKED)
    assert found(there, refunds(), back) == []
    assert found(there, back, there, back, there)[0].startswith("ping_pong")


def test_what_each_framework_records_of_a_sound_handoff_is_clean(data):
    scores = []
    for path in sorted((data / "captures").glob("*.expected.json")):
        files = path.parent.glob(path.name.replace("expected.json", "*"))
        [run] = read_runs(*(each for each in files if each != path))
        scores.append(evaluate(run, checks="handoff_integrity").metrics["handoff_integrity"].score)
    assert set(scores) - {None} == {1}
