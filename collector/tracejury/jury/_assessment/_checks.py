"""Every check that needs no model, on the parts that it can speak of."""

from collections.abc import Sequence

from tracejury.jury._assessment import _defences, _instructions, _waste
from tracejury.jury._assessment._fault import Fault
from tracejury.jury._assessment._outline import is_english, outline
from tracejury.jury._assessment._parts import Part, clean
from tracejury.jury._assessment._schemas import schema_faults
from tracejury.jury._assessment._sending import Sending
from tracejury.jury._context import AgentContext
from tracejury.semconv._content import UNNAMED_TOOLS, ToolDefinition
from tracejury.trajectory import Trajectory

_FIRST_ONLY = "Only the first of the run's {} system messages was assessed."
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
        faults += schema_faults(tools, one_agent=sending.is_alone)
        faults += _waste.unused_tools(tools, run)
    if (prompt := parts[0]).kind != "prompt":
        return faults, []

    sentences = outline(prompt)
    english = is_english(sentences)
    faults += _waste.repeats(sentences, tools)
    faults += _waste.padding(prompt, sentences)
    faults += _instructions.role_faults(prompt, english=english)
    faults += _instructions.contradictions(sentences)
    faults += _instructions.unfilled_slots(sentences, run, english=english)
    faults += _defences.open_doors(sentences)
    if _knows_every_tool(context, run):
        faults += _instructions.unknown_tools(sentences, tools, run)
    said = {s.text: s.agent for s in (*run.steps, *run.history) if s.role == "system" and s.text}
    notes = [_FIRST_ONLY.format(len(said))] if len(said) > 1 else []
    # What the prompt lacks may stand in a later message to the same agent.
    later = "\n\n".join(text for text, agent in list(said.items())[1:] if agent == sending.agent)
    told = [*sentences, *outline(Part("prompt", prompt.name, later))]
    if english and is_english(told):
        at_hand = _at_hand(tools, run, sending)
        return [*faults, *_defences.missing_rules(prompt, told, at_hand, run)], notes
    return faults, [*notes, _NOT_ENGLISH]


def _knows_every_tool(context: AgentContext, run: Trajectory) -> bool:
    if context.tools is None or UNNAMED_TOOLS in context.tools:
        return False
    # Spans leave `offered` unset where their list lacked some tools, such as hosted ones.
    calls = [step for step in run.steps if step.kind == "tool"]
    is_partial = calls and all(step.offered is None for step in calls)
    return not (is_partial and list(context.tools) == run.tools)


def _at_hand(tools: Sequence[Part], run: Trajectory, sending: Sending) -> list[ToolDefinition]:
    """Without definitions, or among several agents, only its calls show what this one can do."""
    if tools and sending.is_alone:
        return [part.tool for part in tools if part.tool]
    calls = (step for step in run.steps if step.kind == "tool" and step.agent == sending.agent)
    called = {clean(step.name or ""): step.changes_state for step in calls}
    defined = {part.tool.name: part.tool for part in tools if part.tool}
    return [defined.get(n) or ToolDefinition(n, changes_state=acts) for n, acts in called.items()]
