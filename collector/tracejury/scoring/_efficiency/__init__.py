"""Whether the run wasted steps, time or money."""

from tracejury.scoring._efficiency._limits import LIMITS
from tracejury.scoring._efficiency._scorer import efficiency

__all__ = ["LIMITS", "efficiency"]
