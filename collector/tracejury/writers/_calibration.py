"""A judge's agreement with labels, for the terminal."""

from collections.abc import Iterator

from rich.text import Text

from tracejury.scoring._statistics._calibration import (
    Calibration,
    Confusion,
    Disagreement,
    Mistakes,
)
from tracejury.writers._plain import counted, one_line
from tracejury.writers._summary import _MOST_LISTED, _NAME, _listed, percent, rate_text

_FIGURES = {
    "kappa": "kappa",
    "weighted_kappa": "weighted kappa",
    "auroc": "AUROC",
    "mae": "MAE",
    "bias": "bias",
    "pearson": "Pearson",
    "spearman": "Spearman",
}
_LEFT_OUT = {
    "judge_failed": "the judge failed",
    "not_applicable": "the judge did not apply",
    "runs_without_label": "runs with no label",
    "labels_without_run": "labels with no run",
    "conflicting_labels": "conflicting labels",
    "conflicting_judgements": "conflicting judgements",
}


def calibration_text(found: Calibration, *, whole: bool = False) -> Text:
    judge, label = one_line(found.judge, _NAME), one_line(found.label, _NAME)
    of_tasks = f" of {counted(found.tasks, 'task')}" if found.tasks < found.n else ""
    clustered = ", clustered by task" if found.interval == "clustered by task" else ""
    lines = [
        Text(f"{judge} against {label}: {counted(found.n, 'run')}{of_tasks}", "bold"),
        Text(
            f"  Scales: {found.judge_scale} and {found.label_scale}. 95% intervals{clustered}.",
            "dim",
        ),
        *(Text(f"  {name:17}{figure}") for name, figure in _figures(found)),
        *_confusion(found.confusion),
    ]
    if found.disagreements:
        lines.append(Text(f"  They disagree on {counted(len(found.disagreements), 'run')}"))
        lines += _listed(list(map(_disagreement, found.disagreements)), whole)
    lines += _set_aside(found, whole)
    lines += [Text(f"  {one_line(note)}", "dim") for note in found.notes]
    return Text("\n").join(lines)


def _figures(found: Calibration) -> Iterator[tuple[str, str]]:
    guess = f"always saying {found.commonest_label} gives {percent(found.majority_agreement)}"
    yield "agreement", f"{rate_text(found.agreement)}; {guess}"
    for name, title in _FIGURES.items():
        form = "+z.2f" if name == "bias" else "z.2f"
        if figure := getattr(found, name):
            yield title, f"{figure.value:{form}} ({figure.low:{form}} to {figure.high:{form}})"
        elif name in found.undefined:
            yield title, f"undefined: {found.undefined[name]}"
    for name in ("bad_runs_passed", "good_runs_failed"):
        yield name.replace("_", " "), found.undefined.get(name) or _mistakes(getattr(found, name))
    if found.best_pass_from is not None:
        yield "best pass mark", f"{found.best_pass_from:.10g}, on these very runs"


def _mistakes(mistakes: Mistakes) -> str:
    rate = f": {rate_text(mistakes.rate)}" if mistakes.rate else ""
    return f"{mistakes.count:,} of {mistakes.of:,}{rate}"


def _confusion(confusion: Confusion) -> Iterator[Text]:
    rows = [["label \\ judge", *confusion.classes]]
    for name, counts in zip(confusion.classes, confusion.counts, strict=True):
        rows.append([name, *(f"{count:,}" for count in counts)])
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    for name, *cells in rows:
        right = (cell.rjust(width) for cell, width in zip(cells, widths, strict=True))
        yield Text(f"    {name:{first}}  {'  '.join(right)}")


def _disagreement(each: Disagreement) -> str:
    judge, label = (m if isinstance(m, str) else f"{m:.4g}" for m in (each.judge, each.label))
    return f"{one_line(each.run_id, _NAME)}  judged {judge}, labelled {label}"


def _set_aside(found: Calibration, whole: bool) -> Iterator[Text]:
    groups = {f"Left out, {_LEFT_OUT[name]}": ids for name, ids in found.left_out} | {
        "Counted once, duplicate labels": found.duplicate_labels,
        "Counted once, duplicate judgements": found.duplicate_judgements,
    }
    for title, ids in groups.items():
        if shown := [one_line(each, _NAME) for each in (ids if whole else ids[:_MOST_LISTED])]:
            more = ", and more, which --all lists" if len(shown) < len(ids) else ""
            yield Text(f"  {title}: {len(ids):,} ({', '.join(shown)}{more})")
