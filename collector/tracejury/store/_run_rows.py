"""A run and its report as rows."""

import hashlib
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from typing import Any

import orjson

from tracejury.scoring._report import Report
from tracejury.store._json import dumps, encoded, loads
from tracejury.store._span_rows import usage_columns
from tracejury.store._statements import Row
from tracejury.store._turns import turn_columns
from tracejury.trajectory import Step, Trajectory

STEP_TEXT = ("arguments", "result", "text")


@dataclass(frozen=True, slots=True)
class RunRows:
    """Plain data, so that it can be made far from the database."""

    run_id: str
    trace_ids: list[str]
    tables: dict[str, list[Row]]

    @property
    def run(self) -> Row:
        return self.tables["runs"][0]

    def result(self) -> tuple[Trajectory, Report]:
        return read_trajectory(self.run, self.tables["steps"]), read_report(self.run)


def digest(trajectory: Trajectory) -> str:
    """Equal for equal trajectories, which need not be judged twice."""
    return str(_documents(trajectory.model_dump())[0]["digest"])


def read_trajectory(run: Row, steps: Sequence[Row]) -> Trajectory:
    """From its documents, with or without the history, and its steps' STEP_TEXT."""
    whole = _unpacked(run["trajectory"]) | {"history": loads(run.get("history", "[]"))}
    for step, row in zip(whole["steps"], steps, strict=True):
        step.update(arguments=loads(row["arguments"]), result=row["result"], text=row["text"])
    return Trajectory.model_validate(whole)


def read_report(run: Row) -> Report:
    return Report.model_validate(_unpacked(run["report"]))


def spans_of(run: Row) -> list[str]:
    """The span ids of its steps, and then of its outermost span."""
    outline = _unpacked(run["trajectory"])
    of_steps = (step.get("span_id") for step in outline["steps"])
    return [*filter(None, of_steps), *(outline.get("root_span") or ())[1:]]


def _packed(document: bytes) -> bytes:
    return zlib.compress(document, level=1)


def _unpacked(stored: bytes) -> Any:
    """Runs that came from format 2 are plain JSON."""
    return loads((stored if stored.startswith(b"{") else zlib.decompress(stored)).decode())


def run_rows(trajectory: Trajectory, report: Report, *, final: bool = True) -> RunRows:
    whole = trajectory.model_dump()
    documents, texts = _documents(whole)
    steps = zip(trajectory.steps, texts, strict=True)
    tables = {
        "runs": [whole | documents | _run(trajectory, report) | {"final": final}],
        "steps": [
            _step(trajectory, index, step) | text for index, (step, text) in enumerate(steps)
        ],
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


def _documents(whole: dict[str, Any]) -> tuple[Row, list[Row]]:
    """Takes the text out of the steps, so that it is stored once."""
    texts = [{name: step.pop(name) for name in STEP_TEXT} for step in whole["steps"]]
    for text in texts:
        text["arguments"] = dumps(text["arguments"])
    # Nulls would be half of the document.
    steps = [{k: v for k, v in step.items() if v is not None} for step in whole["steps"]]
    outline = whole | {"steps": steps, "history": []}
    parts = encoded(outline), encoded(whole["history"]), orjson.dumps(texts)
    return {
        "trajectory": _packed(parts[0]),
        "history": parts[1].decode(),
        "digest": hashlib.blake2b(b"".join(parts), digest_size=16).hexdigest(),
        "size": sum(map(len, parts)),
    }, texts


def _run(trajectory: Trajectory, report: Report) -> Row:
    kinds = Counter(step.kind for step in trajectory.steps)
    halt = trajectory.halt
    return {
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
        **turn_columns(trajectory),
        "report": _packed(encoded(report.model_dump())),
    }


def _step(trajectory: Trajectory, index: int, step: Step) -> Row:
    return {
        **vars(step),
        **usage_columns(step.usage),
        **_times(trajectory, step.start_ns, step.end_ns),
        "step": index,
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
