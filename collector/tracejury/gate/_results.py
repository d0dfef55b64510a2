"""What a gate judges: reports, results that hold only scores, and proof reports."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from os.path import realpath
from typing import Any

from pydantic import ValidationError

from tracejury.evaluator._metrics import CHECKS
from tracejury.evaluator._options import FilePath
from tracejury.readers._sources import Source, name_of, sources_of
from tracejury.scoring._decision import GatedFinding, GatedRun, Proof
from tracejury.scoring._report import Metric, Report
from tracejury.scoring._results import (
    Result,
    as_result,
    check_version,
    items_of,
    parsed_items,
    respelt,
)
from tracejury.trajectory import TracejuryError
from tracejury.trajectory._keys import first_fault

UNREAD = "inputs"
_AS_GRAVE = {"critical": "critical", "fail": "high"}
_OF_AN_EARLIER_GATE: dict[str, Any] = {
    "outcome": True,
    "verdict_after_waivers": True,
    "findings": {"__all__": {"effect", "waiver"}},
}


@dataclass(slots=True)
class Gathered:
    runs: list[GatedRun] = field(default_factory=list)
    proofs: list[Proof] = field(default_factory=list)
    unread: int = 0
    """Inputs that could not be evaluated, and so left no result."""
    is_a_decision: bool = False
    """Its runs repeat reports, which may be given beside it."""

    def read(self, paths: Iterable[FilePath]) -> None:
        """What is given twice counts once, or it would narrow the intervals."""
        files: dict[str, Gathered] = {}
        for path in paths:
            is_empty = True
            for source in sources_of(path):
                real = realpath(source.name)
                one = files[real] = files.get(real) or _read(source)
                is_empty = is_empty and not (one.runs or one.proofs)
            if is_empty:
                raise TracejuryError(f"{name_of(path)}: it holds no results")
        for one in sorted(files.values(), key=lambda each: each.is_a_decision):
            known = set(map(_identity, self.runs)) if one.is_a_decision else set()
            self.runs += [run for run in one.runs if _identity(run) not in known]
            self.proofs += one.proofs
            self.unread += one.unread

    def add(self, given: Any, file: str | None = None) -> None:
        try:
            if isinstance(given, Proof) or (isinstance(given, Mapping) and "test_id" in given):
                self.proofs.append(_proof(given))
            else:
                self.runs.append(gated(given, file, len(self.runs) + 1))
        except ValidationError as error:
            raise TracejuryError(first_fault(error)) from error

    def items_of(self, value: Any) -> list[Any]:
        if not isinstance(value, dict):
            return items_of(value)
        if value.keys() >= {"before", "after", "fixed"}:  # Two versions of a document.
            return [value["after"]]
        decision = value.get("gate", value)
        if isinstance(decision, dict) and decision.get("format") == "tracejury-decision":
            self.is_a_decision = "results" in value
            checks, proofs = (decision.get(key) or [] for key in ("checks", "proofs"))
            self.unread += any(isinstance(it, dict) and it.get("rule") == UNREAD for it in checks)
            return [*items_of(value), *proofs]
        return items_of(value)


def _read(source: Source) -> Gathered:
    found = Gathered()
    for _ in parsed_items(source, partial(found.add, file=source.name), found.items_of):
        pass
    return found


def _identity(run: GatedRun) -> tuple[object, ...]:
    return run.run_id, run.task_id, run.verdict, run.score


def _proof(given: Proof | Mapping[str, Any]) -> Proof:
    fields = given.model_dump() if isinstance(given, Proof) else given
    check_version(respelt(fields))
    return Proof.model_validate(fields)


def gated(given: Any, file: str | None = None, number: int = 1) -> GatedRun:
    """Of a report, a copy that no gate has marked."""
    if isinstance(given, Report):
        given = given.model_dump(exclude=_OF_AN_EARLIER_GATE)
    elif isinstance(given, Mapping) and "findings" in given:
        check_version(respelt(given))
    elif isinstance(given, Mapping) and given.keys() >= {"overall_score", "results"}:
        # Its `passed` would be taken for a label, and its findings passed over.
        raise TracejuryError("an agent-attest report cannot be gated: score its run with `eval`")
    else:
        return _of_scores(as_result(given), file, number)
    run = GatedRun.model_validate(given)
    told = {finding.rule for finding in run.findings}
    run.findings += [each for each in _of_the_jury(run) if each.rule not in told]
    run.file = run.file or file
    return run


def _of_the_jury(report: Report) -> Iterator[GatedFinding]:
    for name, metric in report.jury.metrics.items() if report.jury else ():
        if severity := _AS_GRAVE.get(metric.severity):
            first = next(iter(metric.findings), None)
            said = f"The jury scored {name} {metric.score:g} out of 10."
            yield GatedFinding(
                rule=f"jury.{name}",
                severity=severity,
                step=first.step if first else None,
                message=f"{said} {first.claim}" if first else said,
                evidence=first.evidence if first else [],
                fix=first.fix if first else "Read the jurors' reasons in the report.",
            )


def _of_scores(result: Result, file: str | None, number: int) -> GatedRun:
    unscored = {name: Metric(status="not_applicable") for name in CHECKS}
    scored = {name: Metric(status="scored", score=it) for name, it in result.metrics.items()}
    return GatedRun(
        run_id=result.run_id or f"result {number}",
        task_id=result.task_id,
        verdict=result.verdict,
        score=result.score,
        metrics=unscored | scored,
        file=file,
        scored_by=result.scored_by,
        scores_only=True,
    )
