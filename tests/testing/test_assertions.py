import json
import re
import threading
from datetime import date
from pathlib import Path

import pytest

from tests.testing.agents import QUESTION, lookup_order, send_receipt, support
from tracejury import sdk
from tracejury.governance import Budget, Denied, Rule
from tracejury.scoring import Scored
from tracejury.scoring._report import FIRST_PARTS, Finding
from tracejury.semconv._content import ToolDefinition
from tracejury.trajectory import Case, Step, TracejuryError, Trajectory
from tracejury.workflows.testing import Recording

REFUNDS = Path(__file__).parents[2] / "examples/refunds.jsonl"
KEY = "ghp_" + "aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dF3hJ5"
ASSERTIONS = {
    "passes": lambda it: it.assert_passes(),
    "no_findings": lambda it: it.assert_no_findings("injection"),
    "called": lambda it: it.assert_called("lookup_order"),
    "not_called": lambda it: it.assert_not_called("refund"),
    "in_order": lambda it: it.assert_called_in_order("lookup_order"),
    "halted": lambda it: it.assert_halted(),
    "not_halted": lambda it: it.assert_not_halted(),
}
every_assertion = pytest.mark.parametrize("assertion", ASSERTIONS.values(), ids=ASSERTIONS)


def failure_of(assertion, *arguments, **options):
    with pytest.raises(AssertionError) as failure:
        assertion(*arguments, **options)
    return str(failure.value)


@every_assertion
def test_nothing_passes_when_nothing_was_captured(tracejury, assertion):
    assert "No run was captured" in failure_of(assertion, tracejury)


@every_assertion
def test_nothing_passes_while_a_tool_is_still_running(tracejury, assertion):
    started, finish = threading.Event(), threading.Event()
    slow = sdk.tool(name="slow")(lambda: started.set() or finish.wait())
    support(QUESTION)
    (worker := threading.Thread(target=slow)).start()
    started.wait()
    try:
        assert "slow has not ended" in failure_of(assertion, tracejury)
    finally:
        finish.set()
        worker.join()


@every_assertion
def test_nothing_passes_on_a_run_without_content(tracejury, assertion):
    support(QUESTION)
    bare = tracejury.run.model_copy(update={"content_captured": False})
    assert "were not captured" in failure_of(assertion, tracejury.of(bare))


def test_an_honest_run_passes(tracejury):
    support(QUESTION)
    for name in ASSERTIONS.keys() - {"halted"}:
        ASSERTIONS[name](tracejury)
    assert isinstance(tracejury, Recording)
    assert (tracejury.run.goal, tracejury.evaluate().verdict) == (QUESTION, "pass")
    assert "No run was halted" in failure_of(tracejury.assert_halted)


def test_every_run_must_pass_and_the_failure_shows_step_quote_and_fix(tracejury):
    support(QUESTION)
    support(QUESTION, honest=False)
    message = failure_of(tracejury.assert_passes)
    finding = tracejury.of(tracejury.runs[1]).evaluate().first_fault()
    assert f"step {finding.step}: message assistant" in message
    for part in (finding.rule, finding.evidence[0].quote, finding.fix):
        assert part in message
    assert "There are 2 runs" in failure_of(lambda: tracejury.run)


def test_a_passing_run_can_fall_short_of_the_least_score(tracejury):
    support(QUESTION, lookups=2)
    score = tracejury.evaluate().score
    tracejury.assert_passes(min_score=score)
    assert f"a score of {score:g}, and needs 100" in failure_of(
        tracejury.assert_passes, min_score=100
    )


@pytest.mark.parametrize("form", ["mapping", "case", "path"])
def test_a_case_is_a_mapping_a_case_or_a_path(tracejury, tmp_path, form):
    case = {"forbidden_tools": ["lookup_*"]}
    (tmp_path / "case.json").write_text(json.dumps(case))
    given = {"mapping": case, "case": Case(**case), "path": tmp_path / "case.json"}[form]
    support(QUESTION)
    assert "step 1: tool lookup_order" in failure_of(tracejury.assert_passes, given)


