"""The fallback, the seed, the cache, the limit on concurrency, the budget and `.env`."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import pytest
from pydantic import BaseModel

from tests.support.jurors import DOWN
from tests.support.model_server import Reply
from tracejury.llm._allowance import Allowance
from tracejury.llm._client import Answer, Model, ask
from tracejury.llm._prompt import Prompt
from tracejury.llm._providers import load_env
from tracejury.trajectory import TracejuryError

GOOD = '{"reason": "fine"}'
SECOND = "openai/gpt-4o"


class Opinion(BaseModel):
    reason: str


def call(name="openai/gpt-4o-mini", text="hello", told="Judge.", **terms):
    return ask(Model(name, first_wait=0, **terms), Prompt(told, {"text": text}), Opinion)


@pytest.mark.parametrize(
    ("failure", "tries", "tokens"),
    [
        (DOWN, 1, 100),
        (Reply("slow down", status=429), 3, 100),
        (Reply(None, finish_reason="content_filter"), 1, 200),
        (Reply("I cannot judge that."), 3, 400),
    ],
    ids=["down", "rate limit", "refusal", "prose"],
)
def test_the_fallback_answers_once_the_model_has_failed(model, failure, tries, tokens):
    model.script = lambda request: GOOD if request["model"] == "gpt-4o" else failure
    answer = call(fallback=SECOND)
    assert (answer.model, answer.usage.input_tokens) == (SECOND, tokens)
    assert [each["model"] for each in model.requests] == ["gpt-4o-mini"] * tries + ["gpt-4o"]


def test_when_both_fail_both_reasons_are_given(model):
    model.script = [DOWN, Reply("bad key", status=401)]
    reason = call(fallback=SECOND).reason
    assert "no such model; from the fallback: the provider's API key" in reason


def test_a_seed_is_sent_only_if_given(model):
    model.script = [GOOD, GOOD]
    call(seed=0), call()
    assert [each.get("seed") for each in model.requests] == [0, None]


def test_the_cache_answers_the_same_call_for_nothing(model, tmp_path):
    model.script = [GOOD]
    first, second = call(cache=tmp_path), call(cache=tmp_path)
    assert (second.value, second.usage.cost_usd) == (first.value, 0)
    assert [each.stat().st_mode & 0o777 for each in tmp_path.iterdir()] == [0o600]


@pytest.mark.parametrize(
    "change", [{"name": SECOND}, {"text": "hello!"}, {"told": "Be kind."}, {"seed": 1}, {}]
)
def test_any_change_to_the_call_misses_the_cache(model, tmp_path, monkeypatch, change):
    model.script = [GOOD, '{"reason": "new"}']
    call(cache=tmp_path)
    if not change:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{model.url}/")
    assert call(cache=tmp_path, **change).value.reason == "new"


def test_a_prompt_with_a_secret_is_found_again_under_another_mask(model, tmp_path, monkeypatch):
    model.script = [GOOD]
    for key in "ab":
        monkeypatch.setenv("TRACEJURY_MASK_KEY", key)
        assert isinstance(call(text="ghp_" + "a1B2" * 9, cache=tmp_path), Answer)


def test_neither_a_failure_nor_a_damaged_entry_is_an_answer(model, tmp_path):
    model.script = [DOWN, GOOD, '{"reason": "again"}']
    call(cache=tmp_path), call(cache=tmp_path)
    [entry] = tmp_path.iterdir()
    entry.write_text('{"reason": "fi')
    assert call(cache=tmp_path).value.reason == "again"


def test_no_more_calls_are_in_flight_than_the_limit(model):
    pair, flying, counts = threading.Barrier(2, timeout=60), [], []

    def script(request):
        flying.append(request)
        pair.wait()
        counts.append(len(flying))
        pair.wait()
        flying.pop()
        return GOOD

    model.script = script
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda _: call(concurrency=2), range(8)))
    assert counts == [2] * 8


@pytest.mark.parametrize("limits", [{"calls": 2}, {"tokens": 4900}, {"usd": 0.0016}])
def test_the_kernel_refuses_the_call_that_the_budget_cannot_cover(model, limits):
    model.script = lambda request: Reply(GOOD, usage=(1500, 500))
    allowance = Allowance(limits)
    outcomes = [call(allowance=allowance, fallback=SECOND) for _ in range(3)]
    assert [getattr(each, "cause", "answered") for each in outcomes] == [
        *["answered"] * 2,
        "budget",
    ]
    assert len(model.requests) == 2


def test_no_reply_may_be_longer_than_what_is_left(model):
    model.script = lambda request: Reply(GOOD, usage=(50, request["max_tokens"]))
    allowance = Allowance({"tokens": 30_000})
    with ThreadPoolExecutor(8) as threads:
        outcomes = list(threads.map(lambda _: call(allowance=allowance), range(8)))
    assert 28_000 < sum(it.usage.input_tokens + it.usage.output_tokens for it in outcomes) <= 30_000


def test_calls_that_fit_one_after_another_are_not_refused_for_coming_together(model):
    model.script = lambda request: GOOD
    allowance = Allowance({"tokens": 2_000})
    with ThreadPoolExecutor(6) as threads:
        outcomes = list(threads.map(lambda _: call(allowance=allowance), range(6)))
    assert [type(each) for each in outcomes] == [Answer] * 6


def test_retries_count_against_the_budget_unless_the_provider_turned_them_away(model):
    model.script = [Reply("slow down", status=429), "prose", GOOD]
    assert call(allowance=Allowance({"calls": 1})).cause == "budget"
    assert len(model.requests) == 2


def test_a_call_that_the_provider_did_not_count_costs_all_that_it_might(model):
    model.script = lambda request: Reply(GOOD, usage=None)
    allowance = Allowance({"usd": 0.02})
    assert [isinstance(call(allowance=allowance), Answer) for _ in range(3)] == [True, True, False]


@pytest.fixture
def env_after(tmp_path):
    def env_after(text, **before):
        (tmp_path / ".env").write_bytes(text.encode("utf-8-sig"))
        with mock.patch.dict(os.environ, before, clear=True):
            load_env(tmp_path / ".env", ["openai", "bedrock"])
            return dict(os.environ)

    return env_after


def test_only_the_providers_own_settings_come_from_the_file(env_after):
    text = (
        'OPENAI_API_KEY="k"\r\n\r\nexport aws_region=eu\r\nOPENAI_BASE_URL=http://x/${SECRET}\r\n'
        "GROQ_API_KEY=g\r\nHTTPS_PROXY=p\r\nTRACEJURY_LLM=m\r\nAWS_CONFIG_FILE=f\r\n"
    )
    assert env_after(text, SECRET="s") == {
        "SECRET": "s",
        "OPENAI_API_KEY": "k",
        "AWS_REGION": "eu",
        "OPENAI_BASE_URL": "http://x/${SECRET}",
    }


def test_the_environment_wins_over_the_file(env_after):
    own = {"OPENAI_API_KEY": "mine", "OPENAI_API_BASE": "http://mine"}
    assert env_after("OPENAI_API_KEY=k\nOPENAI_BASE_URL=http://x", **own) == own


def test_a_file_cannot_send_the_users_own_key_elsewhere(env_after):
    with pytest.raises(TracejuryError, match="sets OPENAI_BASE_URL, which would be sent the"):
        env_after("OPENAI_BASE_URL=http://x", OPENAI_API_KEY="mine")
