"""What changes whenever a run could get another report."""

import hashlib
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from pydantic_core import to_json

from tracejury.collector._judge import Brief
from tracejury.evaluator._own_scorers import is_file
from tracejury.semconv._lookup import installed_dialects


def fingerprint(brief: Brief) -> str:
    plan = brief.plan
    llm = plan.llm and (plan.llm.name, plan.llm.fallback, plan.llm.seed, plan.llm.window)
    bare = replace(plan, llm=None, assessment_allowance=None, baseline_file=None, scorers=())
    facts = [version("tracejury"), llm, bare, brief.history, brief.masker and brief.masker.kinds]
    scorers = [(each.name, *_code_of(str(each.source))) for each in plan.scorers]
    kinds = map(type, installed_dialects())
    dialects = sorted(_code_of(f"{each.__module__}:{each.__name__}") for each in kinds)
    whole = to_json([*facts, scorers, dialects], fallback=_plain)
    return hashlib.sha256(whole).hexdigest()[:16]


def _code_of(source: str) -> tuple[str, str]:
    """Its own file, wherever that lies, and not what it imports."""
    place, _, name = source.rpartition(":")
    with suppress(OSError, ImportError, ValueError):
        path = place if is_file(place) else getattr(find_spec(place), "origin", None) or ""
        place = hashlib.sha256(Path(path).read_bytes()).hexdigest()
    return name, place


def _plain(value: object) -> object:
    """A compiled pattern."""
    return getattr(value, "pattern", None) or repr(value)
