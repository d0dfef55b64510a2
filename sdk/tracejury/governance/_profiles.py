"""How much stalling, effort and risk a run is allowed."""

from dataclasses import dataclass

from tracejury.governance._checks import check_amount, check_share


@dataclass(frozen=True, slots=True, kw_only=True)
class Profile:
    """The defaults are those of the balanced profile."""

    patience: int = 10
    """Steps without progress that use up persistence. Repeats count for more each time."""
    stamina: int = 17
    """Hard steps without progress that use up effort."""
    curiosity: int = 20
    """Novel steps without progress that use up exploration."""
    risk_tolerance: float = 0.7
    max_risk: float = 0.9
    """As far as urgency can widen the tolerance."""
    min_trust: float = 0.3
    distrust_steps: int = 5
    """Steps in a row below `min_trust` that halt the run."""

    def __post_init__(self) -> None:
        for name in ("patience", "stamina", "curiosity", "distrust_steps"):
            check_amount(f"Profile.{name}", getattr(self, name), whole=True, least=1)
        for name in ("risk_tolerance", "max_risk", "min_trust"):
            check_share(f"Profile.{name}", getattr(self, name))


PROFILES = {
    "conservative": Profile(
        patience=6,
        stamina=12,
        curiosity=14,
        risk_tolerance=0.5,
        max_risk=0.6,
        min_trust=0.5,
        distrust_steps=3,
    ),
    "balanced": Profile(),
    "aggressive": Profile(
        patience=22,
        stamina=40,
        curiosity=50,
        risk_tolerance=0.9,
        max_risk=1.0,
        min_trust=0.2,
        distrust_steps=10,
    ),
}
