"""Real sessions, replayed through the hook. None of them was stuck."""

import pytest

from tests.hook.agents import answer
from tracejury.readers import read_runs


@pytest.mark.acceptance
@pytest.mark.parametrize("hears_results", [True, False])
@pytest.mark.parametrize("profile", ["conservative", "balanced"])
def test_no_real_session_is_halted(data, claude, budget, profile, hears_results):
    file, halts, calls = budget(f"profile: {profile}"), {}, 0
    transcripts = sorted((data / "coding_agents").glob("*/*.jsonl.gz"))
    for transcript in transcripts:
        claude.session = transcript.name
        steps = [it for run in read_runs(transcript) for it in run.steps if it.kind == "tool"]
        for step in steps:
            calls += 1
            sent = claude.event("PreToolUse", tool_name=step.name, tool_input=step.arguments or {})
            said = answer(sent, budget=file)
            assert "could not check" not in said.stderr
            if claude.reads(said) == "stop":
                halts[transcript.name] = said.stderr
            elif hears_results and not said.code:
                event = "PostToolUseFailure" if step.status == "error" else "PostToolUse"
                result = claude.result(sent, step.result or step.error or "")
                assert answer(result | {"hook_event_name": event}, budget=file) == (0, "", "")
    print(f"{len(halts)} of {len(transcripts)} sessions halted, in {calls} calls")
    assert calls
    assert halts == {}
