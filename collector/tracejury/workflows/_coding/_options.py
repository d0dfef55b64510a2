"""What `session` and `watch` are asked to do."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tracejury.evaluator._plan import Plan
from tracejury.evaluator._usage import UsageError, one_of
from tracejury.readers._transcripts._recognise import KINDS
from tracejury.screens._alarm import SEVERITIES
from tracejury.trajectory import TracejuryError
from tracejury.trajectory._keys import letters

_TOOLS = ("auto", *KINDS, "git")
_OTHER_NAMES = {"claude": "claude-code", "generic": "events"}


@dataclass(frozen=True, slots=True)
class Job:
    plan: Plan
    on_problem: Callable[[TracejuryError], None]
    on_note: Callable[[str], None]
    source: str | None = None
    workspace: Path | None = None
    tool: str | None = None
    """Whose transcript it is, or "git". None leaves that to be found out."""
    base: str | None = None
    assess: str = "auto"
    escalate_on: str = "critical"
    narrate: bool = False
    """Have the model write an account even where there is no new finding."""
    narrate_findings: bool = False
    """Have it write one of new findings, if a model is named."""
    db: Path | None = None
    url: str | None = None

    def __post_init__(self) -> None:
        if self.source and self.tool == "git":
            raise UsageError("give a transcript or --from-git, not both")
        if self.base and self.tool != "git":
            raise UsageError("--base needs --from-git")
        if self.db and self.url:
            raise UsageError("give --db or --url, not both")
        narrating = "--analyze-every-interval" if self.narrate_findings else "--narrate"
        for option, is_asked in {narrating: self.narrate, "--assess always": self.always}.items():
            if is_asked and not self.plan.llm:
                raise UsageError(f"{option} needs a model: name one with --llm or TRACEJURY_LLM")
        if self.source and Path(self.source).is_dir():
            raise UsageError(f"{self.source} is a folder: name a transcript, or give --workspace")

    @property
    def always(self) -> bool:
        return self.assess == "always"

    @property
    def folder(self) -> Path:
        return self.workspace or Path.cwd()

    def problem(self, text: str) -> None:
        self.on_problem(TracejuryError(text))


def chosen(tool: str | None, assess: str, escalate_on: str, *, from_git: bool) -> dict[str, Any]:
    """As `Job` takes them."""
    typed = "git" if from_git else tool or "auto"
    name = one_of(_OTHER_NAMES.get(letters(typed), typed), _TOOLS, "tool")
    return {
        "assess": one_of(assess, ("auto", "never", "always"), "--assess"),
        "escalate_on": one_of(escalate_on, SEVERITIES, "--escalate-on"),
        **({} if name == "auto" else {"tool": name}),
    }
