"""Joining what a judge said with labels, by run id."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from os.path import isdir, isfile, lexists, realpath
from pathlib import Path
from typing import Any

from tracejury.evaluator._evaluate import carry_out
from tracejury.evaluator._plan import Plan
from tracejury.evaluator._usage import UsageError
from tracejury.readers._inputs import OnError, OnNote
from tracejury.readers._recognise import recognise
from tracejury.readers._sources import STANDARD_INPUT, name_of, sources_of
from tracejury.scoring._statistics._calibration import Calibration, calibrate
from tracejury.scoring._statistics._pairs import Pair, is_said
from tracejury.store._selection import EVERYTHING, Selection
from tracejury.trajectory import Case, TracejuryError
from tracejury.workflows._calibration_columns import Column, Sheet, matched
from tracejury.workflows._calibration_files import Row, rows_in
from tracejury.workflows._calibration_marks import Said, of_report, said_in, spelt
from tracejury.workflows._runs import Runs

_MOST_NAMED = 10


def read_labels(name: str) -> Sheet:
    if rows := list(map(said_in, rows_in(name))):
        return Sheet("label", rows)
    raise TracejuryError(f"{name_of(name)}: it holds no labels")


@dataclass(frozen=True)
class Judging:
    """Where judgements come from. Runs that have none yet are scored by `plan`."""

    names: Sequence[str]
    db: Path | None
    url: str | None
    selection: Selection
    rescore: bool
    plan: Plan
    case: Case | None
    on_error: OnError
    on_note: OnNote
    labels_are_stored: bool = False

    def read(
        self, labels: Sheet, judges: Sequence[str], advance: Callable[[float | None], None]
    ) -> Sheet:
        has_store = bool(self.db or self.url)
        ids = [n for n in self.names if has_store and n != STANDARD_INPUT and not lexists(n)]
        # Beside files, a store may have been named for its labels alone.
        has_store &= bool(ids or self.rescore or not (self.names and self.labels_are_stored))
        said: list[Said] = []
        traces = []
        for name in _files([n for n in self.names if n not in ids], labels.rows[0].file):
            if (rows := _judgements_in(name, judges)) is None:
                traces.append(name)
            said += rows or ()
        if self.selection != EVERYTHING and not (has_store or traces):
            raise UsageError("only traces and stored runs can be selected")
        if self.rescore and not has_store:
            raise UsageError("--rescore is for stored runs: give --db or --url")
        wanted = {row.run_id.casefold() for row in labels.rows}
        if traces:
            said += self._scored(self._runs(traces, None, None), wanted, advance)
        if self.rescore:
            said += self._scored(self._runs(ids, self.db, self.url), wanted, advance)
        elif has_store:
            # It loads DuckDB, which files alone do not need.
            from tracejury.workflows._calibration_store import stored_judgements

            said += stored_judgements(self.db, self.url, replace(self.selection, ids=ids), wanted)
        if not (traces or self.rescore) and self.plan != Plan():
            self.on_note("no run was scored, so the options for scoring were not used")
        if not said:
            raise TracejuryError("the judge gave nothing to compare")
        return Sheet("judge", said)

    def _runs(self, names: Sequence[str], db: Path | None, url: str | None) -> Runs:
        return Runs(
            names, self.on_error, on_note=self.on_note, db=db, url=url, selection=self.selection
        )

    def _scored(
        self, runs: Runs, wanted: set[str], advance: Callable[[float | None], None]
    ) -> Iterator[Said]:
        """A run with no label is not worth a model's time."""
        with runs:
            for found in runs:
                run = found.trajectory
                if run.run_id.casefold() in wanted:
                    yield of_report(carry_out(self.plan, run, self.case), "the traces")
                else:
                    yield Said("the traces", "the traces", run.run_id, None, {})
                advance(found.share)


def _files(names: Sequence[str], labels: str) -> Iterator[str]:
    """Of a folder, its traces and tables, less the labels themselves."""
    for name in names:
        if not isdir(name):  # noqa: PTH112 (pathlib raises where it may not look)
            yield name
            continue
        for source in sources_of(name):
            readable = source.named_like_a_trace or source.name.lower().endswith((".csv", ".tsv"))
            if readable and realpath(source.name) != realpath(labels):
                yield source.name


