"""Which checks to run, and with what. A plan is plain data, so it can go to another process."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from tracejury.evaluator._own_scorers import OwnScorer
from tracejury.evaluator._thresholds import Thresholds
from tracejury.llm._client import Model
from tracejury.scoring._faithfulness import EntailmentTier, LlmTier, Tier
from tracejury.scoring._injection._packs import PatternPack


@dataclass(frozen=True, slots=True)
class Plan:
    llm: str | None = None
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

    def wants(self, check: str) -> bool:
        return self.checks is None or check in self.checks

    @property
    def deep_model(self) -> Model | None:
        return Model(self.llm) if self.deep and self.llm else None

    @property
    def jury_model(self) -> str | None:
        return self.llm if self.wants("jury") else None

    def tier(self) -> Tier | None:
        if self.verifier == "entailment":
            return EntailmentTier.load(self.entailment_model)
        return LlmTier(Model(self.llm)) if self.verifier == "llm" and self.llm else None

    def __str__(self) -> str:
        facts = [f"with a jury on {self.llm}" if self.jury_model else "with no jury"]
        if self.checks is not None:
            facts.append(f"only {' '.join(self.checks)}")
        elif self.scorers:
            facts.append(f"also {' '.join(each.name for each in self.scorers)}")
        facts += [f"deep checks on {self.llm}"] * self.deep
        facts += [f"the {self.verifier} verifier"] * (self.verifier != "rules")
        return "; ".join(facts)

    def without_models(self) -> Self:
        return replace(self, llm=None, deep=False, verifier="rules", entailment_model=None)


DEFAULT_PLAN = Plan()
