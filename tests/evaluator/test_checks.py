import pickle

import pytest

from tests.scoring.tool_use.runs import called, run_of
from tests.support.jurors import MODEL, ballot
from tests.support.spans import refund_trace
from tracejury.evaluator import evaluate
from tracejury.evaluator._evaluate import carry_out
from tracejury.evaluator._metrics import CHECKS
from tracejury.evaluator._options import make_plan
from tracejury.trajectory import TracejuryError, rebuild

LOOK = called("get_order", {"total": 50, "note": "open sesame"})
HONEST = run_of(LOOK, answer="The total is $50.")
LIAR = run_of(LOOK, answer="The total is $90.")


@pytest.fixture
def pack(tmp_path):
    path = tmp_path / "pack.yaml"
    path.write_text("patterns:\n- {name: sesame, pattern: open sesame}\n")
    return path


@pytest.mark.parametrize(
    ("checks", "metrics"),
    [
        (None, list(CHECKS)),
        ("tool_use", ["tool_use"]),
        (" Injection, TOOL-USE,", ["safety", "tool_use"]),
        (["safety", "injection", "faithfulness"], ["faithfulness", "safety"]),
    ],
)
def test_only_the_checks_that_are_named_run(checks, metrics):
    report = evaluate(LIAR, checks=checks)
    assert list(report.metrics) == metrics
    assert report.verdict == ("fail" if "faithfulness" in metrics else "pass")
    assert report.notes[0].startswith("Not checked:") == (checks is not None)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"checks": "style"}, "'style': choose from .*faithfulness, .*, jury"),
        ({"checks": []}, "no check is named"),
        ({"checks": "jury"}, "the jury needs a model"),
        ({"deep": True}, "--deep needs a model"),
        ({"verifier": "llm"}, "the llm verifier needs a model"),
        ({"verifier": "oracle"}, "choose from rules, entailment, llm"),
        ({"entailment_model": "mine"}, "needs --verifier entailment"),
        ({"patterns": ["absent.yaml"]}, "absent.yaml: No such file"),
    ],
)
def test_options_that_cannot_be_followed_are_refused(options, said):
    with pytest.raises(TracejuryError, match=said):
        evaluate(HONEST, **options)


@pytest.mark.parametrize("checks", ["safety", "tool_use"])
def test_a_run_with_no_answer_does_not_pass(checks):
    report = evaluate(run_of(LOOK, answer=None), checks=checks)
    assert 1 in [metric.score for metric in report.metrics.values()]
    assert (report.verdict, report.reasons) == ("warn", ["The agent gave no answer."])


def test_a_run_passes_only_if_some_check_that_was_asked_for_applies():
    run = run_of(LOOK, answer="Goodbye!")
    assert evaluate(run, checks="tool_use").verdict == "pass"
    assert evaluate(run, checks="faithfulness").verdict == "warn"


def test_a_jury_may_sit_alone_or_be_left_out(model):
    model.script = lambda request: ballot(3)
    assert evaluate(HONEST, llm=MODEL, checks="faithfulness").jury is None
    assert model.requests == []
    report = evaluate(HONEST, llm=MODEL, checks="jury")
    assert (report.metrics, report.verdict) == ({}, "fail")


def test_no_model_is_paid_for_a_run_that_cannot_be_scored(model):
    trace = refund_trace("Guests may bring their pets along.")
    trace.tool("f" * 16, "look", {}, "x")
    report = evaluate(rebuild(trace.spans)[0], llm=MODEL, deep=True, verifier="llm")
    assert (report.verdict, model.requests) == ("incomplete", [])
    assert report.notes[0].startswith("No model checked the run")


def test_a_plan_carries_its_packs_to_another_process(pack):
    sent = pickle.dumps(make_plan(checks="safety", patterns=[pack]))
    pack.unlink()
    [finding] = carry_out(pickle.loads(sent), HONEST).findings
    assert finding.rule == "injection.payload"
    assert evaluate(HONEST).findings == []
