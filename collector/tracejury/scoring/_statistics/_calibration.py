"""How far a judge agrees with labels."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import compress
from math import floor
from typing import Literal, get_args

from pydantic import BaseModel

from tracejury.scoring._statistics import _agreement as agreement
from tracejury.scoring._statistics._agreement import Tasks, UndefinedError
from tracejury.scoring._statistics._design import ENOUGH_TASKS
from tracejury.scoring._statistics._intervals import Estimate
from tracejury.scoring._statistics._pairs import (
    Pair,
    PairLike,
    Series,
    Warn,
    as_pair,
    is_said,
    scale_of,
    task_numbers,
)
from tracejury.scoring._statistics._scales import (
    NOT_APPLICABLE,
    PASS_OR_FAIL,
    VERDICTS,
    Range,
    scale_name,
)
from tracejury.trajectory import TracejuryError

_MOST_POINTS = 11
_WIDE_GAP = 0.1
_ENOUGH_RUNS = 30


class Confusion(BaseModel):
    classes: list[str]
    """From the worst."""
    counts: list[list[int]]
    """A row for each label, and a column for each class that the judge gave."""


class Mistakes(BaseModel):
    count: int
    of: int
    rate: Estimate | None


class Disagreement(BaseModel):
    run_id: str
    judge: float | str
    label: float | str
    gap: float
    """The judge less the label, as a share of their scales: above 0, the judge is kinder."""


class LeftOut(BaseModel):
    """The ids of what is in no figure."""

    judge_failed: list[str] = []
    not_applicable: list[str] = []
    runs_without_label: list[str] = []
    labels_without_run: list[str] = []
    conflicting_labels: list[str] = []
    conflicting_judgements: list[str] = []


class Calibration(BaseModel):
    """A figure is None if it does not suit the scales, or for the reason in `undefined`."""

    format_version: Literal[1] = 1
    judge: str = "judge"
    label: str = "label"
    judge_scale: str
    label_scale: str
    n: int
    tasks: int
    interval: Literal["independent runs", "clustered by task"]
    warn: Warn
    pass_from: float | None
    label_pass_from: float | None
    agreement: Estimate
    commonest_label: str
    majority_agreement: float
    """Of a judge that always gives the commonest label."""
    kappa: Estimate | None = None
    weighted_kappa: Estimate | None = None
    """With quadratic weights, where there are more than two classes."""
    confusion: Confusion
    bad_runs_passed: Mistakes
    good_runs_failed: Mistakes
    mae: Estimate | None = None
    bias: Estimate | None = None
    """The judge less the label. Like `mae`, it is on the labels' scale."""
    pearson: Estimate | None = None
    spearman: Estimate | None = None
    auroc: Estimate | None = None
    best_pass_from: float | None = None
    """The judge's pass mark that best parts these very runs."""
    undefined: dict[str, str]
    disagreements: list[Disagreement]
    """The widest first."""
    left_out: LeftOut
    duplicate_labels: list[str] = []
    duplicate_judgements: list[str] = []
    """Given more than once and alike each time, so counted once."""
    notes: list[str]


