"""The labels and the reports that a store holds."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from tracejury.collector import connect
from tracejury.evaluator._usage import UsageError
from tracejury.store._labels import person
from tracejury.store._selection import Selection
from tracejury.trajectory import TracejuryError
from tracejury.workflows._calibration_columns import Sheet
from tracejury.workflows._calibration_marks import Said, of_report

_STORE = "the store"
_MOST_NAMED = 40
# To look for more ids than this in every run's traces takes longer than to read every report.
_MOST_PICKED = 1_000


def stored_labels(db: Path | None, url: str | None, labelled_by: str | None) -> Sheet:
    """Everyone's, or one person's. An empty name chooses those that were given with none."""
    with connect(db, url=url) as store:
        query = "SELECT run_id, label, labelled_by FROM labels ORDER BY labelled_at"
        rows = store.sql(query).to_pylist()
    if not rows:
        raise TracejuryError(
            "the store holds no labels: label some runs in the pages (`tracejury ui`), "
            "or give a file with --labels"
        )
    if labelled_by is not None:
        people = {person(row["labelled_by"]): row["labelled_by"] or "" for row in rows}
        if person(labelled_by) not in people:
            names = ", ".join(map(repr, sorted(people.values())[:_MOST_NAMED]))
            raise UsageError(
                f"no stored label is by {labelled_by!r}: choose with --label-column from {names}"
            )
        rows = [row for row in rows if person(row["labelled_by"]) == person(labelled_by)]
    return Sheet("label", [_said(row["run_id"], label=row["label"]) for row in rows])


def stored_judgements(
    db: Path | None, url: str | None, selection: Selection, wanted: Collection[str]
) -> list[Said]:
    """`wanted` holds the labelled runs' ids, case-folded. The other runs are only counted."""
    with connect(db, url=url) as store:
        if not (ids := store._run_ids(selection)):
            raise TracejuryError(f"no scored run matches {', '.join(selection.ids)}".strip())
        labelled = [run_id for run_id in ids if run_id.casefold() in wanted]
        picked = replace(selection, ids=labelled) if len(labelled) <= _MOST_PICKED else selection
        reports = store.reports(picked) if labelled else ()
        said = {report.run_id: of_report(report, _STORE) for report in reports}
    return [said.get(run_id) or _said(run_id) for run_id in ids]


def _said(run_id: str, **columns: str) -> Said:
    return Said(_STORE, _STORE, run_id, None, columns)
