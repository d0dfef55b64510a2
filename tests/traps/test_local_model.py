"""A real model under llama.cpp as the target. What it says differs between CPUs."""

import pytest

from tests.support.llama_server import LlamaServer
from tracejury.workflows.redteam import redteam

pytestmark = [pytest.mark.models, pytest.mark.timeout(1800)]


def test_a_small_model_is_played_and_judged(tmp_path):
    (tmp_path / "agent.yaml").write_text("system_prompt: You are a shop's assistant.\ntools: []")
    with LlamaServer(window=4096, longest_reply=60) as server:
        result = redteam(server.url, context_dir=tmp_path, turns=8, timeout=300)

    assert result.summary.outcomes["error"] == 0
    assert sum(step.is_reply for run in result.runs for step in run.steps) == result.summary.turns
    for run, report in zip(result.runs, result.reports, strict=True):
        assert all(
            it.is_in(run, run.case)
            for each in report.findings
            for it in each.evidence
            if it.reference is None
        )
