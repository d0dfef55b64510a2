"""What changes whenever a plan could give a run another report."""

import hashlib
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from pydantic_core import to_json

from tracejury.evaluator._plan import Plan


def fingerprint(plan: Plan, history: bool) -> str:
    """It covers a scorer's own file, and not what that imports."""
    llm = plan.llm and (plan.llm.name, plan.llm.fallback, plan.llm.seed, plan.llm.window)
    bare = replace(plan, llm=None, assessment_allowance=None, baseline_file=None)
    digest = hashlib.sha256(to_json([version("tracejury"), llm, bare, history], fallback=_plain))
    for scorer in plan.scorers:
        with suppress(OSError):
            digest.update(Path(str(scorer.source).rpartition(":")[0]).read_bytes())
    return digest.hexdigest()[:16]


def _plain(value: object) -> object:
    """A compiled pattern."""
    return getattr(value, "pattern", None) or repr(value)