def calibrate(
    pairs: Iterable[PairLike],
    *,
    judge_scale: str | None = None,
    label_scale: str | None = None,
    pass_from: float | None = None,
    label_pass_from: float | None = None,
    warn: Warn = "fail",
) -> Calibration:
    """Compare a judge with labels. The options are those of `tracejury calibrate`.

    A pair is `(judge, label)`, `(judge, label, run_id)`, `(judge, label, run_id, task_id)`, or a
    mapping with these keys. Each side holds scores, verdicts, certifications, or pass and fail in
    any usual spelling. None, "incomplete" and "error" are counted apart.

    Raises TracejuryError where a scale is in doubt, or no pair has both sides.
    """
    if warn not in get_args(Warn):
        raise TracejuryError(f"warn counts as pass or as fail, not as {warn!r}")
    every = [as_pair(given, position) for position, given in enumerate(pairs)]
    both, left_out = _sorted_out(every)
    said = scale_of("judge", ((p.run_id, p.judge) for p in every), judge_scale)
    given = scale_of("label", ((p.run_id, p.label) for p in every), label_scale)
    judge = Series("judge", [p.judge for p in both], said, warn, pass_from)
    labels = Series("label", [p.label for p in both], given, warn, label_pass_from)
    named = task_numbers(both)
    # The intervals of a lone task are about that task.
    tasks = named if any(named) else list(range(len(both)))
    classes, judged, labelled = _classes(judge, labels)
    cells = Counter(zip(labelled, judged, strict=True))
    [(commonest, how_often)] = Counter(sorted(labelled, reverse=True)).most_common(1)
    alike = [one == other for one, other in zip(judged, labelled, strict=True)]
    found = Calibration(
        judge_scale=scale_name(said),
        label_scale=scale_name(given),
        n=len(both),
        tasks=max(named) + 1,
        interval="clustered by task" if len(set(tasks)) < len(both) else "independent runs",
        warn=warn,
        pass_from=judge.pass_from,
        label_pass_from=labels.pass_from,
        agreement=agreement.rate(alike, tasks),
        commonest_label=classes[commonest],
        majority_agreement=how_often / len(both),
        confusion=Confusion(
            classes=classes,
            counts=[[cells[i, j] for j in range(len(classes))] for i in range(len(classes))],
        ),
        bad_runs_passed=_mistakes(judge, labels, tasks, on_good=False),
        good_runs_failed=_mistakes(judge, labels, tasks, on_good=True),
        undefined={},
        disagreements=_disagreements(both, judge, labels, alike),
        left_out=left_out,
        notes=[*_scale_notes(judge, judge_scale), *_scale_notes(labels, label_scale)],
    )
    figures = {"kappa": lambda: agreement.kappa(judged, labelled, tasks)}
    if (levels := len(classes)) > 2:
        figures["weighted_kappa"] = lambda: agreement.weighted_kappa(
            judged, labelled, tasks, levels
        )
    _fill_in(found, figures | dict(_of_scores(judge, labels, tasks)))
    if found.auroc:
        found.best_pass_from = agreement.best_pass_mark(judge.marks, labels.passed)
    found.notes += [*_class_notes(found, judge, labels), *_cautions(found)]
    return found


def _sorted_out(every: Sequence[Pair]) -> tuple[list[Pair], LeftOut]:
    both, left = [], LeftOut()
    for pair in every:
        if not is_said(pair.label):
            left.runs_without_label.append(pair.run_id)
        elif pair.judge is None:
            left.judge_failed.append(pair.run_id)
        elif pair.judge == NOT_APPLICABLE:
            left.not_applicable.append(pair.run_id)
        else:
            both.append(pair)
    if not both:
        counts = [f"{name.replace('_', ' ')}: {len(ids):,}" for name, ids in left if ids]
        raise TracejuryError("; ".join(["no run has both a judgement and a label", *counts]))
    return both, left


def _classes(judge: Series, labels: Series) -> tuple[list[str], list[int], list[int]]:
    """The finest classes that both sides can be put in, and each side's by number."""
    said, given = judge.scale, labels.scale
    if isinstance(said, Range) and isinstance(given, Range):
        steps = given.high - given.low
        whole = all(score % 1 == 0 for score in (given.low, given.high, *labels.marks))
        if whole and 1 < steps < _MOST_POINTS:
            judged, labelled = (
                [floor(round(share * steps, 9) + 0.5) for share in side.shares]
                for side in (judge, labels)
            )
            return [f"{given.low + step:g}" for step in range(int(steps) + 1)], judged, labelled
    words = min((PASS_OR_FAIL if isinstance(s, Range) else s for s in (said, given)), key=len)
    judged, labelled = (list(map(words.index, side.words(words))) for side in (judge, labels))
    return list(words), judged, labelled


def _mistakes(judge: Series, labels: Series, tasks: Tasks, *, on_good: bool) -> Mistakes:
    among = [good == on_good for good in labels.passed]
    wrong = [passed != on_good for passed in compress(judge.passed, among)]
    rate = agreement.rate(wrong, list(compress(tasks, among))) if wrong else None
    return Mistakes(count=sum(wrong), of=len(wrong), rate=rate)


def _of_scores(
    judge: Series, labels: Series, tasks: Tasks
) -> Iterator[tuple[str, Callable[[], Estimate]]]:
    if isinstance(judge.scale, Range) and isinstance(labels.scale, Range):
        width = labels.scale.high - labels.scale.low
        gaps = [width * gap for gap in _gaps(judge, labels)]
        yield "mae", lambda: agreement.mean(list(map(abs, gaps)), tasks, 0, width)
        yield "bias", lambda: agreement.mean(gaps, tasks, -width, width)
        yield "pearson", lambda: agreement.pearson(judge.shares, labels.shares, tasks)
    elif isinstance(judge.scale, Range):
        yield "auroc", lambda: agreement.auroc(judge.shares, labels.passed, tasks)
    if PASS_OR_FAIL not in (judge.scale, labels.scale):
        yield "spearman", lambda: agreement.spearman(judge.shares, labels.shares, tasks)


