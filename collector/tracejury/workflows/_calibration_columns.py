"""Which of the judge's columns is set against which column of labels, and what they hold."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from tracejury.evaluator._usage import UsageError
from tracejury.scoring._statistics._pairs import Who, is_said
from tracejury.scoring._statistics._scales import (
    NOT_APPLICABLE,
    Mark,
    Range,
    Scale,
    is_score,
    mark_of,
    narrowest_range,
    scale_name,
    scale_named,
)
from tracejury.trajectory import TracejuryError
from tracejury.workflows._calibration_marks import LABELS, SCORES, Said, spelt

_OTHER_NAMES = {"jury": "jury.certification", "index": "score"}
_NO_MARKS = ("trial", "round", "epoch", "seed", "index", "row", "version", "confidence", "status")
_MOST_NAMED = 40


@dataclass(slots=True)
class Column:
    name: str
    marks: dict[str, Mark] = field(default_factory=dict)
    """By run id, in the order given."""
    duplicates: dict[str, None] = field(default_factory=dict)
    conflicts: dict[str, None] = field(default_factory=dict)
    scale: str | None = None


class Sheet:
    """All that the judge said, or all the labels."""

    def __init__(self, who: Who, rows: Sequence[Said]) -> None:
        self.who, self.rows = who, rows
        self._columns: dict[str, dict[str, list[Said]]] = {}
        """The rows that have each, under each of its spellings."""
        for row in rows:
            for name in row.columns:
                self._columns.setdefault(spelt(name), {}).setdefault(name, []).append(row)
        self.names = [first for first, *_ in self._columns.values()]

    def find(self, *names: str) -> str | None:
        """The first of these that it has, however that is spelt."""
        return next((each for name in names for each in self._columns.get(spelt(name), ())), None)

    def named(self, typed: str) -> str:
        other, own = _OTHER_NAMES.get(spelt(typed), typed), typed.removeprefix("index.")
        if found := self.find(typed, other, own, f"jury.{typed}", f"juror.{typed}"):
            return found
        whose = "the judge gave" if self.who == "judge" else "the labels hold"
        raise UsageError(f"{whose} nothing named {typed!r}: {self.choices()}")

    def choices(self) -> str:
        option = "--judge" if self.who == "judge" else "--label-column"
        names = ", ".join(f"{name:.60}" for name in self.names[:_MOST_NAMED])
        return f"choose with {option} from {names}" if names else "there are only ids"

    def overall(self, *, scores_first: bool) -> str | None:
        """Failing the usual names, the only column, or the only one that holds marks."""
        usual = (*SCORES, *LABELS) if scores_first else (*LABELS, *SCORES)
        found = [name for name in map(self.find, usual) if name]
        if found or len(self.names) == 1:
            return next(filter(self.is_filled, found), (found or self.names)[0])
        marked = [name for name in self.names if self.holds_marks(name)]
        return marked[0] if len(marked) == 1 else None

    def is_filled(self, name: str) -> bool:
        return any(value not in (None, "", NOT_APPLICABLE) for _, _, value in self._cells(name))

    def holds_scores(self, name: str) -> bool:
        return any(
            isinstance(row.scales.get(heading), Range) or is_score(self._mark(row, heading, value))
            for row, heading, value in self._cells(name)
        )

    def holds_marks(self, name: str) -> bool:
        try:
            for _, _, value in self._cells(name):
                mark_of(value)
        except TracejuryError:
            return False
        return self.is_filled(name) and spelt(name) not in _NO_MARKS

    def _cells(self, name: str) -> Iterator[tuple[Said, str, object]]:
        for heading, rows in self._columns[spelt(name)].items():
            yield from ((row, heading, row.columns[heading]) for row in rows)

    def _mark(self, row: Said, heading: str, value: object) -> Mark:
        try:
            return None if row.failed and self.who == "judge" else mark_of(value)
        except TracejuryError as error:
            raise TracejuryError(f"{row.place}: in {heading:.60}, {error}") from None

    def column(self, name: str, stated_scale: str | None) -> Column:
        """A run with two marks that differ is left out. A mark replaces a blank or a failure."""
        column = Column(name, {row.run_id: row.absent for row in self.rows})
        scored = []
        for row, heading, value in self._cells(name):
            mark, earlier = self._mark(row, heading, value), column.marks[row.run_id]
            if is_said(mark):
                scored.append((row, row.scales.get(heading), mark))
            if not is_said(earlier):
                column.marks[row.run_id] = mark
            elif is_said(mark):
                alike = _as_word(mark) == _as_word(earlier)
                (column.duplicates if alike else column.conflicts)[row.run_id] = None
        for run_id in column.conflicts:
            del column.marks[run_id]
            column.duplicates.pop(run_id, None)
        column.scale = self._one_scale(name, scored, stated_scale)
        return column

    def _one_scale(
        self, name: str, scored: Iterable[tuple[Said, Scale | None, Mark]], stated: str | None
    ) -> str | None:
        """None leaves it to the scores themselves, if those of every file look alike."""
        known = {scale_name(scale_named(stated)): f"--{self.who}-scale"} if stated else {}
        unknown: dict[str, list[float]] = {}
        for row, scale, score in scored:
            if scale:
                known.setdefault(scale_name(scale), row.file)
            elif isinstance(score, float):
                unknown.setdefault(row.file, []).append(score)
        looks = {
            str(narrowest_range(scores) or "another"): file
            for file, scores in unknown.items()
            if not stated and (any(map(is_score, scores)) or "verdict" not in known)
        }
        if len(scales := looks | known) > 1:
            each = (f"{scale} ({where})" for scale, where in scales.items())
            advice = "" if len(known) > 1 else f"; if they share one, give it as --{self.who}-scale"
            raise TracejuryError(f"{name} is on the scales {' and '.join(each)}{advice}")
        return next(iter(known), None)


def _as_word(mark: Mark) -> Mark:
    return {0.0: "fail", 1.0: "pass"}.get(mark, mark) if isinstance(mark, float) else mark


def matched(
    judged: Sheet, labels: Sheet, judges: Sequence[str], label_column: str | None
) -> list[tuple[str, str]]:
    """With no judge named: the whole run, then each metric that has labels of its own."""
    chosen = labels.named(label_column) if label_column else None
    if judges:
        names = dict.fromkeys(map(judged.named, judges))
        return [(name, chosen or _labels_for(name, judged, labels)) for name in names]
    by_metric = [
        (name, label)
        for label in ([chosen] if chosen else filter(labels.is_filled, labels.names))
        if spelt(label) not in (*LABELS, *SCORES)
        for name in (judged.find(label), judged.find(f"jury.{label}"))
        if name and _are_marks(name, label, judged, labels)
    ]
    label = chosen or labels.overall(scores_first=False)
    if by_metric and (label is None or label in dict(by_metric).values()):
        return by_metric
    if label is None:
        raise UsageError(f"it is not clear which column holds the labels: {labels.choices()}")
    wholes = []
    if name := judged.overall(scores_first=labels.holds_scores(label)):
        wholes.append((name, label))
    name, label = judged.overall(scores_first=True), chosen or labels.overall(scores_first=True)
    if name and label and judged.holds_scores(name) and labels.holds_scores(label):
        wholes.append((name, label))
    if not (wholes or by_metric):
        raise UsageError(f"it is not clear which column is the judge's: {judged.choices()}")
    return list(dict.fromkeys(wholes + by_metric))


def _are_marks(name: str, label: str, judged: Sheet, labels: Sheet) -> bool:
    """Two tables may both have notes or a trial's number. Our metrics are known by their scale."""
    ours = any(name in row.scales for row in judged.rows)
    return ours or (judged.holds_marks(name) and labels.holds_marks(label))


def _labels_for(name: str, judged: Sheet, labels: Sheet) -> str:
    metric = name.rpartition(".")[2]
    own = None if spelt(metric) in (*LABELS, *SCORES) else labels.find(name, metric)
    if label := own or labels.overall(scores_first=judged.holds_scores(name)):
        return label
    raise UsageError(f"it is not clear which labels are for {name}: {labels.choices()}")
