"""A report as the evaluation events of OpenTelemetry's GenAI conventions."""

from collections.abc import Iterator
from typing import Any

from tracejury.collector._outlets._post import excerpt
from tracejury.scoring._report import Report
from tracejury.semconv import _standard as standard
from tracejury.semconv import attributes as ours
from tracejury.trajectory import LogRecord, Trajectory
from tracejury.trajectory._span import Origin

_EVENT = "gen_ai.evaluation.result"
_INFO = 9
_LONGEST_EXPLANATION = 1000


def evaluation_events(run: Trajectory, report: Report, now_ns: int) -> list[LogRecord]:
    service = {
        standard.SERVICE_NAME: run.service or run.agent,
        standard.SERVICE_VERSION: run.agent_version,
        standard.ENVIRONMENT: run.environment,
    }
    whose = {
        ours.RUN_ID: run.run_id,
        standard.AGENT_NAME: run.agent,
        standard.CONVERSATION_ID: run.conversation_id,
    }
    origin = Origin(_known(service), scope_name="tracejury")
    trace_id, span_id = run.root_span or (next(iter(run.trace_ids), None), None)
    return [
        LogRecord(
            trace_id,
            span_id,
            _EVENT,
            time_ns=now_ns,
            observed_ns=now_ns,
            attributes=_known(evaluation | whose),
            origin=origin,
            severity_number=_INFO,
        )
        for evaluation in _evaluations(report)
    ]


def _evaluations(report: Report) -> Iterator[dict[str, Any]]:
    yield _evaluation("overall", report.score, report.verdict, "; ".join(report.reasons))
    for name, metric in report.metrics.items():
        if metric.status != "not_applicable":
            error = {standard.ERROR_TYPE: "scorer_failed" if metric.status == "error" else None}
            yield _evaluation(name, metric.score, None, metric.reason) | error
    if jury := report.jury:
        error = {standard.ERROR_TYPE: "jury_failed" if jury.certification == "INCOMPLETE" else None}
        yield _evaluation("jury", jury.score, jury.certification, jury.reason) | error
        for name, voted in jury.metrics.items():
            yield _evaluation(f"jury.{name}", voted.score, voted.severity, None)


def _evaluation(
    name: str, score: float | None, label: str | None, reason: str | None
) -> dict[str, Any]:
    return {
        "gen_ai.evaluation.name": name,
        "gen_ai.evaluation.score.value": None if score is None else float(score),
        "gen_ai.evaluation.score.label": label,
        "gen_ai.evaluation.explanation": excerpt(reason, _LONGEST_EXPLANATION),
    }


def _known(attributes: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in attributes.items() if value is not None}
