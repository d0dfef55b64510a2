"""Rates with their intervals, repeated trials, and telling a regression from luck."""

from tracejury.scoring._statistics._comparison import Comparison, compare
from tracejury.scoring._statistics._summary import Summary, summarise

__all__ = ["Comparison", "Summary", "compare", "summarise"]
