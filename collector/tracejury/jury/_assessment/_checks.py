"""Every check that needs no model, on the parts that it can speak of."""

from collections.abc import Iterator, Sequence

from tracejury.jury._assessment import _defences, _instructions, _waste
from tracejury.jury._assessment._fault import Fault
from tracejury.jury._assessment._outline import is_english, outline
from tracejury.jury._assessment._parts import Part, clean
from tracejury.jury._assessment._schemas import schema_faults
from tracejury.jury._assessment._sending import Sending
from tracejury.jury._context import AgentContext
from tracejury.semconv._content import UNNAMED_TOOLS, ToolDefinition
from tracejury.trajectory import Trajectory

_NOT_ENGLISH = (
    "The prompt does not read as English, so code did not look for missing rules or a missing role."
)


def check(
    context: AgentContext, parts: Sequence[Part], run: Trajectory, sending: Sending
) -> tuple[list[Fault], list[str]]:
    """The faults, and notes on what was not looked for."""
    tools = [part for part in parts if part.tool]
    faults = [*_defences.secrets(parts), *_waste.repeated_entries(parts)]
    if any(part.is_defined for part in tools):
        faults += schema_faults(tools, one_agent=sending.agents <= 1)
        faults += _waste.unused_tools(tools, run)
    if (prompt := parts[0]).kind != "prompt":
        return faults, []

    sentences = outline(prompt, sending.starts)
    english = is_english(sentences)
    faults += _waste.repeats(sentences, tools)
    faults += _waste.padding(prompt, sentences)
    faults += _instructions.role_faults(prompt, english=english)
    faults += _instructions.contradictions(sentences)
    faults += _instructions.unfilled_slots(sentences, run, english=english)
    faults += _defences.open_doors(sentences)
    if _knows_every_tool(context, run):
        faults += _instructions.unknown_tools(sentences, tools, run)
    if english:
        faults += _defences.missing_rules(prompt, sentences, list(_at_hand(tools, run)), run)
    return faults, [] if english else [_NOT_ENGLISH]


def _knows_every_tool(context: AgentContext, run: Trajectory) -> bool:
    if context.tools is None or UNNAMED_TOOLS in context.tools:
        return False
    # Spans leave `offered` unset where their list lacked some tools, such as hosted ones.
    calls = [step for step in run.steps if step.kind == "tool"]
    is_partial = calls and all(step.offered is None for step in calls)
    return not (is_partial and list(context.tools) == run.tools)


def _at_hand(tools: Sequence[Part], run: Trajectory) -> Iterator[ToolDefinition]:
    """Without definitions, the run's calls show what the agent can do."""
    yield from (part.tool for part in tools if part.tool)
    if not tools:
        called = {s.name: s.changes_state for s in run.steps if s.kind == "tool" and s.name}
        yield from (
            ToolDefinition(clean(name), changes_state=acts) for name, acts in called.items()
        )
