"""What the agent was given to work with."""

from dataclasses import dataclass, replace

from tracejury.readers._texts import Sheet
from tracejury.redaction import mask_secrets
from tracejury.semconv._content import ToolDefinition
from tracejury.trajectory import Case, Trajectory


@dataclass(frozen=True, slots=True)
class AgentContext:
    system_prompt: str | None = None
    tools: tuple[ToolDefinition, ...] | None = None
    """None is unknown, and empty says that the agent has none."""
    knowledge: tuple[Sheet, ...] = ()
    memory: tuple[str, ...] = ()
    few_shots: tuple[tuple[str, str], ...] = ()
    """Questions with their answers."""
    role: str | None = None
    goal: str | None = None
    business_case: str | None = None

    def beside(self, run: Trajectory) -> "AgentContext":
        """Only what the run's spans lack, since they show what the agent really had."""
        return replace(
            self,
            system_prompt=None if _system_prompt(run) else self.system_prompt,
            tools=None if run.tools else self.tools,
        )

    def merged_with(self, run: Trajectory, case: Case) -> "AgentContext":
        return replace(
            self,
            system_prompt=_system_prompt(run) or self.system_prompt,
            tools=tuple(run.tools) or self.tools,
            knowledge=(*references(case), *self.knowledge),
        )

    def as_evidence(self) -> list[Sheet]:
        """The texts on which the agent's claims may rest: masked, since reports quote them."""
        prompt = [Sheet("the system prompt", self.system_prompt)] if self.system_prompt else []
        sheets = [*self.knowledge, *(Sheet("memory", each) for each in self.memory), *prompt]
        return [replace(each, text=mask_secrets(each.text)) for each in sheets]

    def missing(self, run: Trajectory, case: Case) -> list[str]:
        """What a jury would need in order to vouch for the run, and does not have."""
        steps, whole = [*run.history, *run.steps], self.merged_with(run, case)
        has = {
            "system prompt": (whole.system_prompt or "").strip(),
            "tools": whole.tools is not None or any(step.kind == "tool" for step in steps),
            "knowledge": any(sheet.text.strip() for sheet in whole.knowledge)
            or any(step.kind in ("tool", "retrieval") and step.result for step in steps),
        }
        return [name for name, present in has.items() if not present]


def references(case: Case) -> list[Sheet]:
    return [Sheet(f"reference {number}", text) for number, text in enumerate(case.references)]


def _system_prompt(run: Trajectory) -> str | None:
    """The first, which is the outermost agent's."""
    said = (step.text for step in (*run.steps, *run.history) if step.role == "system")
    return next(filter(None, said), None)
