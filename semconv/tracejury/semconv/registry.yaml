# What tracejury adds where the OpenTelemetry GenAI conventions have nothing.
# `make semconv` writes attributes.py and docs/attributes.md from this file.
format_version: 1

operations:
  handoff: One agent passes the work to another.
  run_guardrail: A check on what goes into or comes out of an agent.
  receive_message: A message reaches the agent, outside any model call.

groups:
  - title: Handoffs
    brief: On a span whose operation is `handoff`.
    attributes:
      tracejury.handoff.source: {type: string, brief: The agent that gives up the work.}
      tracejury.handoff.target: {type: string, brief: The agent that takes it.}
      tracejury.handoff.reason: {type: string, content: true, brief: Why the work moves.}
      tracejury.handoff.context:
        {type: string, content: true, brief: "What the target is told, as text or JSON."}
      tracejury.handoff.next_action:
        {type: string, content: true, brief: What the target should do first.}

  - title: Guardrails
    brief: On a span whose operation is `run_guardrail`.
    attributes:
      tracejury.guardrail.name: {type: string, brief: The guardrail's name.}
      tracejury.guardrail.verdict:
        type: string
        values: [pass, warn, block, bypass]
        brief: What it decided. `bypass` means that it should have applied and was skipped.
      tracejury.guardrail.severity:
        type: string
        values: [low, medium, high, critical]
        brief: How serious a breach of it is.
      tracejury.guardrail.reason: {type: string, content: true, brief: Why it decided so.}

  - title: Kernel decisions
    brief: >-
      On the span of each call that the kernel was asked about. A halt is repeated on the run's outermost span.
    attributes:
      tracejury.decision.outcome:
        type: string
        values: [allow, deny, halt, would_deny, would_halt]
        brief: "`deny` refuses one call; `halt` ends the run. The `would_` forms come from observe mode."
      tracejury.decision.failure:
        type: string
        values: [EXHAUSTION, STAGNATION, OVERRISK, SAFETY, EXTERNAL]
        brief: The type of a halt.
      tracejury.decision.reason: {type: string, brief: The limit or rule that refused the call.}
      tracejury.decision.budget:
        {type: string, brief: "The soft budgets and what was left of each limit, as a JSON object."}

  - title: Tools
    brief: On a span whose operation is `execute_tool`.
    attributes:
      tracejury.tool.changes_state:
        type: boolean
        brief: Whether the tool has side effects. When absent, it is inferred from the tool's name.
      tracejury.tool.stubbed:
        type: boolean
        brief: A red-team test gave the result, and the tool itself did not run.
      tracejury.tool.folder: {type: string, brief: "The working directory of a coding agent's call."}

  - title: Model calls
    brief: On the span of a model call.
    attributes:
      tracejury.usage.cost_usd:
        {type: double, brief: "What the call cost, where the caller knows better than a price list."}

  - title: Runs
    brief: On a run's outermost span. File readers set these; an agent may too.
    attributes:
      tracejury.run.id: {type: string, brief: "The run's id, in place of its trace id."}
      tracejury.run.case:
        {type: string, content: true, brief: "What the run is expected to do, as a JSON case."}
      tracejury.run.gap:
        {type: string, brief: "What the source of the run lacks. It makes the run incomplete."}
      tracejury.run.made_up_times:
        type: boolean
        brief: The source had no clock, so the spans' times give their order and nothing else.

  - title: Coding agents
    brief: On any span of the run.
    attributes:
      tracejury.coding.agent:
        {type: string, brief: "Which coding agent it is, such as `codex`. The run is then screened."}
      tracejury.coding.workspace: {type: string, brief: The folder that it was started in.}
      tracejury.coding.source:
        {type: string, brief: "The transcript's file and line that the span was made from."}
