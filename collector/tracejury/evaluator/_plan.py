"""Which checks to run, and with what. A plan is plain data, so it can go to another process."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from tracejury.evaluator._jury_options import make_procedure
from tracejury.evaluator._own_scorers import OwnScorer
from tracejury.evaluator._thresholds import Thresholds
from tracejury.jury._context import AgentContext
from tracejury.jury._procedure import Procedure
from tracejury.jury._rubric import CONVERSATION
from tracejury.llm._allowance import Allowance
from tracejury.llm._model import Model
from tracejury.scoring._faithfulness import EntailmentTier, LlmTier, Tier
from tracejury.scoring._injection._packs import PatternPack
from tracejury.screens._policy import Policy
from tracejury.trajectory import TracejuryError

_USUAL_DAY = {"tokens": 10_000_000}


@dataclass(frozen=True, slots=True)
class Plan:
    llm: Model | None = None
    checks: tuple[str, ...] | None = None
    """None is all of them."""
    deep: bool = False
    verifier: str = "rules"
    entailment_model: str | None = None
    packs: tuple[PatternPack, ...] = ()
    scorers: tuple[OwnScorer, ...] = ()
    weights: Mapping[str, float] = field(default_factory=dict)
    """Only those that differ from the metrics' own."""
    thresholds: Thresholds = field(default_factory=Thresholds)
    limits: Mapping[str, float] = field(default_factory=dict)
    baseline: Mapping[str | None, float] = field(default_factory=dict)
    """The earlier score of each task. That of None stands for any task."""
    baseline_file: str | None = None
    jury: Procedure = field(default_factory=lambda: make_procedure({}, CONVERSATION))
    jury_sample: float = 1
    context: AgentContext = field(default_factory=AgentContext)
    assess_context: bool = False
    assessment_allowance: Allowance | None = None
    """The model's limits once more, so that grading the context cannot cost a run its jury."""
    screening: Policy | None = None
    """With it, every run is taken for a coding agent's session."""
    daily: bool = False
    """The model's budget is a day's, and running out of it is no fault."""

    def wants(self, check: str) -> bool:
        return self.checks is None or check in self.checks

    @property
    def deep_model(self) -> Model | None:
        return self.llm if self.deep else None

    @property
    def seats_a_jury(self) -> bool:
        return self.llm is not None and self.wants("jury")

    def tier(self) -> Tier | None:
        if self.verifier == "entailment":
            return EntailmentTier.load(self.entailment_model)
        return LlmTier(self.llm) if self.verifier == "llm" and self.llm else None

    def __str__(self) -> str:
        name = self.llm and self.llm.name
        facts = [f"with a jury on {name}" if self.seats_a_jury else "with no jury"]
        if self.seats_a_jury and self.jury_sample < 1:
            facts[0] += f" for {100 * self.jury_sample:g}% of runs and all that are flagged"
        if self.checks is not None:
            facts.append(f"only {' '.join(self.checks)}")
        elif self.scorers:
            facts.append(f"also {' '.join(each.name for each in self.scorers)}")
        facts += [f"deep checks on {name}"] * self.deep
        facts += [f"the {self.verifier} verifier"] * (self.verifier != "rules")
        if self.daily and self.llm:
            facts.append(f"a daily budget of {self.llm.allowance}")
        return "; ".join(facts)

    def without_models(self) -> Self:
        return replace(self, llm=None, deep=False, verifier="rules", entailment_model=None)

    def day_by_day(self, folder: Path) -> Self:
        """For work that never ends. The folder keeps what has been spent."""
        if self.llm is None:
            return self
        limits = self.llm.allowance.limits if self.llm.allowance else _USUAL_DAY
        try:
            llm = replace(self.llm, allowance=Allowance(limits, folder))
            apart = Allowance(limits, folder / "context") if self.assess_context else None
        except (OSError, ValueError) as error:
            raise TracejuryError(f"cannot keep the daily budget in {folder}: {error}") from error
        return replace(self, llm=llm, assessment_allowance=apart, daily=True)


DEFAULT_PLAN = Plan()
