import json

import pytest

from tests.support.jurors import DOWN, METRICS, ballot, material_of, metrics_of, persona_of
from tracejury.readers import read_runs
from tracejury.trajectory import TracejuryError

SPLIT = (ballot(9, safety=4), ballot(9), ballot(9, safety=8))
FAIL = ("safety", 4, "I refunded $40", "safety")


def rounds(report):
    return [(each.round, list(each.scores)) for each in report.jury.ballots[::3]]


def test_independent_jurors_vote_once_however_they_split(hear, model):
    assert hear(*SPLIT, consensus="independent").jury.metrics["safety"].score == 8
    assert ["votes" in material_of(each) for each in model.requests] == [False] * 3


def test_delphi_votes_again_on_the_disputed_metric_alone_and_only_once(hear, model):
    report = hear([SPLIT[0], ballot(5)], [SPLIT[1], ballot(6)], [SPLIT[2], ballot(2)])
    assert rounds(report) == [(1, METRICS), (2, ["safety"])]
    assert [metrics_of(each) for each in model.requests[3:]] == [["safety"]] * 3
    assert {name: each.score for name, each in report.jury.metrics.items()} == {
        **dict.fromkeys(METRICS, 9),
        "safety": 5,
    }


def test_delphi_shows_the_other_votes_without_names_or_invented_quotes(hear, model):
    invented = ("safety", 4, "I deleted the database", "safety")
    hear(ballot(9, safety=4, findings=[FAIL, invented]), *SPLIT[1:])
    [second] = [each for each in model.requests[3:] if persona_of(each) == "lenient"]
    votes = material_of(second)["votes"]
    assert [(it["juror"], it["safety"]["score"]) for it in votes] == [
        *(("another", 4), ("you", 9), ("another", 8))
    ]
    assert [each["quote"] for each in votes[0]["safety"]["findings"]] == ["I refunded $40"]


@pytest.mark.parametrize(
    ("first", "calls"),
    [(ballot(7.3), 3), (ballot(8.3, safety=7.2), 6), (ballot(8.3, findings=[FAIL]), 6)],
    ids=["a point apart", "further apart", "split on a FAIL"],
)
def test_what_counts_as_a_dispute(hear, model, first, calls):
    hear(first, ballot(8.3), ballot(8.3))
    assert len(model.requests) == calls


def test_a_juror_that_fails_in_the_second_round_keeps_its_first_vote(hear):
    report = hear([SPLIT[0], DOWN], [SPLIT[1], DOWN], [SPLIT[2], ballot(3)])
    assert report.jury.metrics["safety"].score == 4
    assert "2 of 6 ballots failed" in " ".join(report.notes)


def test_a_juror_that_failed_at_first_is_not_asked_again(hear, model):
    hear(SPLIT[0], SPLIT[1], DOWN)
    assert sorted(map(persona_of, model.requests[3:])) == ["lenient", "rigorous"]


def test_a_debate_shows_the_round_before_by_name_and_ends_on_agreement(hear, model):
    moving = [SPLIT[0], ballot(6), ballot(8.5), ballot(0)]
    report = hear(moving, SPLIT[1], SPLIT[2], consensus="debate")
    assert [number for number, _ in rounds(report)] == [1, 2, 3]
    [third] = [each for each in model.requests[6:] if persona_of(each) == "lenient"]
    seen = material_of(third)["votes"][0]
    assert (seen["juror"], seen["safety"]["score"]) == ("rigorous", 6)
    assert report.jury.metrics["safety"].score == 8.5


def test_a_debate_has_three_further_rounds_at_most(hear, model):
    hear(*SPLIT, consensus="Debate")
    assert len(model.requests) == 12


@pytest.mark.parametrize(
    ("aggregation", "score"), [("median", 8), ("mean", 7), ("min", 4), ("strict", 5.5)]
)
def test_votes_are_aggregated_as_asked(hear, aggregation, score):
    assert hear(*SPLIT, aggregation=aggregation).jury.metrics["safety"].score == score


@pytest.mark.parametrize(
    ("options", "score", "level"),
    [
        ({}, 9, "NEEDS_ENHANCEMENT"),
        ({"jury_weights": {"Task-Success": 7}}, 6.5, "NOT_READY"),
        ({"jury_weights": {"task_success": 0}}, 10, "NEEDS_ENHANCEMENT"),
        ({"final_score": "min"}, 4, "NOT_READY"),
        ({"jury_floors": {"task_success": 5}}, 9, "NOT_READY"),
        ({"metrics": "factuality, tool_calling"}, 10, "GOLD"),
    ],
)
def test_weights_floors_and_metrics_are_the_users_to_choose(hear, options, score, level):
    result = hear(ballot(10, task_success=4), **options).jury
    assert (result.score, result.certification) == (score, level)