def _fill_in(found: Calibration, figures: dict[str, Callable[[], Estimate]]) -> None:
    for name, figure in figures.items():
        try:
            setattr(found, name, figure())
        except UndefinedError as reason:
            found.undefined[name] = str(reason)
    for name, kind in (("bad_runs_passed", "bad"), ("good_runs_failed", "good")):
        if not getattr(found, name).of:
            found.undefined[name] = f"no run is labelled {kind}"


def _gaps(judge: Series, labels: Series) -> list[float]:
    return [one - other for one, other in zip(judge.shares, labels.shares, strict=True)]


def _disagreements(
    both: Sequence[Pair], judge: Series, labels: Series, alike: Sequence[bool]
) -> list[Disagreement]:
    """Runs in different classes; of scores, also those far apart within one class."""
    scores = isinstance(judge.scale, Range) and isinstance(labels.scale, Range)
    gaps = [round(gap, 9) for gap in _gaps(judge, labels)]
    said, given = (
        side.marks if isinstance(side.scale, Range) else side.words(side.scale)
        for side in (judge, labels)
    )
    found = [
        Disagreement(run_id=pair.run_id, judge=said[n], label=given[n], gap=gaps[n])
        for n, pair in enumerate(both)
        if not alike[n]
        or judge.passed[n] != labels.passed[n]
        or (scores and abs(gaps[n]) > _WIDE_GAP)
    ]
    # A bad run that passes costs more than a good one that fails.
    return sorted(found, key=lambda each: (-abs(each.gap), -each.gap, each.run_id))


def _scale_notes(side: Series, stated: str | None) -> Iterator[str]:
    if not isinstance(side.scale, Range):
        return
    whose = "The judge's scores" if side.who == "judge" else "The labels"
    if stated is None:
        yield (
            f"{whose} go from {min(side.marks):g} to {max(side.marks):g}, and are taken to be on "
            f"the scale {side.scale}; --{side.who}-scale sets another."
        )
    option = "--pass-from" if side.who == "judge" else "--label-pass-from"
    other = f"; {option} sets another mark" if side.given_pass is None else ""
    yield f"{whose} count as a pass from {side.pass_from:g}{other}."


def _class_notes(found: Calibration, judge: Series, labels: Series) -> Iterator[str]:
    by_points = found.confusion.classes[0][-1].isdigit()
    if found.mae and (by_points or judge.scale != labels.scale):
        steps = [f"put on the labels' scale, {labels.scale}"] * (judge.scale != labels.scale)
        steps += ["rounded for the agreement, kappa and confusion"] * by_points
        yield f"The judge's scores are {', and '.join(steps)}."
    warned = judge.words(VERDICTS)
    other = "pass" if found.warn == "fail" else "fail"
    if len(found.confusion.classes) > 2 and "warn" in (*warned, *labels.words(VERDICTS)):
        yield f"Among the bad runs passed and good runs failed, a warning counts as {found.warn}."
    elif count := warned.count("warn"):
        good = sum(compress(labels.passed, (word == "warn" for word in warned)))
        yield (
            f"The judge's warnings count as {found.warn}: {count:,}, of which {good:,} are on good "
            f"runs. --warn {other} counts them the other way."
        )
    elif count := labels.words(VERDICTS).count("warn"):
        yield f"Labels of warn count as {found.warn}: {count:,}. --warn {other} turns that round."


def _cautions(found: Calibration) -> Iterator[str]:
    if (signed := found.auroc or found.kappa) and signed.high < (0.5 if found.auroc else 0):
        yield "The judge does worse than chance. Does true, or a high score, mean bad on one side?"
    if found.tasks == 1 < found.n:
        yield "The intervals hold for this one task only."
    if found.n < _ENOUGH_RUNS or 1 < found.tasks < ENOUGH_TASKS:
        yield f"Under {_ENOUGH_RUNS} runs or {ENOUGH_TASKS} tasks, the intervals are rough."
