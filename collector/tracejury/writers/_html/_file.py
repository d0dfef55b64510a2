"""Reports, and what was decided of them, as one file that needs nothing else."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from tracejury.scoring._compliance_report import Compliance
from tracejury.scoring._decision import Decision
from tracejury.scoring._masker import Masker
from tracejury.scoring._report import Report
from tracejury.scoring._revision import Revision
from tracejury.scoring._statistics import Comparison, summarise
from tracejury.trajectory import Trajectory
from tracejury.writers._html._theme import theme
from tracejury.writers._html._view import FILE, WHOLE, Limits, RunView

_WORST_FIRST = ("fail", "incomplete", "warn", "pass").index
_MOST_RUNS_SHOWN = 200


@dataclass
class Contents:
    runs: list[tuple[Report, Trajectory | None]] = field(default_factory=list)
    decision: Decision | None = None
    """If there are no runs, its own results are shown."""
    compliance: Compliance | None = None
    """Where it was asked for with no gate."""
    comparison: Comparison | None = None
    revision: Revision | None = None
    problems: list[str] = field(default_factory=list)
    """Inputs that could not be read or evaluated."""
    facts: Mapping[str, str] = field(default_factory=dict)
    """Of the runs together, such as what a red team did not cover."""


def report_file(contents: Contents, *, whole: bool = False) -> str:
    """In ASCII, which no shell's redirection garbles."""
    limits = WHOLE if whole else FILE
    values = shown(_without_secrets(contents), limits, None if whole else _MOST_RUNS_SHOWN)
    page = theme().render("file.html", policy=f"{theme().policy}; form-action 'none'", **values)
    return page.encode("ascii", "xmlcharrefreplace").decode() + "\n"


def shown(contents: Contents, limits: Limits, most: int | None) -> dict[str, Any]:
    """The values of contents.html. Past the `most` worst, runs are only counted."""
    decision = contents.decision
    runs = contents.runs or [(each, None) for each in (decision.results if decision else ())]
    worst = sorted(runs, key=lambda each: _WORST_FIRST(each[0].verdict))[:most]
    return {
        "contents": contents,
        "views": [
            RunView(report, run, limits, prefix=f"run{number}-" * (len(runs) > 1))
            for number, (report, run) in enumerate(worst)
        ],
        "left_out": len(runs) - len(worst),
        "summary": summarise(each for each, _ in runs) if runs[1:] and not decision else None,
    }


def _without_secrets(contents: Contents) -> Contents:
    """A file is passed on to people who may not read the traces."""
    masker = Masker(os.urandom(32), secrets=True, personal=False)
    masked = masker.record(replace(contents, runs=[]))
    if contents.decision and masked.decision:
        masked.decision.results = list(map(masker.report, contents.decision.results))
    masked.runs = [
        masker.result(run, report, repeats=True)[::-1] if run else (masker.report(report), None)
        for report, run in contents.runs
    ]
    return masked
