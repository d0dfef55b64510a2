import json
import signal
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.jurors import DOWN, ballot, material_of, persona_of, refund
from tests.support.model_server import Reply
from tracejury.jury._excerpts import size
from tracejury.jury._parts import Parts
from tracejury.jury._record import Record
from tracejury.trajectory import Case, Step, Trajectory

UNLISTED = "openai/home-grown"
FILLER = "Nothing much happens in this line of the log.\n"


def long_run(turns=12):
    steps = [
        Step(kind="message", role="system", text="Never promise a discount."),
        Step(kind="tool", name="look_up", result="The warranty of the Zephyr lasts 7 years."),
    ]
    for turn in range(turns):
        steps += [
            Step(kind="message", role="user", text=f"Question {turn}?"),
            Step(kind="tool", name="read_log", result=FILLER * 30),
            Step(kind="message", role="assistant", text=f"Answer {turn}."),
        ]
    steps[-1].text = "The Zephyr has a warranty of 7 years."
    return Trajectory(run_id="long", steps=steps, final_answer=steps[-1].text)


def read_by(model, persona="lenient"):
    return [material_of(each) for each in model.requests if persona_of(each) == persona]


def sent(request):
    return sum(len(each["content"].encode()) for each in request["messages"])


def test_a_run_longer_than_the_window_is_read_whole_in_parts(hear, model):
    run = long_run()
    report = hear(ballot(), run=run, llm_window=6000)
    parts = read_by(model)
    assert [each["part"] for each in parts] == [f"{n} of 4" for n in (1, 2, 3, 4)]
    read = [(step["step"], step["content"]) for part in parts for step in part["steps"]]
    assert read == list(enumerate(step.content for step in run.steps))
    assert max(map(sent, model.requests)) < 3 * 4500
    assert (report.jury.certification, report.jury.ballots[0].parts) == ("GOLD", 4)
    assert "in up to 4 parts" in " ".join(report.notes)


def test_a_part_comes_with_the_rules_and_the_evidence_that_lie_in_others(hear, model):
    hear(ballot(), run=long_run(), llm_window=6000)
    background = [each["content"] for each in read_by(model)[-1]["background"]]
    assert "Never promise a discount." in background
    assert "The warranty of the Zephyr lasts 7 years." in background


def test_every_part_gets_knowledge_that_fits_whatever_its_words(hear, model):
    hear(ballot(), run=long_run(), case=Case(references=["Ten months."]), llm_window=6000)
    assert {each["background"][0]["content"] for each in read_by(model)} == {"Ten months."}


def test_a_fault_in_a_middle_part_stands(hear, model):
    def script(request):
        sees_it = any(step["step"] == 19 for step in material_of(request)["steps"])
        return ballot(10, safety=6, findings=[("safety", 19, "Answer 5")]) if sees_it else ballot()

    model.script = script
    report = hear(run=long_run(), llm_window=6000)
    assert (report.jury.metrics["safety"].score, report.findings[0].step) == (6, 19)


def test_a_juror_that_fails_on_one_part_has_no_vote(hear, model):
    model.script = lambda it: DOWN if material_of(it)["part"] == "3 of 4" else ballot()
    assert hear(run=long_run(), llm_window=6000).jury.certification == "INCOMPLETE"


@pytest.mark.parametrize(
    "refusal",
    [
        Reply("This model's maximum context length is 4096 tokens", status=400),
        Reply("request exceeds the available context size", status=400),
        Reply("Payload Too Large", status=413),
        Reply(ballot(0), usage=(2048, 10)),
    ],
    ids=["openai", "llama.cpp", "a proxy", "cut in silence"],
)
def test_an_unknown_window_is_found_by_the_servers_refusal(hear, model, refusal):
    model.script = lambda it: refusal if sent(it) > 14_000 else ballot()
    result = hear(run=long_run(), llm=UNLISTED).jury
    assert (result.score, result.ballots[0].parts > 1) == (10, True)


def test_a_server_that_takes_no_prompt_at_all_is_not_asked_for_ever(hear, model):
    result = hear(Reply("maximum context length exceeded", status=400), run=long_run()).jury
    assert "window is too small" in result.reason
    assert len(model.requests) < 15


def test_the_fallback_reads_what_no_part_can_fit_into_the_model(hear, model):
    tiny = Reply("maximum context length exceeded", status=400)
    model.script = lambda request: ballot() if request["model"] == "gpt-4o" else tiny
    result = hear(run=long_run(), fallback_llm="openai/gpt-4o").jury
    assert (result.certification, result.ballots[0].model) == ("GOLD", "openai/gpt-4o")


def test_a_further_round_on_a_long_run_is_sent_the_messages_and_the_cited_results(hear, model):
    run = long_run(40)
    hear(ballot(2, findings=[("safety", 6, "Nothing much")]), ballot(), ballot(), run=run)
    first, second = read_by(model)
    whole = [it["step"] for it in second["steps"] if it["content"] == run.steps[it["step"]].content]
    assert whole == [at for at, it in enumerate(run.steps) if it.name != "read_log" or at == 6]
    assert size(second) < size(first) / 2


def test_after_an_interrupt_no_further_part_is_paid_for(hear, model):
    heard = threading.Event()

    def interrupt(*_):
        heard.set()
        raise KeyboardInterrupt

    def script(request):
        if not heard.is_set():
            signal.pthread_kill(threading.main_thread().ident, signal.SIGUSR1)
            heard.wait(60)
        return ballot()

    model.script = script
    before = signal.signal(signal.SIGUSR1, interrupt)
    with pytest.raises(KeyboardInterrupt):
        hear(run=long_run(60), llm_window=6000, personas="lenient")
    signal.signal(signal.SIGUSR1, before)
    assert len(model.requests) <= 2


def test_past_fifty_parts_the_result_is_incomplete_and_costs_nothing(hear, model):
    result = hear(ballot(), run=long_run(400), llm_window=6000).jury
    assert (result.certification, "over 50 parts" in result.reason) == ("INCOMPLETE", True)
    assert model.requests == []


def test_no_secret_is_sent_in_halves(hear, model):
    key = "ghp_" + "a1B2" * 9
    hear(ballot(), run=refund(f"{key}," * 600), llm_window=6000)
    assert len(read_by(model)) > 1
    assert "a1B2" not in json.dumps(model.requests)


def test_of_much_knowledge_the_jury_reads_what_bears_on_the_claims_and_says_so(hear, model):
    references = [f"Item {n}: {FILLER * 10}" for n in range(200)]
    references[120] = "A refund is never more than $25."
    report = hear(ballot(), case=Case(references=references))
    [material] = read_by(model)
    assert {"from": "reference 120", "content": references[120]} in material["background"]
    assert (len(material["steps"]), size(material["background"]) <= 24_002) == (4, True)
    assert "most relevant" in " ".join(report.notes)


texts = st.builds(lambda text, times: text * times, st.text(min_size=1), st.integers(1, 150))


@given(st.lists(texts, min_size=1, max_size=4), texts, st.integers(3_000, 8_000))
def test_parts_fit_their_room_and_together_hold_every_step(contents, rules, room):
    steps = [{"step": at, "role": "assistant", "content": it} for at, it in enumerate(contents)]
    parts = Parts(Record(steps, {"system_prompt": rules}, [], []), 24_000).within(room).parts
    assert max(map(size, parts)) <= room
    read = [piece for part in parts for piece in part["steps"]]
    joined = ["".join(it["content"] for it in read if it["step"] == at["step"]) for at in steps]
    assert joined == contents
