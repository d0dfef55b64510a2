"""Names that tracejury adds. Written by `make semconv` from registry.yaml."""

OPERATION_HANDOFF = "handoff"
OPERATION_RUN_GUARDRAIL = "run_guardrail"
OPERATION_RECEIVE_MESSAGE = "receive_message"

HANDOFF_SOURCE = "tracejury.handoff.source"
HANDOFF_TARGET = "tracejury.handoff.target"
HANDOFF_REASON = "tracejury.handoff.reason"
HANDOFF_CONTEXT = "tracejury.handoff.context"
HANDOFF_NEXT_ACTION = "tracejury.handoff.next_action"

GUARDRAIL_NAME = "tracejury.guardrail.name"
GUARDRAIL_VERDICT = "tracejury.guardrail.verdict"
GUARDRAIL_SEVERITY = "tracejury.guardrail.severity"
GUARDRAIL_REASON = "tracejury.guardrail.reason"

DECISION_OUTCOME = "tracejury.decision.outcome"
DECISION_FAILURE = "tracejury.decision.failure"
DECISION_REASON = "tracejury.decision.reason"
DECISION_BUDGET = "tracejury.decision.budget"

TOOL_CHANGES_STATE = "tracejury.tool.changes_state"
TOOL_STUBBED = "tracejury.tool.stubbed"
TOOL_FOLDER = "tracejury.tool.folder"

USAGE_COST_USD = "tracejury.usage.cost_usd"

RUN_ID = "tracejury.run.id"
RUN_CASE = "tracejury.run.case"
RUN_GAP = "tracejury.run.gap"
RUN_MADE_UP_TIMES = "tracejury.run.made_up_times"

CODING_AGENT = "tracejury.coding.agent"
CODING_WORKSPACE = "tracejury.coding.workspace"
CODING_SOURCE = "tracejury.coding.source"
