"""A run against what its case expects: the answer, the changes made, the calls."""

from tracejury.scoring._goal._f1 import tool_call_f1
from tracejury.scoring._goal._success import goal_success

__all__ = ["goal_success", "tool_call_f1"]
