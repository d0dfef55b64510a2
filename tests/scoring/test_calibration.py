import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.calibration_coverage import JUDGES, coverage, figures
from tracejury.scoring import calibrate, wilson_interval
from tracejury.scoring._statistics._scales import mark_of
from tracejury.trajectory import TracejuryError

JUDGED = [1, 2, 2, 3, 5, 4, 4, 5, 3, 1, 5, 4]
RATED = [1, 1, 3, 3, 4, 4, 5, 5, 2, 2, 3, 4]


def table(both_good, bad_passed, good_failed, both_bad):
    return (
        [(True, True)] * both_good
        + [(True, False)] * bad_passed
        + [(False, True)] * good_failed
        + [(False, False)] * both_bad
    )


def test_a_table_of_pass_and_fail():
    found = calibrate(table(20, 10, 5, 15))
    assert (found.n, found.agreement.value, found.majority_agreement) == (50, 0.7, 0.5)
    assert (found.agreement.low, found.agreement.high) == pytest.approx(wilson_interval(35, 50))
    assert found.kappa.value == pytest.approx(0.4)
    assert found.confusion.counts == [[15, 10], [5, 20]]
    assert (found.bad_runs_passed.count, found.bad_runs_passed.of) == (10, 25)
    assert found.good_runs_failed.rate.value == 0.2
    assert [each.gap for each in found.disagreements] == [1] * 10 + [-1] * 5
    assert (found.mae, found.auroc, found.undefined) == (None, None, {})


def test_a_judge_that_passes_everything_agrees_often_and_has_no_kappa_to_show():
    found = calibrate(table(90, 10, 0, 0))
    assert (found.agreement.value, found.majority_agreement, found.kappa.value) == (0.9, 0.9, 0)
    assert found.bad_runs_passed.rate.value == 1


def test_scores_give_the_figures_of_scipy_and_scikit_learn():
    found = calibrate(zip(JUDGED, RATED, strict=True))
    names = ("kappa", "weighted_kappa", "mae", "bias", "pearson", "spearman")
    theirs = [0.269565, 0.78022, 0.666667, 0.166667, 0.788127, 0.774545]
    assert [getattr(found, name).value for name in names] == pytest.approx(theirs, abs=1e-6)
    assert found.disagreements[0].run_id == "10"
    against_passes = calibrate(zip(JUDGED, [each >= 4 for each in RATED], strict=True))
    assert against_passes.auroc.value == pytest.approx(31 / 35)
    assert against_passes.best_pass_from == 4


def test_different_scales_are_brought_together_and_it_is_said():
    found = calibrate([(25 * (j - 1), r) for j, r in zip(JUDGED, RATED, strict=True)])
    assert (found.judge_scale, found.label_scale) == ("0-100", "1-5")
    assert found.mae.value == pytest.approx(2 / 3)
    assert sum("taken to be on the scale" in note for note in found.notes) == 2
    assert any("put on the labels' scale, 1-5" in note for note in found.notes)


@pytest.mark.parametrize(
    ("labels", "scale", "cause"),
    [
        ([1, 4, 7, 6], None, "scale in doubt"),
        ([0, 3, 5, 4], None, "scale in doubt"),
        ([*RATED, 85], None, r"85 \(run 12\)"),
        ([-1, 8, 9], None, "scale in doubt"),
        ([1, 4, 7], "1-5", "run 2 has 7.0, which is off the scale 1-5"),
        ([4, "pass"], None, "mix words and scores"),
        (["GOLD", "pass"], "certification", "off the scale"),
        ([1, 2], "5-1", "not a scale"),
        (["pass", "pass?"], None, "run 1: 'pass\\?' is not a score"),
        ([1, 10**400], None, "is not a score"),
    ],
)
def test_a_scale_is_never_guessed_against_the_evidence(labels, scale, cause):
    with pytest.raises(TracejuryError, match=cause):
        calibrate([(True, label) for label in labels], label_scale=scale)


@pytest.mark.parametrize(
    ("mark", "spellings"),
    [
        ("pass", [True, "TRUE", " Yes ", "PASS", "good", "thumbs up", "✔️"]),
        ("fail", [False, "no", "Failed", "BAD", "👎"]),
        ("NOT_READY", ["not ready", "NOT_READY", "Not-Ready"]),
        ("not_applicable", ["N/A", "#N/A", "not_applicable", "-"]),
        (4.5, [4.5, "4.5", "4,5", "+4.50", "4.5 %", "45e-1"]),
        (None, [None, "", "INCOMPLETE", "error", float("nan"), "NaN"]),
    ],
)
def test_spellings(mark, spellings):
    assert {mark_of(each) for each in spellings} == {mark}


