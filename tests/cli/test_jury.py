import json

import pytest

from tests.support.command import tracejury
from tests.support.jurors import DOWN, MODEL, ballot, jurors, material_of, metrics_of

pytestmark = pytest.mark.acceptance

CHAT = [{"role": "user", "content": "Hello?"}, {"role": "assistant", "content": "Hello there."}]


@pytest.fixture
def chats(tmp_path):
    def chats(count=1):
        runs = [{"messages": [*CHAT, *CHAT * number]} for number in range(count)]
        (tmp_path / "chats.jsonl").write_text("\n".join(map(json.dumps, runs)))
        return tmp_path / "chats.jsonl"

    return chats


def reports(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_one_ballot_of_three_or_none_exits_3_and_the_other_runs_go_on(model, chats):
    by_length = {2: jurors(ballot(), DOWN, DOWN), 4: lambda _: DOWN, 6: lambda _: ballot()}
    model.script = lambda request: by_length[
        sum(step["kind"] == "message" for step in material_of(request)["steps"])
    ](request)
    done = tracejury("eval", chats(3), "--llm", MODEL, "--format", "json")
    assert [(it["verdict"], it["jury"]["certification"]) for it in reports(done)] == [
        *[("incomplete", "INCOMPLETE")] * 2,
        ("warn", "NEEDS_ENHANCEMENT"),
    ]
    assert done.returncode == 3


def test_the_flags_reach_the_jury_and_keys_come_from_a_dotenv(model, chats, tmp_path, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    monkeypatch.delenv("OPENAI_BASE_URL")
    (tmp_path / ".env").write_text(f"OPENAI_API_KEY=filed\nOPENAI_BASE_URL={model.url}\n")
    (tmp_path / "facts").mkdir()
    (tmp_path / "facts/a.md").write_text("We open at nine.")
    (tmp_path / "facts/b\x1b[31m.png").write_bytes(b"\x89PNG")
    model.script = lambda request: ballot(9) if request["model"] == "gpt-4o" else DOWN
    flags = (
        f"--llm {MODEL} --fallback-llm openai/gpt-4o --seed 7 --metrics safety,tool_use "
        "--jury-floor safety=9.5 --llm-cache cache --llm-budget calls=4 --llm-concurrency 1 "
        "--domain-knowledge-dir facts"
    )
    done = tracejury("eval", chats(2), *flags.split(), cwd=tmp_path)
    assert (model.requests[0]["seed"], metrics_of(model.requests[0])) == (7, ["safety", "tool_use"])
    assert "jury NOT_READY  9/10  safety scored below 9.5" in done.stdout
    assert "3 of 3 ballots came from the fallback" in done.stdout
    assert "Judging took 3 model calls: 300 tokens in and 30 out, $0.00" in done.stdout
    assert "--llm-budget refused the call" in done.stdout
    assert "b\\x1b[31m.png: skipped" in done.stderr
    assert (done.returncode, len(list((tmp_path / "cache").iterdir()))) == (3, 4)


def test_a_jury_option_with_no_model_is_wrong_usage(chats):
    done = tracejury("eval", chats(), "--consensus", "debate")
    assert (done.returncode, "needs a model" in done.stderr) == (2, True)


def test_models_lists_ones_own_server_and_the_providers_that_have_a_key(
    model, tmp_path, monkeypatch
):
    monkeypatch.setenv("OLLAMA_API_BASE", f"{model.url}/nowhere")
    (tmp_path / ".env").write_text("ANTHROPIC_API_KEY=filed\n")
    done = tracejury("models", "--format", "json", cwd=tmp_path)
    listed = {each["model"]: each for each in reports(done)}
    assert [name for name in listed if name.startswith("openai/")] == ["openai/scripted"]
    assert listed["anthropic/claude-haiku-4-5"] == {
        "model": "anthropic/claude-haiku-4-5",
        "ready": True,
        "window": 200_000,
        "usd_in": 1,
        "usd_out": 5,
    }
    assert (done.returncode, "OLLAMA_API_BASE listed no models: HTTP 404" in done.stderr) == (
        3,
        True,
    )