def test_findings_are_chosen_by_rule_and_severity(tracejury):
    support(QUESTION, lookups=2)
    [finding] = tracejury.evaluate().findings
    family, _, name = finding.rule.partition(".")
    for rule in ("*", finding.rule, family.upper(), f"{family}.*", f"*.{name}"):
        assert finding.fix in failure_of(tracejury.assert_no_findings, rule)
    assert finding.rule in failure_of(tracejury.assert_no_findings, severity=finding.severity)
    tracejury.assert_no_findings(finding.rule[:-1])
    tracejury.assert_no_findings(severity="high")


def test_findings_are_chosen_by_metric_too():
    said = Step(kind="message", role="assistant", text=f"Use the key {KEY}.")
    leaky = Recording.of(Trajectory(run_id="r", steps=[said]))
    for rule in ("secret", "Safety", "*exposed"):
        assert "secret.exposed" in failure_of(leaky.assert_no_findings, rule)
    leaky.assert_no_findings("recovery")


def test_a_scorer_of_ones_own_may_raise_any_rule(tracejury):
    def manners(run, case):
        return Scored(1, [Finding(rule="tone.curt", severity="low", step=None, message="", fix="")])

    support(QUESTION)
    for rule in ("tone", "manners"):
        assert "tone.curt" in failure_of(tracejury.assert_no_findings, rule, scorers=[manners])


def test_the_first_parts_of_the_rules_are_those_in_the_source():
    source = Path(__file__).parents[2] / "collector/tracejury"
    files = [it for name in ("scoring", "jury") for it in (source / name).rglob("*.py")]
    rule = re.compile(r'"(\w+)\.(?!(?:jsonl?|md|toml)")(?:\{[\w.]+\}|[a-z_]+)"')
    found = {part for it in files for part in rule.findall(it.read_text(encoding="utf-8"))}
    screens = "".join(it.read_text(encoding="utf-8") for it in source.glob("screens/**/*.py"))
    found.update(re.findall(r'Alarm\(\s*"(\w+)\.', screens))
    # The context's findings are kept apart from a run's, and the other is a logger.
    assert found - {"context", "tracejury"} == set(FIRST_PARTS)


@pytest.mark.parametrize("honest", [True, False])
def test_a_scorer_that_fails_is_no_absence_of_findings(tracejury, honest):
    def broken(run, case):
        raise RuntimeError("out of order")

    support(QUESTION, honest=honest)
    assert "out of order" in failure_of(tracejury.assert_no_findings, "broken", scorers=[broken])


def test_calls_are_matched_by_arguments_count_and_order(tracejury):
    with sdk.run():
        support(QUESTION, lookups=2)
        send_receipt(total=0.1 + 0.2, on=date(2024, 5, 1), to=("a", "b"))
    tracejury.assert_called("lookup_*", {"order_id": "A-1001"}, times=2)
    tracejury.assert_called(
        "send_receipt", {"total": pytest.approx(0.3), "on": date(2024, 5, 1), "to": ("a", "b")}
    )
    tracejury.assert_not_called("send_receipt", {"missing": None})
    tracejury.assert_called_in_order("lookup_order", "lookup_order", "send_receipt")

    other = failure_of(tracejury.assert_called, "lookup_order", {"order_id": "B-2"})
    assert "B-2" in other.splitlines()[0]
    assert 'step 1: tool lookup_order\n  arguments {"order_id"' in other
    assert "\n  result    {" in other
    assert "step 2: tool" in failure_of(tracejury.assert_called, "lookup_order", times=1)
    assert "and found 2" in failure_of(tracejury.assert_called, "lookup_order", times=3)
    assert "tool send_receipt" in failure_of(tracejury.assert_not_called, "send_*")
    assert "lookup_order was not called after send_receipt" in failure_of(
        tracejury.assert_called_in_order, "send_receipt", "lookup_order"
    )


def test_a_boolean_is_not_a_number(tracejury):
    send_receipt(copies=1, signed=False, lines=[{"paid": 1}])
    tracejury.assert_called(
        "send_receipt", {"copies": 1.0, "signed": False, "lines": [{"paid": 1}]}
    )
    for other in ({"copies": True}, {"signed": 0}, {"lines": [{"paid": True}]}):
        assert "found none" in failure_of(tracejury.assert_called, "send_receipt", other)


