"""Walking a run's spans to list its steps."""

from dataclasses import dataclass, replace

from tracejury.semconv._content import Content, Handoff
from tracejury.semconv._operation import Kind, Operation, Usage
from tracejury.semconv._prices import price
from tracejury.semconv._transfers import agent_key, read_transfer
from tracejury.semconv._values import label
from tracejury.semconv.attributes import CODING_AGENT, CODING_SOURCE, RUN_MADE_UP_TIMES, TOOL_FOLDER
from tracejury.trajectory._calls import Calls, as_run
from tracejury.trajectory._dialogue import Dialogue, Speaker
from tracejury.trajectory._model import Decision, Step, StepKind
from tracejury.trajectory._offers import Definitions, mark_offered, whole_offer
from tracejury.trajectory._outcome import budget_left, decision_of, error_of, is_paused, is_tripped
from tracejury.trajectory._tree import Node, walk
from tracejury.trajectory._wrappers import merged, repeated_inside

_MOST_WRAPPERS = 4


@dataclass(frozen=True, slots=True)
class _Visit:
    node: Node
    speaker: Speaker
    helper: Speaker | None = None
    """Beneath one of the speaker's calls: whoever asks a model there with no agent span."""
    wrappers: tuple[Node, ...] = ()
    """Spans above it that trace the same call, innermost first."""

    @property
    def actor(self) -> Speaker:
        return self.helper if self.helper and self.helper.has_called_model else self.speaker


@dataclass(slots=True)
class _AgentEnd:
    content: Content
    speaker: Speaker
    outer: Speaker