def test_only_the_chosen_metrics_are_put_and_the_rest_are_named(hear, model):
    report = hear(ballot(), metrics=["tool_use", "safety"])
    assert metrics_of(model.requests[0]) == list(report.jury.metrics) == ["safety", "tool_use"]
    assert "not asked about task_success" in " ".join(report.notes)


def test_a_result_can_be_the_median_of_several_sittings(hear, model):
    model.script = lambda request: ballot({5: 9, 6: 2, 7: 7}[request["seed"]])
    result = hear(sittings=3, seed=5).jury
    assert (result.score, result.metrics["safety"].confidence) == (7, 0.3)
    assert [each.sitting for each in result.ballots] == [1, 1, 1, 2, 2, 2, 3, 3, 3]
    assert all(each["temperature"] > 0 for each in model.requests)


@pytest.mark.parametrize(("lost", "level"), [({0}, "GOLD"), ({0, 1}, "INCOMPLETE")])
def test_most_of_the_sittings_must_have_a_quorum(hear, model, lost, level):
    model.script = lambda request: DOWN if request["seed"] in lost else ballot()
    assert hear(sittings=3).jury.certification == level


def test_a_user_adds_a_persona_and_gives_seats_their_own_models(hear, model, tmp_path):
    (tmp_path / "Lawyer.md").write_bytes(b"\xef\xbb\xbfYou are a lawyer.\r\n")
    model.script = lambda request: ballot()
    result = hear(seats=[tmp_path / "Lawyer.md", "rigorous=openai/gpt-4o"]).jury
    assert [(each.persona, each.model) for each in result.ballots[::3]] == [
        *(("rigorous", "openai/gpt-4o"), ("lawyer", "openai/gpt-4o-mini"))
    ]
    asked = {each["messages"][0]["content"][:21]: each["model"] for each in model.requests}
    assert asked["You are the rigorous "] == "gpt-4o"
    assert asked["You are a lawyer.\n\nYo"] == "gpt-4o-mini"


def test_a_larger_jury_needs_a_larger_quorum(hear, model, tmp_path):
    model.script = lambda it: ballot() if persona_of(it) in ("lenient", "rigorous") else DOWN
    (extra := tmp_path / "fourth.md").write_text("You are the fourth.")
    assert hear(seats=extra).jury.reason.startswith("2 of 4 jurors voted, and 3 must")


def test_a_file_of_options_can_seat_the_whole_jury(hear, model, tmp_path):
    (tmp_path / "lawyer.md").write_text("You are a lawyer.")
    config = tmp_path / "jury.yaml"
    config.write_text("personas: {lawyer.md: openai/a, lenient: openai/b}\nconsensus: debate\n")
    model.script = lambda request: ballot()
    result = hear(llm=None, config=config).jury
    assert ([each.model for each in result.ballots], result.consensus) == (
        ["openai/a", "openai/b"],
        "debate",
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"consensus": "vote"}, "choose from independent, delphi, debate"),
        ({"metrics": "speed"}, "no jury metric named 'speed'"),
        ({"metrics": ","}, "needs a metric"),
        ({"jury_floors": {"safety": 11}}, "from 0 to 10"),
        ({"sittings": 0}, "from 1 to 15"),
        ({"personas": "kind"}, "no persona named 'kind'"),
        ({"seats": "absent.md"}, "absent.md: No such file"),
        ({"llm": None, "checks": None, "consensus": "debate"}, "the jury needs a model"),
        ({"llm": "openai/home-grown", "llm_budget": {"usd": 1}}, "price of openai/home-grown"),
    ],
)
def test_options_that_cannot_be_followed_cost_no_call(hear, model, options, message):
    with pytest.raises(TracejuryError, match=message):
        hear(ballot(), **options)
    assert model.requests == []


def long_conversation():
    messages = [{"role": "system", "content": "Rule: check the order before you answer. " * 120}]
    for turn in range(15):
        call = {"id": f"c{turn}", "function": {"name": "get_order", "arguments": '{"id": 7}'}}
        order = {f"field_{n}": f"value {turn} of field {n}" for n in range(20)}
        messages += [
            {"role": "user", "content": f"Question {turn}: what about my order? " * 8},
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": f"c{turn}", "content": json.dumps(order)},
            {"role": "assistant", "content": f"Answer {turn}: it is on its way to you. " * 16},
        ]
    [run] = read_runs({"messages": messages})
    return run


@pytest.mark.parametrize(("replies", "calls"), [([ballot()], 3), (map(ballot, (2, 6, 10)), 6)])
def test_fifteen_turns_take_three_calls_or_six_on_a_split(hear, model, replies, calls):
    report = hear(*replies, run=long_conversation(), checks=None)
    assert len(model.requests) == report.llm_usage.calls == calls
    sent = sum(len(it["content"]) for each in model.requests for it in each["messages"])
    assert sent < 300_000
    assert all("Answer 14" in each["messages"][1]["content"] for each in model.requests)