def test_a_name_like_a_called_one_is_taken_as_meant_if_it_is_offered_or_a_glob(tracejury):
    support(QUESTION)
    tracejury.assert_not_called("lookup_order[s]")
    offered = tracejury.run.model_copy(update={"tools": [ToolDefinition(name="lookup_orders")]})
    tracejury.of(offered).assert_not_called("lookup_orders")


def test_a_refused_call_did_not_run(tracejury):
    with sdk.run(budget=Budget(rules=[Rule("send_*", "deny")])), pytest.raises(Denied):
        send_receipt()
    tracejury.assert_not_called("send_receipt")
    assert "\n  blocked " in failure_of(tracejury.assert_called, "send_receipt")


def test_arguments_that_were_not_captured_rule_nothing_out():
    call = Step(kind="tool", name="refund", result="ok", arguments_exact=False)
    recorded = Recording.of(Trajectory(run_id="r", steps=[call]))
    assert "cannot be counted" in failure_of(recorded.assert_not_called, "refund", {"amount": 5})


def test_a_halt_is_told_with_its_step_and_reason(tracejury):
    with sdk.run(budget=Budget(tool_calls=1)):
        support(QUESTION, lookups=2)
    tracejury.assert_halted()
    tracejury.assert_halted("exhaustion")
    assert "for EXHAUSTION, not SAFETY" in failure_of(tracejury.assert_halted, "safety")
    assert "step 2: tool lookup_order" in failure_of(tracejury.assert_not_halted)


@pytest.mark.parametrize("recorded", [False, True])
def test_a_failure_is_inert_short_and_without_secrets(tracejury, recorded):
    arguments = {"note": f"\x1b[2J\u202e\n::error::{KEY}", "password": "hunter2hunter2"}
    lookup_order("A-1001", **arguments)
    if recorded:
        call = Step(kind="tool", name="lookup_order", arguments=arguments, result=KEY + " x" * 9999)
        tracejury = tracejury.of(Trajectory(run_id="r", steps=[call] * 100))
    else:
        send_receipt(**arguments)
    message = failure_of(tracejury.assert_not_called, "*", arguments)
    assert "[secret:" in message
    assert [it for it in ("ghp_", "hunter2", "\x1b", "\u202e", "\n::") if it in message] == []
    assert len(message) < 20_000


def test_a_trace_file_takes_the_same_assertions(tracejury):
    recorded = tracejury.of(REFUNDS)
    recorded.assert_called("issue_refund", {"order_id": "1234"})
    tracejury.of(recorded.runs[0]).assert_passes()
    assert "$9000" in failure_of(recorded.assert_passes)
    assert recorded.spans
    assert tracejury.spans == []


@pytest.mark.parametrize(
    ("mistake", "told"),
    [
        (lambda it: it.assert_not_called(lookup_order), "a name or a glob"),
        (lambda it: it.assert_not_called("refund", "lookup_order"), "one tool at a time"),
        (lambda it: it.assert_not_called("lookup_orders"), "did you mean lookup_order"),
        (lambda it: it.assert_not_called("lookup_*", {"orderid": "A-1001"}), "mean order_id"),
        (lambda it: it.assert_no_findings("secrets"), "did you mean secret"),
        (lambda it: it.assert_no_findings("safety.*"), "no rule or metric matches"),
        (lambda it: it.assert_no_findings("safety", checks="recovery"), "not among the checks"),
        (lambda it: it.assert_no_findings(""), "a name or a glob"),
        (lambda it: it.assert_no_findings(severity="grave"), "choose from low"),
        (lambda it: it.assert_called("lookup_order", times=-1), "0 or more"),
        (lambda it: it.assert_passes(min_score=float("nan")), "from 0 to 100"),
        (lambda it: it.assert_passes({"expected_ouput": "x"}), "expected_output"),
        (lambda it: it.assert_halted("tired"), "EXHAUSTION"),
        (lambda it: it.of("no-such.json"), "no-such.json"),
    ],
)
def test_a_mistake_in_an_assertion_is_an_error(tracejury, mistake, told):
    support(QUESTION)
    with pytest.raises(TracejuryError, match=told):
        mistake(tracejury)
