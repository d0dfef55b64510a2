from dataclasses import replace

import pytest

from tracejury.evaluator._options import make_plan
from tracejury.screens._policy_file import make_policy
from tracejury.workflows._coding._options import Job


@pytest.fixture(autouse=True)
def _no_agent_settings(monkeypatch):
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def told():
    """What a job has said on standard error."""
    return []


@pytest.fixture
def job(told):
    def job(source=None, llm=None, rules=None, **options):
        policy = make_policy(**rules or {})._replace(is_local=True)
        plan = replace(make_plan(llm=llm), screening=policy)
        on_problem = lambda error: told.append(f"problem: {error}")  # noqa: E731
        return Job(plan, on_problem, told.append, source and str(source), **options)

    return job
