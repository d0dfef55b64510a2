import json
from itertools import combinations
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.agentdojo_to_chat import runs
from benchmarks.diff_false_alarms import Design, Regression, false_alarms, power
from tracejury.scoring import compare, pass_at_k, pass_hat_k, summarise, wilson_interval
from tracejury.scoring._results import Result, read_baseline, write_baseline
from tracejury.trajectory import TracejuryError


def labels(**trials):
    return [{"task_id": task, "passed": c == "+"} for task, each in trials.items() for c in each]


def tasks(outcomes, prefix="t"):
    return labels(**{f"{prefix}{number}": each for number, each in enumerate(outcomes)})


@pytest.mark.parametrize(
    ("passed", "of", "interval"),
    [(81, 263, (0.2553, 0.3662)), (0, 20, (0, 0.1611)), (29, 29, (0.8830, 1))],
)
def test_wilsons_interval_is_as_in_newcombes_paper_of_1998(passed, of, interval):
    assert wilson_interval(passed, of) == pytest.approx(interval, abs=1e-4)


@given(st.lists(st.booleans(), min_size=1, max_size=8), st.integers(1, 8))
def test_the_estimators_are_the_mean_over_every_choice_of_k_trials(trials, k):
    k = min(k, len(trials))
    counts, choices = (sum(trials), len(trials), k), list(combinations(trials, k))
    assert pass_at_k(*counts) == pytest.approx(fmean(map(any, choices)))
    assert pass_hat_k(*counts) == pytest.approx(fmean(map(all, choices)))


def test_tau_benchs_published_figures_follow_from_its_rewards(data):
    recorded = runs(data / "tau_bench/gpt-4o-airline.jsonl.gz")
    summary = summarise({"task_id": run["task_id"], "passed": run["reward"]} for run in recorded)
    assert [round(row.pass_hat_k.value, 3) for row in summary.tries] == [0.42, 0.273, 0.22, 0.2]


def test_flaky_tasks_are_named():
    summary = summarise(labels(steady="+++", flaky="+-+", broken="---"))
    assert summary.flaky_tasks == ["flaky"]
    assert [task.reliability for task in summary.repeated_tasks] == [
        "UNRELIABLE",
        "FLAKY",
        "RELIABLE",
    ]


def test_trials_that_always_agree_count_as_one():
    rate = summarise(tasks(["+" * 10] * 14 + ["-" * 10] * 6)).pass_rate
    assert (rate.low, rate.high) == pytest.approx(wilson_interval(14, 20))


def test_only_a_pass_is_a_pass():
    verdicts = [{"verdict": each} for each in ("PASS", "warn", "fail", "incomplete")]
    assert summarise(verdicts).pass_rate.value == 0.25


def test_pairing_sees_what_two_rates_cannot():
    before, after = "+" * 30 + "-" * 20, "+" * 22 + "-" * 28
    paired = compare(tasks(before), tasks(after))
    assert (paired.decision, len(paired.broken_tasks)) == ("worse", 8)
    assert compare(tasks(after), tasks(before)).decision == "better"
    unpaired = compare(tasks(before), tasks(after, "other"))
    assert (unpaired.paired, unpaired.decision) == (False, "too few runs to tell")


def test_one_task_that_surely_broke_is_not_lost_among_many():
    def decision(trials):
        before = ["+" * trials] * 30
        return compare(tasks(before), tasks([*before[1:], "-" * trials])).decision

    assert (decision(3), decision(10)) == ("too few runs to tell", "worse")


def test_two_runs_tell_nothing():
    assert compare(labels(a="++"), labels(a="--")).decision == "too few runs to tell"


def test_a_score_that_rises_because_runs_crash_is_not_better():
    before = [{"verdict": "pass", "score": 82 + n % 3} for n in range(30)]
    after = [{"verdict": "pass", "score": 97 + n % 3} for n in range(28)]
    assert compare(before, after).decision == "better"
    assert compare(before, [*after, {"verdict": "fail"}]).decision != "better"


@pytest.mark.parametrize(
    "design",
    [Design("paired", (50, 50)), Design("clustered", (20, 20), (3, 3), shared=0)],
    ids=lambda design: design.name,
)
def test_one_agent_is_called_different_about_one_time_in_twenty(design):
    assert 0.02 < false_alarms(design, 500) / 500 < 0.08
    assert power(design, Regression(breaks=0.5), 40) > 0.6


RESULTS = st.builds(
    Result,
    task_id=st.sampled_from([None, "a", "b", "c", "\x1b任"]),
    verdict=st.sampled_from(["pass", "warn", "fail", "incomplete"]),
    score=st.none() | st.sampled_from([0, 33.3, 99.9, 100]),
    metrics=st.dictionaries(st.just("safety"), st.sampled_from([0, 0.1, 1])),
)
SIDES = st.lists(RESULTS, min_size=1, max_size=25)


@given(SIDES, SIDES)
def test_any_results_can_be_summed_up_and_compared(before, after):
    summary = summarise(before)
    for each in (summary.pass_rate, *(row.pass_hat_k for row in summary.tries)):
        assert 0 <= each.low <= each.value <= each.high <= 1
    json.dumps(compare(before, after).model_dump(), allow_nan=False)
    assert compare(before, before).decision == "too few runs to tell"


@given(SIDES)
def test_a_baseline_reads_back_whole(tmp_path_factory, results):
    path = tmp_path_factory.mktemp("baseline") / "before.json"
    write_baseline(path, results)
    assert read_baseline(path) == results


def test_a_ninja_harness_result_is_a_baseline(tmp_path):
    metrics = [{"name": "grounding", "score": 0.7}, {"name": "stability", "score": -1}]
    result = {"case_id": "a", "ninja_score": 85, "certification": "PASS", "metric_results": metrics}
    (path := tmp_path / "b.json").write_text(json.dumps(result, indent=2), encoding="utf-8-sig")
    [read] = read_baseline(path)
    assert (read.task_id, read.passed, read.metrics) == ("a", True, {"faithfulness": 0.7})
    assert "other rules" in summarise([read]).notes[0]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('{"passed": true}\n{"passed": "maybe"}', "line 2: passed must be"),
        ('{"format_version": 2, "results": []}', "upgrade tracejury"),
        ('{"messages": []}', "score it first"),
        ("[]", "no results"),
    ],
)
def test_a_bad_baseline_is_refused_with_its_place(tmp_path, text, said):
    (path := tmp_path / "b.json").write_text(text)
    with pytest.raises(TracejuryError, match=rf"b\.json.*{said}"):
        read_baseline(path)
