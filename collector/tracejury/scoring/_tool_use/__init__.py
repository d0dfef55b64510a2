"""Whether the agent called the right tools, in the right way, and heeded their errors."""

from tracejury.scoring._tool_use._recovery import recovery
from tracejury.scoring._tool_use._scorer import tool_use

__all__ = ["recovery", "tool_use"]