def _judgements_in(name: str, judges: Sequence[str]) -> list[Said] | None:
    """None if it holds traces."""
    said: list[Said] = []
    for row in rows_in(name):
        if not said and _is_a_trace(row, judges):
            if name == STANDARD_INPUT or not isfile(name):  # noqa: PTH113
                raise TracejuryError(
                    f"{name_of(name)}: traces cannot be piped in; give their file, or pipe them "
                    "through `tracejury eval - --format json`"
                )
            return None
        said.append(said_in(row))
    if not said:
        raise TracejuryError(f"{name_of(name)}: it holds no judgements")
    return said


def _is_a_trace(row: Row, judges: Sequence[str]) -> bool:
    """A judge's row may hold the messages too, and is then known by the column that was named."""
    keys = set(map(spelt, row.value)) if isinstance(row.value, dict) else set()
    known = any(found for _, found, _ in recognise(row.document))
    return known and keys.isdisjoint(map(spelt, judges))


def calibrations(
    judged: Sheet,
    labels: Sheet,
    judges: Sequence[str],
    label_column: str | None,
    options: Mapping[str, Any],
    on_error: OnError,
    on_note: OnNote,
) -> Iterator[Calibration]:
    """`options` are those of `calibrate`. One comparison that fails does not stop the others."""
    ids = _as_the_judge_spells(labels, judged)
    if not ids:
        raise TracejuryError(
            f"no run has a label: the runs have ids such as {judged.rows[0].run_id!r:.80}, "
            f"and the labels such as {labels.rows[0].run_id!r:.80}"
        )
    for row in labels.rows:
        row.run_id = ids.get(row.run_id, row.run_id)
    # A task that the user named knows better than a digest of what was asked.
    tasks = {row.run_id: row.task_id for row in (*judged.rows, *labels.rows) if row.task_id}
    comparisons = matched(judged, labels, judges, label_column)
    used = {label for _, label in comparisons}
    unused = (name for name in labels.names if name not in used and labels.holds_marks(name))
    if not (judges or label_column) and (names := ", ".join(islice(unused, _MOST_NAMED))):
        on_note(f"not compared: the labels under {names}; use --judge with --label-column")
    for name, label in comparisons:
        own = dict(options)
        # Among several comparisons, a scale or a pass mark is meant for those of scores.
        if comparisons[1:] and not judged.holds_scores(name):
            own |= {"judge_scale": None, "pass_from": None}
        if comparisons[1:] and not labels.holds_scores(label):
            own |= {"label_scale": None, "label_pass_from": None}
        try:
            said = judged.column(name, own["judge_scale"])
            yield _compared(said, labels.column(label, own["label_scale"]), tasks, own)
        except TracejuryError as error:
            on_error(TracejuryError(f"{name} against {label}: {error}"))


def _as_the_judge_spells(labels: Sheet, judged: Sheet) -> dict[str, str]:
    """The ids of the labelled runs. Letter case counts only where it tells two runs apart."""
    exact = {row.run_id for row in judged.rows}
    folded: dict[str, str | None] = {}
    for run_id in exact:
        folded[run_id.casefold()] = None if run_id.casefold() in folded else run_id
    given = (row.run_id for row in labels.rows)
    return {i: found for i in given if (found := i if i in exact else folded.get(i.casefold()))}


def _compared(
    said: Column, given: Column, tasks: Mapping[str, str], options: Mapping[str, Any]
) -> Calibration:
    pairs = [
        Pair(mark, given.marks.get(run_id), run_id, tasks.get(run_id))
        for run_id, mark in said.marks.items()
        if run_id not in given.conflicts
    ]
    found = calibrate(pairs, **{**options, "judge_scale": said.scale, "label_scale": given.scale})
    found.judge, found.label = said.name, given.name
    found.duplicate_judgements, found.duplicate_labels = [*said.duplicates], [*given.duplicates]
    left = found.left_out
    left.conflicting_judgements, left.conflicting_labels = [*said.conflicts], [*given.conflicts]
    left.labels_without_run = [
        run_id
        for run_id, mark in given.marks.items()
        if is_said(mark) and run_id not in said.marks and run_id not in said.conflicts
    ]
    return found