def test_warn_counts_as_it_is_told_to():
    pairs = [("warn", True), ("warn", True), ("warn", 0), ("pass", "yes"), ("fail", "no")]
    strict, lenient = calibrate(pairs), calibrate(pairs, warn="pass")
    assert (strict.confusion.counts, lenient.confusion.counts) == (
        [[2, 0], [2, 1]],
        [[1, 1], [0, 3]],
    )
    assert "warnings count as fail: 3, of which 2 are on good runs" in strict.notes[0]


def test_certifications_meet_verdicts_on_three_classes():
    found = calibrate(
        [("GOLD", "pass"), ("SILVER", "warn"), ("NEEDS_ENHANCEMENT", "warn"), ("NOT_READY", "fail")]
    )
    assert found.confusion.counts == [[1, 0, 0], [0, 1, 1], [0, 0, 1]]
    assert found.weighted_kappa.value > found.kappa.value


def test_failures_change_no_figure():
    whole = [(j, r, f"run-{n}") for n, (j, r) in enumerate(zip(JUDGED, RATED, strict=True))]
    broken = [(None, 5, "a"), ("INCOMPLETE", 1, "b"), ("n/a", 2, "c"), (3, None, "d")]
    found, clean = calibrate(whole + broken), calibrate(whole)
    assert found.model_copy(update={"left_out": clean.left_out}) == clean
    left = found.left_out
    assert (left.judge_failed, left.not_applicable) == (["a", "b"], ["c"])
    assert left.runs_without_label == ["d"]
    with pytest.raises(TracejuryError, match="judge failed: 2"):
        calibrate(broken)


def test_what_is_undefined_says_why():
    assert calibrate([(0.9, True), (0.2, True)]).undefined == {
        "kappa": "the labels are all of one class",
        "auroc": "the labels are all of one class",
        "bad_runs_passed": "no run is labelled bad",
    }
    flat = calibrate([(0.1, 0.2), (0.1, 0.9), (0.1, 0.5)])
    assert (flat.pearson, flat.undefined["pearson"]) == (None, "the judge's scores do not vary")


def test_perfect_agreement_on_a_few_runs_proves_little():
    few, many = (calibrate([(n % 5 + 1, n % 5 + 1) for n in range(size)]) for size in (10, 1000))
    for name in ("kappa", "weighted_kappa", "pearson", "spearman"):
        assert getattr(few, name).low < 0.7 < 0.98 < getattr(many, name).low
    assert few.mae.high > many.mae.high > many.mae.value == 0


def test_copies_of_a_task_do_not_narrow_the_intervals():
    once = [(j, r, None, n) for n, (j, r) in enumerate(zip(JUDGED * 3, RATED * 3, strict=True))]
    alone, clustered = calibrate(once), calibrate(once * 20)
    independent = calibrate([pair[:2] for pair in once * 20])
    assert (clustered.tasks, clustered.interval) == (36, "clustered by task")
    for name in ("agreement", "kappa", "weighted_kappa", "mae", "bias", "pearson", "spearman"):
        widths = [(e := getattr(f, name)).high - e.low for f in (alone, clustered, independent)]
        assert widths[1] > 0.6 * widths[0] > 1.5 * widths[2], name


def test_labels_that_mean_the_opposite_are_pointed_out():
    assert "worse than chance" in calibrate(table(2, 20, 20, 2)).notes[0]


def test_the_intervals_hold_the_truth_where_trials_repeat():
    truth = figures(JUDGES[1], 20_000, 1, random.Random(0))
    assert min(coverage(JUDGES[1], truth, 20, 4, rounds=150).values()) > 0.87


SIDES = st.sampled_from(
    [
        st.booleans(),
        st.sampled_from(["pass", "warn", "fail", "incomplete"]),
        st.sampled_from(["GOLD", "SILVER", "NEEDS_ENHANCEMENT", "NOT_READY", None]),
        st.sampled_from([1, 4, 5]),
        st.floats(0, 1),
    ]
)


@settings(max_examples=150)
@given(st.data())
def test_any_pairs_give_finite_figures_inside_their_intervals_in_any_order(data):
    pair = st.tuples(data.draw(SIDES), data.draw(SIDES), st.none(), st.sampled_from([None, 1, 2]))
    pairs = data.draw(st.lists(pair, min_size=1, max_size=12))
    try:
        found = calibrate(pairs)
    except TracejuryError:
        return
    backwards = calibrate(pairs[::-1])
    json.dumps(found.model_dump(), allow_nan=False)
    assert sum(map(sum, found.confusion.counts)) == found.n
    for name, figure in found:
        if hasattr(figure, "low"):
            assert figure.low - 1e-9 <= figure.value <= figure.high + 1e-9, name
            assert dict(getattr(backwards, name)) == pytest.approx(dict(figure), abs=1e-6), name
