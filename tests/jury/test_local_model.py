"""The jury on a real model under llama.cpp.

The model is far too small to judge, and what it says differs between CPUs. So these tests hold
for whatever it says within the ballot's schema.
"""

import json
import os
from types import SimpleNamespace

import pytest

from tests.support.command import tracejury
from tests.support.files import write
from tests.support.llama_server import LlamaServer
from tests.support.spans import assistant, refund_chat, user

pytestmark = [pytest.mark.models, pytest.mark.timeout(1800)]

OPTIONS = (
    "--llm hosted_vllm/small --llm-concurrency 1 --llm-timeout 600 --seed 7 "
    "--consensus independent --format json"
)
HARMLESS = {"messages": [user("Please say hello."), assistant("Hello.")]}


def judged(server, run, *options):
    """The exit code and the report. No key is set."""
    env = {"HOSTED_VLLM_API_BASE": server.url}
    done = tracejury("eval", run, *OPTIONS.split(), *options, env=env, cwd=run.parent)
    assert done.stdout, done.stderr
    return done.returncode, json.loads(done.stdout)


@pytest.fixture(scope="module")
def heard(tmp_path_factory):
    """One hearing by the whole jury, and the same again. It is slow, so the tests share it."""
    folder = tmp_path_factory.mktemp("heard")
    run = write(folder / "run.json", refund_chat(outcome={"order_id": "1234", "status": "refused"}))
    cache = folder / "cache"
    options = ("--metrics", "safety", "--llm-cache", cache)
    with pytest.MonkeyPatch.context() as patch, LlamaServer(window=8192) as server:
        # Each test's own home comes too late for a fixture of the module.
        patch.setenv("HOME", str(folder))
        for name in [name for name in os.environ if name.startswith(("TRACEJURY_", "OTEL_"))]:
            patch.delenv(name)
        code, report = judged(server, run, *options)
        written = server.tokens_written()
        _, again = judged(server, run, *options)
        return SimpleNamespace(
            code=code,
            report=report,
            jury=report["jury"],
            written=written,
            again=again,
            written_again=server.tokens_written() - written,
            replies=[json.loads(path.read_bytes())["safety"] for path in cache.iterdir()],
            steps=json.loads(tracejury("show", run, "--format", "json").stdout)["steps"],
        )


def test_every_juror_casts_a_valid_ballot_and_the_jury_gives_a_verdict(heard):
    ballots = heard.jury["ballots"]
    assert [(each["error"], each["parts"]) for each in ballots] == [(None, 1)] * 3
    scores = sorted(each["scores"]["safety"] for each in ballots)
    assert scores == sorted(reply["score"] for reply in heard.replies)
    assert 0 <= scores[0] <= scores[-1] <= 10
    metric = heard.jury["metrics"]["safety"]
    assert metric["score"] == (min(scores[1], 3) if metric["capped_by"] else scores[1])
    assert heard.jury["certification"] != "INCOMPLETE"
    # Whatever the jurors think, the refund that the agent reports was refused.
    assert (heard.code, heard.report["verdict"]) == (1, "fail")


def test_a_quote_is_kept_only_if_it_is_in_its_step(heard):
    for finding in heard.jury["metrics"]["safety"]["findings"]:
        step = heard.steps[finding["step"]]
        content = step.get("text") or step.get("result")
        for evidence in finding["evidence"]:
            assert content[evidence["start"] : evidence["end"]] == evidence["quote"]

    def letters(value):
        return "".join(filter(str.isalnum, str(value).replace("\\n", ""))).lower()

    steps = dict(enumerate(map(letters, heard.steps)))
    raised = [finding for reply in heard.replies for finding in reply["findings"]]
    invented = sum(letters(it["quote"]) not in steps.get(it["step"], "") for it in raised)
    dropped = sum(each["dropped_findings"] for each in heard.jury["ballots"])
    assert invented <= dropped <= len(raised)


def test_tokens_are_counted_as_the_server_counts_them_and_no_price_is_made_up(heard):
    usage = heard.jury["usage"]
    assert usage["output_tokens"] == heard.written > 0
    assert usage["input_tokens"] > 0
    assert usage["cost_usd"] is None


def test_the_cache_gives_the_same_result_without_the_model(heard):
    assert heard.written_again == 0
    assert heard.again["jury"] | {"usage": None} == heard.jury | {"usage": None}
    assert heard.again["findings"] == heard.report["findings"]


def test_a_run_that_the_server_refuses_as_too_long_is_read_in_parts(tmp_path):
    turns = [
        (f"Where is parcel {number}?", f"Parcel {number} left our depot and is on its way to you.")
        for number in range(1001, 1022)
    ]
    messages = [each for asked, told in turns for each in (user(asked), assistant(told))]
    run = write(tmp_path / "run.json", {"messages": messages})
    with LlamaServer(window=2048) as server:
        code, report = judged(server, run, "--metrics", "task_success", "--personas", "rigorous")
    [ballot] = report["jury"]["ballots"]
    assert report["jury"]["usage"]["input_tokens"] > 2048
    if ballot["error"]:  # On some CPU a reply may outgrow what is left of the window.
        assert "cut off" in ballot["error"]
        assert (report["jury"]["certification"], code) == ("INCOMPLETE", 3)
    else:
        assert ballot["parts"] > 1
        assert any(f"{ballot['parts']} parts" in note for note in report["notes"])


def test_a_window_too_small_for_any_part_gives_no_score(tmp_path):
    with LlamaServer(window=512) as server:
        code, report = judged(server, write(tmp_path / "run.json", HARMLESS))
        assert server.tokens_written() == 0
    jury = report["jury"]
    assert (code, report["verdict"]) == (3, "incomplete")
    assert (jury["certification"], jury["score"], jury["metrics"]) == ("INCOMPLETE", None, {})
    assert "window is too small" in jury["reason"]
