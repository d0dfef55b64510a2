"""The report, the scorers that fill it without a model, and statistics over many reports."""

from tracejury.scoring._report import Claim, Evidence, Finding, Report
from tracejury.scoring._scorer import Failed, NotApplicable, Scored
from tracejury.scoring._statistics import compare, summarise
from tracejury.scoring._statistics._calibration import calibrate
from tracejury.scoring._statistics._intervals import wilson_interval
from tracejury.scoring._statistics._trials import pass_at_k, pass_hat_k

__all__ = [
    "Claim",
    "Evidence",
    "Failed",
    "Finding",
    "NotApplicable",
    "Report",
    "Scored",
    "calibrate",
    "compare",
    "pass_at_k",
    "pass_hat_k",
    "summarise",
    "wilson_interval",
]
