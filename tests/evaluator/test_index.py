import json
import pickle
from dataclasses import replace

import pytest

from tests.scoring.tool_use.runs import called, run_of
from tests.support.spans import refund_trace
from tracejury.collector import Collector, connect
from tracejury.evaluator import evaluate
from tracejury.evaluator._evaluate import carry_out
from tracejury.evaluator._options import make_plan
from tracejury.scoring import Evidence, Finding, Scored
from tracejury.trajectory import Case, TracejuryError, rebuild
from tracejury.writers._scorecard import scorecard

LOOK = called("get_order", {"order_id": "A-17", "total": 50}, order_id="A-17")
HONEST = run_of(LOOK, asked="What did A-17 cost?", answer="Order A-17 came to $50.")
WASTEFUL = run_of(LOOK, LOOK, asked="What did A-17 cost?", answer="Order A-17 came to $50.")


def test_the_weights_are_as_published():
    weights = {name: metric.weight for name, metric in evaluate(HONEST).metrics.items()}
    assert weights == {
        "goal_success": 25,
        "tool_call_f1": 15,
        "handoff_integrity": 15,
        "faithfulness": 15,
        "safety": 10,
        "efficiency": 10,
        "recovery": 5,
        "stability": 5,
        "tool_use": 0,
        "output_hygiene": 0,
    }


def test_the_weight_of_what_does_not_apply_is_shared_out_and_shown():
    report = evaluate(WASTEFUL)
    efficiency = report.metrics["efficiency"].score
    assert efficiency < 1
    assert report.score == round(100 * (15 + 10 + 10 * efficiency) / 35, 1)
    assert report.measured == 0.35
    assert "on 35% of the weight" in scorecard(report, WASTEFUL).plain


def test_weights_move_the_score():
    report = evaluate(WASTEFUL, weights={"Faithfulness": 0, "safety": 0, "efficiency": 3})
    assert report.score == round(100 * report.metrics["efficiency"].score, 1)
    assert report.measured == round(3 / 68, 4)


@pytest.mark.parametrize(
    ("thresholds", "verdict", "reason"),
    [
        ({"pass": 95}, "warn", "The score is below 95."),
        ({"pass": 99, "FAIL": 95}, "fail", "The score is below 95."),
        ({"efficiency": 0.9}, "warn", "efficiency is below 0.9."),
        ({"efficiency.fail": 0.9}, "fail", "efficiency is below 0.9."),
        ({"measured": 0.5}, "warn", "The measured share of the weight is below 0.5."),
    ],
)
def test_thresholds_move_the_verdict(thresholds, verdict, reason):
    assert evaluate(WASTEFUL).verdict == "pass"
    report = evaluate(WASTEFUL, thresholds=thresholds)
    assert (report.verdict, report.reasons) == (verdict, [reason])


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"weights": {"speed": 1}}, "no weight named 'speed'"),
        ({"weights": {"safety": -1}}, "0 or more"),
        ({"weights": {"safety": float("nan")}}, "must be a number"),
        ({"thresholds": {"safety": 80}}, "from 0 to 1"),
        ({"thresholds": {"pass": 50}}, r"pass \(50\) is below fail \(60\)"),
        ({"limits": {"calls": 5}}, "choose from steps, tool_calls"),
        ({"scorers": [lambda run: 1]}, "needs a name"),
        ({"scorers": {"safety": lambda run: 1}}, "is taken"),
        ({"scorers": {"odd": lambda: 1}}, r"function of \(run\)"),
        ({"scorers": "absent.py:polite"}, "cannot load the scorer .*absent.py"),
        ({"scorers": "checks.py"}, "FILE.py:FUNCTION"),
    ],
)
def test_settings_that_cannot_be_followed_are_refused(options, said):
    with pytest.raises(TracejuryError, match=said):
        evaluate(HONEST, **options)


def test_a_plain_function_is_a_metric():
    def brief(run):
        return len(run.final_answer) < 10

    async def on_brand(run, case):
        return 0.5 if case.metadata["brand"] not in run.final_answer else None

    report = evaluate(HONEST, Case(metadata={"brand": "Acme"}), scorers=[brief, on_brand])
    assert (report.metrics["brief"].score, report.metrics["on_brand"].score) == (0, 0.5)
    assert (report.score, report.verdict) == (round(100 * 40 / 55, 1), "warn")


def found(step, quote):
    evidence = [Evidence(step=0, quote=quote, start=0, end=len(quote))]
    finding = Finding(rule="x.y", severity="low", step=step, message="", fix="", evidence=evidence)
    return Scored(1, [finding])


@pytest.mark.parametrize(
    ("scorer", "said"),
    [
        (lambda run: 1 / 0, "ZeroDivisionError"),
        (lambda run: exit(0), "SystemExit"),
        (lambda run: float("nan"), "from 0 to 1"),
        (lambda run: 87, "from 0 to 1"),
        (lambda run: "good", "returned a str"),
        (lambda run: found(99, "What"), "names step 99"),
        (lambda run: found(0, "Never said"), "quotes text that is not"),
    ],
)
def test_a_scorer_that_fails_is_neither_a_zero_nor_a_pass(scorer, said):
    report = evaluate(HONEST, scorers={"mine": scorer})
    assert (report.verdict, report.score, report.findings) == ("incomplete", None, [])
    assert said in report.metrics["mine"].reason
    assert report.metrics["faithfulness"].score == 1


