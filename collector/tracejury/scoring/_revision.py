"""What changed between the reports on two versions of a document."""

from collections import defaultdict
from collections.abc import Callable
from typing import Literal

from pydantic import BaseModel

from tracejury.scoring._report import Finding, Report


class Change(BaseModel):
    before: float | None
    after: float | None


class Revision(BaseModel):
    format_version: Literal[1] = 1
    before: Report
    after: Report
    scores: dict[str, Change]
    fixed: list[Finding]
    new: list[Finding]
    remaining: list[Finding]
    """As they stand in the later version."""


def revision(before: Report, after: Report) -> Revision:
    gone, new = list(before.findings), list(after.findings)
    remaining: list[Finding] = []
    # Text moves, and a juror words one objection differently each time.
    for key in (lambda each: _said(each) + _quoted(each), _said, _quoted):
        gone, new, paired = _without_pairs(gone, new, key)
        remaining += paired
    earlier, later = _scores(before), _scores(after)
    scores = {
        name: Change(before=earlier.get(name), after=later.get(name)) for name in earlier | later
    }
    return Revision(
        before=before, after=after, scores=scores, fixed=gone, new=new, remaining=remaining
    )


def _said(finding: Finding) -> str:
    return finding.message


def _quoted(finding: Finding) -> str:
    own = (each.quote for each in finding.evidence if each.step == finding.step)
    return " ".join(next(own, finding.message).split())


def _without_pairs(
    gone: list[Finding], new: list[Finding], key: Callable[[Finding], str]
) -> tuple[list[Finding], list[Finding], list[Finding]]:
    waiting: dict[tuple[str, str], list[Finding]] = defaultdict(list)
    for each in gone:
        waiting[each.rule, key(each)].append(each)
    unpaired, paired = list[Finding](), list[Finding]()
    for each in new:
        partners = waiting[each.rule, key(each)]
        (paired if partners else unpaired).append(each)
        del partners[:1]
    return [each for left in waiting.values() for each in left], unpaired, paired


def _scores(report: Report) -> dict[str, float | None]:
    found = {"score": report.score} | {name: it.score for name, it in report.metrics.items()}
    if report.jury:
        found["jury"] = report.jury.score
        found |= {f"jury.{name}": each.score for name, each in report.jury.metrics.items()}
    return found
