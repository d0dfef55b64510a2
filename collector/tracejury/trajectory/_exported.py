"""What a session that a coding agent exported can be judged on."""

from tracejury.trajectory._echoes import SOURCES, is_refused
from tracejury.trajectory._model import Trajectory
from tracejury.trajectory._tree import Node

_HINTS = {
    "claude-code": (
        "set OTEL_LOG_TOOL_DETAILS=1 and OTEL_LOG_USER_PROMPTS=1, with OTEL_LOGS_EXPORTER=otlp"
    ),
    "codex": "set log_user_prompt = true under [otel], and let each event's `arguments` through",
    "gemini": "set GEMINI_TELEMETRY_LOG_PROMPTS=true, and export logs as well as traces",
}


def allow_for_export(run: Trajectory, nodes: list[Node]) -> None:
    """Arguments are what the screens read. These agents often export nothing else of a call."""
    spans = [node.span for node in nodes if node.span.origin.scope_name in SOURCES]
    if not spans:
        return
    refused = {span.span_id for span in spans if is_refused(span)}
    calls = [step for step in run.steps if step.kind == "tool"]
    for call in calls:
        call.status = "blocked" if call.span_id in refused else call.status
    unseen = [call for call in calls if not call.arguments_exact and call.status != "blocked"]
    hint = _HINTS.get(run.coding_agent or "")
    if unseen and any(call.arguments_exact for call in calls):
        run.complete = False
        run.gaps.append(f"{len(unseen)} of its calls came without arguments; {hint}")
    elif unseen:
        run.content_captured = False
    run.capture_hint = hint if unseen or not run.content_captured else None