class StepWalk:
    """Parents come before children, so a skewed clock cannot put a call outside its agent."""

    def __init__(self, roots: list[Node], *, made_up_times: bool) -> None:
        self.steps: list[Step] = []
        self.calls = Calls()
        self.dialogue = Dialogue(self.steps)
        self.tools = Definitions()
        self.refusals: list[tuple[Decision, Step | None]] = []
        self.replaced: set[int] = set()
        """The `id` of each step that a span's step has taken the place of."""
        self.lacks_tool_content: list[Step] = []
        self.hides_messages = False
        self._made_up_times = made_up_times
        self._handed_to: str | None = None
        self._logged_offer: frozenset[str] = frozenset()
        self._agent_keys = {
            agent_key(node.operation.name or "")
            for node in walk(roots)
            if node.operation and node.kind is Kind.AGENT
        }

        outside = Speaker(self.calls)
        stack: list[_Visit | _AgentEnd] = [_Visit(root, outside) for root in reversed(roots)]
        while stack:
            item = stack.pop()
            if isinstance(item, _AgentEnd):
                self.dialogue.finish(item.content.outputs, item.speaker, item.outer)
            else:
                stack.extend(reversed(self._visit(item)))

    def _visit(self, visit: _Visit) -> list[_Visit | _AgentEnd]:
        """Add the node's steps, and return what to do next, in order."""
        node, speaker, helper = visit.node, visit.speaker, visit.helper
        if node.operation is None:
            return [replace(visit, node=child) for child in node.children]
        if repeats := repeated_inside(node):
            # What a wrapper says of several tries belongs to none of them.
            wrappers = (node, *visit.wrappers)[:_MOST_WRAPPERS] if len(repeats) == 1 else ()
            return [_Visit(child, speaker, helper, wrappers) for child in node.children]

        versions = [node, *(each for each in visit.wrappers if each.kind is node.kind)]
        operation = merged(replace(each.operation) for each in versions if each.operation)
        content = merged(each.content() for each in versions)
        self.tools.add(content.tools)
        if node.is_agent:
            # A log lists its tools once. An agent's span may omit those added on the way.
            if self._made_up_times and content.tools:
                self._logged_offer = whole_offer(content.tools)
            inner = self._enter_agent(visit, operation, content)
            helper = helper if inner is speaker else None
            children = [_Visit(child, inner, helper) for child in node.children]
            return [*children, _AgentEnd(content, inner, speaker)]
        before = len(self.steps)
        if operation.kind is Kind.MESSAGE:
            self.dialogue.record(content.inputs, speaker)
        elif operation.kind is Kind.MODEL:
            self._model_call(visit, operation, content)
        else:
            step = self._other_call(visit, operation, content)
            if node.children:
                speaker = visit.actor
                helper = speaker.delegate(step.handoff.target if step.handoff else speaker.name)
        if source := label(node.span.attributes, CODING_SOURCE):
            for step in self.steps[before:]:
                step.source = source
        return [_Visit(child, speaker, helper) for child in node.children]

    def _enter_agent(self, visit: _Visit, operation: Operation, content: Content) -> Speaker:
        speaker = outer = visit.speaker
        name = operation.name if operation.kind is Kind.AGENT else None
        if name != outer.name and (name or not outer.name):
            speaker = self._next_speaker(visit, name, content)
        elif not outer.name and visit.helper:
            speaker = visit.helper
        if decision := decision_of(visit.node.span):
            self.refusals.append((decision, None))
        self.dialogue.hear(content.inputs, speaker)
        return speaker

    def _next_speaker(self, visit: _Visit, name: str | None, content: Content) -> Speaker:
        outer = visit.speaker
        handed = bool(name) and self._handed_to == agent_key(name or "")
        if name and not handed and outer.calls.trace_transfer(name):
            handed = True
            self.dialogue.hand_off(outer)
        self._handed_to = None
        # After a handoff that has ended, the next agent takes over and answers the user itself.
        is_at_work = outer.has_called_model or CODING_AGENT in visit.node.span.attributes
        reports_back = visit.helper or (is_at_work and not handed)
        if not (outer.delegated or (outer.name and reports_back)):
            return Speaker(outer.calls, name, outer.depth + bool(outer.name))
        if name and not handed:
            self._implied_handoff(outer, name, content)
        return outer.delegate(name)

    def _implied_handoff(self, source: Speaker, target: str, content: Content) -> None:
        """One agent running another is a handoff, whether or not a span says so."""
        step = Step(kind="handoff", name=target, agent=source.name, depth=source.depth)
        briefing = content.inputs[-1].text if content.inputs else None
        step.handoff = Handoff(source.name, target, context=briefing)
        if request := source.calls.trace(step, None, target):
            self._replace(request, step)
        self.steps.append(step)

    def _model_call(self, visit: _Visit, operation: Operation, content: Content) -> None:
        # A tool or a guardrail that asks a model is not talking with the user.
        speaker = visit.helper or visit.speaker
        self.hides_messages |= content.hidden
        self.dialogue.prompt(content.inputs, speaker)
        step = self._add_step("model", visit.node, speaker, operation)
        step.usage = usage = replace(operation.usage or Usage())
        usage.cost_usd = price(usage, operation.name, operation.provider, step.start_ns)
        before = len(self.steps)
        self.dialogue.reply(content.outputs, speaker)
        if content.tools and not visit.node.span.dropped_attributes:
            offer = whole_offer(content.tools)
            for request in self.steps[before:]:
                # An agent that is called as a tool may be left out of the recorded list.
                if request.kind == "tool" and agent_key(request.name or "") not in self._agent_keys:
                    mark_offered(request, offer)

    def _other_call(self, visit: _Visit, operation: Operation, content: Content) -> Step:
        actor = visit.actor
        step = self._add_step(_STEP_KINDS[operation.kind], visit.node, actor, operation)
        step.arguments, step.result = content.arguments or {}, content.result
        step.handoff, step.guardrail = content.handoff, content.guardrail
        if content.error and step.status == "ok":
            step.status, step.error = "error", content.error
        if step.guardrail and is_tripped(visit.node, step.name):
            step.guardrail.verdict = "block"
            self.dialogue.withhold(actor)
        if step.guardrail and step.guardrail.verdict == "block":
            step.status = "blocked"
        request = None
        if operation.kind is Kind.TOOL:
            step.changes_state = operation.changes_state
            request = actor.calls.trace(step, operation.call_id, operation.name)
            if not request and content.arguments is None:
                self.lacks_tool_content.append(step)
            step.arguments_exact = content.arguments is not None
        elif step.handoff and step.handoff.target:
            request = actor.calls.trace_transfer(step.handoff.target, step)
        if request:
            self._replace(request, step)
        if operation.kind is Kind.TOOL:
            mark_offered(step, self._logged_offer)
            self.classify(step)
        if step.handoff:
            step.handoff.source = step.handoff.source or step.agent
            self._handed_to = agent_key(step.handoff.target or "")
            self.dialogue.hand_off(actor)
        return step

    def _replace(self, request: Step, step: Step) -> None:
        self.replaced.add(id(request))
        step.arguments = as_run(step.arguments, request.arguments)
        step.offered = request.offered
        if request.arguments:
            step.arguments_exact = step.arguments == request.arguments

    def classify(self, step: Step) -> None:
        """Tell a transfer from a tool call."""
        if handoff := read_transfer(step.name or "", step.arguments, self._agent_keys):
            handoff.source = step.agent
            step.kind, step.handoff = "handoff", handoff

    def _add_step(self, kind: StepKind, node: Node, actor: Speaker, operation: Operation) -> Step:
        span = node.span
        step = Step(
            kind=kind,
            name=operation.name or span.name,
            agent=actor.name or operation.agent,
            depth=actor.depth,
            folder=label(span.attributes, TOOL_FOLDER),
            trace_id=span.trace_id,
            span_id=span.span_id,
        )
        if not (self._made_up_times or span.attributes.get(RUN_MADE_UP_TIMES) is True):
            step.start_ns, step.end_ns = span.start_ns, span.end_ns
        if is_paused(span):
            step.status, step.error = "blocked", "paused to wait for a person"
        elif error := error_of(span):
            step.status, step.error = "error", error
        if decision := decision_of(span):
            self.refusals.append((decision, step))
            if not decision.observed:
                step.status, step.error = "blocked", decision.reason
        step.budget = budget_left(span)
        self.steps.append(step)
        return step


_STEP_KINDS: dict[Kind, StepKind] = {
    Kind.TOOL: "tool",
    Kind.RETRIEVAL: "retrieval",
    Kind.HANDOFF: "handoff",
    Kind.GUARDRAIL: "guardrail",
}