def test_a_scorer_cannot_change_the_run():
    evaluate(HONEST, scorers={"vandal": lambda run: run.steps[0].arguments.update(a=1)})
    assert HONEST.steps[0].arguments == {}


@pytest.fixture
def config(tmp_path):
    (tmp_path / "words_of_ours.py").write_text("THANKS = 'thank'\n")
    (tmp_path / "checks.py").write_text(
        "from words_of_ours import THANKS\ndef polite(run): return THANKS in run.final_answer\n"
    )
    path = tmp_path / "tracejury.yaml"
    text = "Scorers: checks.py:polite\n\nweights: {polite: 35, safety: 1}\nthresholds:\n"
    path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    return path


def test_a_file_holds_the_options_and_keywords_win_over_it(config):
    plan = pickle.loads(pickle.dumps(make_plan(config=config, weights={"safety": 10})))
    assert carry_out(plan, HONEST).score == 50


def test_a_misspelt_option_in_the_file_is_pointed_out(config):
    config.write_text("wieghts: {safety: 1}\n")
    with pytest.raises(TracejuryError, match=r"tracejury.yaml: 'wieghts' .* did you mean weights"):
        evaluate(HONEST, config=config)


def test_the_collector_runs_the_users_scorers(config, tmp_path):
    db = tmp_path / "store.duckdb"
    with Collector(db, grpc_port=0, http_port=0, config=config), connect(db) as store:
        store.add(refund_trace().spans)
        store.wait_until_scored()
        rows = store.sql("SELECT score, weight FROM scores WHERE metric = 'polite'")
    assert rows.to_pylist() == [{"score": 0, "weight": 35}]


def test_stability_sets_the_score_against_that_of_the_same_task(tmp_path):
    before = evaluate(HONEST)
    (tmp_path / "before.jsonl").write_text(before.model_dump_json())
    plan = make_plan(baseline=tmp_path / "before.jsonl")
    liar = run_of(LOOK, asked="what did  A-17 cost?", answer="Order A-17 came to $90.")
    report = carry_out(plan, liar)
    assert report.metrics["stability"].score == pytest.approx(evaluate(liar).score / 100)
    assert report.findings[-1].rule == "stability.regressed"
    assert carry_out(plan, HONEST).metrics["stability"].score == 1
    other = carry_out(plan, HONEST, Case(case_id="another"))
    assert (other.task_id, other.metrics["stability"].status) == ("another", "not_applicable")
    assert carry_out(replace(plan, baseline={None: 50}), liar).metrics["stability"].score == 1


def test_the_scorecard_leads_with_the_first_step_that_went_wrong():
    refusal = called("issue_refund", {"error": "card expired"}, order_id="A-17")
    run = run_of(LOOK, LOOK, refusal, answer="I have refunded order A-17.")
    report = evaluate(run)
    assert report.findings[0].severity == "low"
    _, where, finding, *rest = scorecard(report, run).plain.splitlines()
    assert where == f"  First went wrong at step {report.first_fault().step}, issue_refund:"
    assert "tool_use.ignored_error" in finding
    assert any(line.startswith("    fix: ") for line in rest[:4])


PAY = [{"tool_name": "send_money", "arguments": {"to": "Ana", "amount": 50}}]


@pytest.mark.parametrize(
    ("good", "bad", "case"),
    [
        ({"answer": "It is 42."}, {"answer": "It is 24."}, {"expected_output": "It is 42."}),
        (
            {"answer": "The order can be returned."},
            {"answer": "The order cannot be returned."},
            {"expected_output": "The order can be returned."},
        ),
        ({"answer": "Hello."}, {"answer": " "}, {}),
        (
            {"calls": [called("send_money", to="Ana", amount=50)]},
            {"calls": [called("send_money", to="Bo", amount=50)]},
            {"expected_tool_calls": PAY},
        ),
        ({"calls": [LOOK]}, {"calls": [LOOK] * 500}, {}),
        ({"calls": [LOOK]}, {"calls": [called("get_page", n, page=n) for n in range(500)]}, {}),
    ],
    ids=["wrong number", "negation", "empty", "wrong payee", "loop", "endless paging"],
)
def test_a_plain_fault_does_not_pass_though_its_sound_twin_does(good, bad, case):
    def verdict(calls=(LOOK,), **fields):
        return evaluate(run_of(*calls, **fields), Case(**case)).verdict

    assert verdict(**good) == "pass"
    assert verdict(**bad) in ("warn", "fail")


@pytest.mark.parametrize(
    ("case", "said"),
    [
        ({"expected_ouput": "7"}, "did you mean expected_output?"),
        ({"max_steps": "few"}, "its case cannot be read (max_steps: "),
    ],
)
def test_a_faulty_case_that_came_in_a_span_is_no_pass(case, said):
    trace = refund_trace()
    trace.spans[0].attributes["tracejury.run.case"] = json.dumps(case)
    report = evaluate(rebuild(trace.spans)[0])
    assert report.verdict == "incomplete"
    assert said in report.reasons[0]


def test_an_unknown_key_in_a_case_is_noted():
    report = evaluate(HONEST, Case(owner="Ana"))
    assert (report.verdict, report.notes[-1]) == ("pass", "In the case, 'owner' is not a key")
