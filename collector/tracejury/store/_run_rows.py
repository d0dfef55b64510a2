"""A run and its report as rows."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from typing import Any

from tracejury.scoring._report import Report
from tracejury.store._database import Row
from tracejury.store._json import dumps
from tracejury.store._span_rows import usage_columns
from tracejury.store._turns import turn_columns
from tracejury.trajectory import Step, Trajectory


@dataclass(frozen=True, slots=True)
class RunRows:
    """Plain data, so that it can be made far from the database."""

    run_id: str
    trace_ids: list[str]
    tables: dict[str, list[Row]]


def digest(trajectory: Trajectory) -> str:
    """Equal for equal trajectories, which need not be judged twice."""
    return _digest(_documents(trajectory.model_dump()))


def run_rows(trajectory: Trajectory, report: Report) -> RunRows:
    tables = {
        "runs": [_run(trajectory, report)],
        "steps": [_step(trajectory, index, step) for index, step in enumerate(trajectory.steps)],
        "scores": list(_scores(report)),
        "claims": [_with_json(claim.model_dump(), "evidence") for claim in report.claims],
        "findings": [_with_json(finding.model_dump(), "evidence") for finding in report.findings],
        "decisions": [_with_json(each, "budget") for each in _decisions(trajectory)],
    }
    for rows in tables.values():
        for row in rows:
            row["run_id"] = trajectory.run_id
    return RunRows(trajectory.run_id, trajectory.trace_ids, tables)


def _decisions(trajectory: Trajectory) -> list[dict[str, Any]]:
    admitted = [
        {"outcome": "allow", "step": index, "budget": step.budget, "observed": False}
        for index, step in enumerate(trajectory.steps)
        if step.budget is not None
    ]
    return admitted + [each.model_dump() for each in trajectory.decisions]


def _documents(whole: dict[str, Any]) -> dict[str, str]:
    return {"trajectory": dumps(whole | {"history": []}), "history": dumps(whole["history"])}


def _digest(documents: dict[str, str]) -> str:
    return hashlib.blake2b("".join(documents.values()).encode(), digest_size=16).hexdigest()


def _run(trajectory: Trajectory, report: Report) -> Row:
    whole = trajectory.model_dump()
    documents = _documents(whole)
    kinds = Counter(step.kind for step in trajectory.steps)
    halt = trajectory.halt
    return {
        **whole,
        **usage_columns(trajectory.usage),
        **_times(trajectory, trajectory.start_ns, trajectory.end_ns),
        "verdict": report.verdict,
        "score": report.score,
        "measured": report.measured,
        "task_id": report.task_id,
        "reasons": report.reasons,
        "certification": report.jury and report.jury.certification,
        "jury_score": report.jury and report.jury.score,
        "judging_usd": report.llm_usage and report.llm_usage.cost_usd,
        "halted": halt is not None,
        "halt_reason": halt and halt.reason,
        "steps": len(trajectory.steps),
        "model_calls": kinds["model"],
        "tool_calls": kinds["tool"],
        "retrievals": kinds["retrieval"],
        "handoffs": kinds["handoff"],
        "guardrails": kinds["guardrail"],
        "errors": sum(step.status == "error" for step in trajectory.steps),
        "scored_at": datetime.now(UTC),
        **documents,
        **turn_columns(trajectory),
        "report": dumps(report.model_dump()),
        "digest": _digest(documents),
    }


def _step(trajectory: Trajectory, index: int, step: Step) -> Row:
    return {
        **vars(step),
        **usage_columns(step.usage),
        **_times(trajectory, step.start_ns, step.end_ns),
        "step": index,
        "arguments": dumps(step.arguments),
        "handoff": step.handoff and dumps(asdict(step.handoff)),
        "guardrail": step.guardrail and dumps(asdict(step.guardrail)),
    }


def _times(trajectory: Trajectory, start_ns: int | None, end_ns: int | None) -> Row:
    if trajectory.made_up_times:
        return {}
    times: Row = {}
    if start_ns is not None:
        times["started_at"] = start_ns // 1000
    if end_ns is not None:
        times["ended_at"] = end_ns // 1000
    if start_ns is not None and end_ns is not None:
        times["duration_ms"] = (end_ns - start_ns) / 1e6
    return times


def _scores(report: Report) -> Iterator[Row]:
    for name, metric in report.metrics.items():
        yield {"source": "index", "metric": name, **metric.model_dump()}
    if report.jury:
        for name, vote in report.jury.metrics.items():
            figures = vote.model_dump(include={"score", "confidence"})
            reason = vote.capped_by and f"Capped by {vote.capped_by}."
            yield {
                "source": "jury",
                "metric": name,
                "status": "scored",
                "reason": reason,
                **figures,
            }


def _with_json(row: dict[str, Any], column: str) -> Row:
    return row | {column: dumps(row[column])}
