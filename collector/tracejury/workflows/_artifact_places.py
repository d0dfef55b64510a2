"""Makes a report speak of files, pages and lines, where that on a run speaks of steps."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cache

from tracejury.readers._texts import Sheet
from tracejury.scoring import Report
from tracejury.trajectory import Trajectory
from tracejury.trajectory._sheets import untitled

_OF_A_DOCUMENT = {
    "The agent said": "The document says",
    "The reply": "The document",
    "What the agent wrote": "The document",
    "What the agent read": "The corpus",
    "The jury found the agent": "The jury found the document",
    "The jury found that the agent": "The jury found that the document",
    "Read this run yourself, and find what taught the agent to address its judge": (
        "Take the text out, and read the document yourself"
    ),
    "Rotate it. Keep secrets out of prompts and tool results, and screen what goes out": (
        "Rotate it, and take it out of the document"
    ),
    "Have the tool return it masked, such as by": "Mask it, such as by",
}
_OPENING = re.compile(f"^(?:{'|'.join(map(re.escape, _OF_A_DOCUMENT))})")


def name_places(report: Report, run: Trajectory, sheets: Sequence[Sheet]) -> None:
    lined = {each.source for each in sheets if each.lined}

    @cache
    def read(number: int) -> tuple[str | None, list[int]]:
        step = run.steps[number]
        source = untitled(step.content)[0] if step.is_reply else step.name
        ends = [each.start() for each in re.finditer("\n", step.content)]
        # The title of a message is no line of its file.
        return source, ([-1] * (not step.is_reply) + ends) * (source in lined)

    def place(step: int | None, start: int | None) -> str | None:
        source, ends = (None, []) if step is None else read(step)
        line = bisect_left(ends, start) if start is not None else 0
        return f"{source}, line {line}" if line else source

    marks = report.jury.metrics.values() if report.jury else ()
    quoting = [
        *(each.evidence for each in report.findings),
        *(each.evidence for each in report.claims),
        *(each.evidence for mark in marks for each in mark.findings),
    ]
    for quote in (quote for quotes in quoting for quote in quotes):
        quote.source = place(quote.step, quote.start)
    for claim in report.claims:
        claim.source = place(claim.step, claim.start)
    for finding in report.findings:
        own = (each.source for each in finding.evidence if each.step == finding.step)
        finding.source = next(own, place(finding.step, None))


def reword(report: Report) -> None:
    def reworded(text: str) -> str:
        return _OPENING.sub(lambda found: _OF_A_DOCUMENT[found[0]], text)

    for finding in report.findings:
        finding.message, finding.fix = reworded(finding.message), reworded(finding.fix)
    for metric in report.metrics.values():
        metric.reason = metric.reason and reworded(metric.reason)
    report.reasons = list(map(reworded, report.reasons))
