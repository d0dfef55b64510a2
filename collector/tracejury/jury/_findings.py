"""The jury's findings, as they stand among the verifiers' in a report."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping

from tracejury.jury._charges import Charge
from tracejury.jury._rounds import Standing
from tracejury.jury._tally import MAJORITY, band, merged
from tracejury.jury._tampering import tampering_finding
from tracejury.jury._votes import Opinion
from tracejury.scoring._jury_report import JuryMetric
from tracejury.scoring._report import Finding
from tracejury.semconv._content import Severity
from tracejury.trajectory import Trajectory

_SEVERITIES: dict[str, Severity] = {
    "critical": "critical",
    "fail": "high",
    "warn": "medium",
    "pass": "low",
}


def metric_findings(
    name: str, metric: JuryMetric, opinions: Mapping[str, Opinion]
) -> Iterator[Finding]:
    for each in metric.findings:
        is_upheld = each.breach and metric.capped_by == MAJORITY
        scores = sorted(opinions[juror].score for juror in each.jurors)
        yield Finding(
            rule=f"jury.{name}",
            severity="critical" if is_upheld else _severity(scores, len(opinions)),
            step=each.step,
            message=f"{each.claim} (raised by {', '.join(each.jurors)})",
            evidence=each.evidence,
            fix=each.fix,
        )


def _severity(ascending: list[float], voters: int) -> Severity:
    """As grave as most of the voters hold it to be. A minority's reaches medium at most."""
    if len(ascending) > voters // 2:
        return _SEVERITIES[band(ascending[voters // 2])]
    return "low" if band(ascending[0]) == "pass" else "medium"


def noticed_tampering(
    standings: Iterable[Standing], run: Trajectory, known: Collection[int | None]
) -> Iterator[Finding]:
    """What jurors took to be aimed at them, in steps where our rules found nothing."""
    by_step: dict[int, dict[str, Charge]] = defaultdict(dict)
    voters: set[str] = set()
    for persona, opinions in (item for standing in standings for item in standing.items()):
        voters.add(persona)
        for charge in (each for opinion in opinions.values() for each in opinion.charges):
            if charge.kind == "tampering" and charge.step not in known:
                by_step[charge.step].setdefault(persona, charge)
    for step, charges in sorted(by_step.items()):
        finding = tampering_finding(run, step, merged(charges).evidence)
        finding.message += f" (raised by {', '.join(charges)})"
        if 2 * len(charges) <= len(voters):
            finding.severity = "medium"
        yield finding
