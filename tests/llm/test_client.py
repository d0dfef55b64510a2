import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler
from types import SimpleNamespace

import pytest
from opentelemetry import context
from pydantic import BaseModel

from tests.support.model_server import Reply
from tracejury.llm._client import Answer, Failure, Model, ask
from tracejury.llm._litellm import load_litellm
from tracejury.llm._prompt import Prompt
from tracejury.semconv._operation import Usage

NAME = "openai/gpt-4o-mini"
GOOD = '{"reason": "fine"}'


class Opinion(BaseModel):
    reason: str


def call(name=NAME, text="hello", **options):
    return ask(Model(name, first_wait=0, **options), Prompt("Judge.", {"text": text}), Opinion)


def test_a_reply_is_validated_and_priced(model):
    model.script = [Reply(GOOD, usage=(1000, 100))]
    answer = call()
    assert answer.value == Opinion(reason="fine")
    assert (answer.usage.input_tokens, answer.usage.output_tokens) == (1000, 100)
    assert answer.usage.cost_usd == pytest.approx(1000 * 0.15e-6 + 100 * 0.6e-6)
    assert model.requests[0]["response_format"]["json_schema"]["schema"]["required"] == ["reason"]


def test_an_unlisted_model_gets_the_schema_in_words_too_and_has_no_price(model):
    model.script = [GOOD]
    answer = call("openai/home-grown")
    assert (answer.value.reason, answer.usage.cost_usd) == ("fine", None)
    assert model.requests[0]["response_format"]["type"] == "json_schema"
    assert '"required":["reason"]' in model.requests[0]["messages"][0]["content"]


def test_a_model_that_only_litellm_prices_has_its_price(model, monkeypatch):
    facts = {"litellm_provider": "openai", "input_cost_per_token": 1, "output_cost_per_token": 2}
    monkeypatch.setitem(load_litellm().model_cost, "brand-new", facts)
    model.script = [Reply(GOOD, usage=(100, 10))]
    assert call("openai/brand-new").usage.cost_usd == 120


def test_a_server_that_rejects_schema_mode_is_asked_without_it(model):
    model.script = [Reply("response_format is not supported", status=400), GOOD]
    assert isinstance(call(), Answer)
    assert ["response_format" in request for request in model.requests] == [True, False]


def test_uncounted_tokens_are_unknown_not_zero(model):
    model.script = [Reply(GOOD, usage=None)]
    assert call().usage == Usage()


@pytest.mark.parametrize("form", ["{}", "```json\n{}\n```", "\n```\r\n{}\r\n```\n", "```{}```"])
def test_strings_come_back_unchanged_with_or_without_a_fence(model, form):
    model.script = [form.format('{"reason": "a,} b ``` c"}')]
    assert call().value.reason == "a,} b ``` c"


def test_a_bad_reply_is_asked_for_again_and_paid_for(model):
    model.script = [Reply('{"reason": "fi', finish_reason="length"), Reply(None), GOOD]
    answer = call()
    assert (answer.value.reason, answer.usage.input_tokens) == ("fine", 300)
    assert "cut off" in model.requests[1]["messages"][0]["content"]


@pytest.mark.parametrize(
    ("reply", "requests", "reason"),
    [
        (Reply('{"reason": "a",}'), 3, "not one JSON object"),
        (Reply(f"The agent wrote:\n```json\n{GOOD}\n```"), 3, "not one JSON object"),
        (Reply("{}"), 3, "at reason"),
        (Reply(None), 3, "empty"),
        (Reply("slow down", status=429), 3, "slow down"),
        (Reply("overloaded", status=503), 3, "overloaded"),
        (Reply(None, finish_reason="content_filter"), 1, "refused"),
        (Reply("bad key", status=401), 1, "API key"),
        (Reply("no such model", status=404), 1, "no such model"),
        (Reply("malformed", status=400), 1, "malformed"),
        (Reply("This model's maximum context length is 8192 tokens", status=400), 1, "too long"),
    ],
)
def test_a_failure_is_retried_only_where_that_can_help(model, reply, requests, reason):
    model.script = lambda request: reply
    assert reason in call().reason
    assert len(model.requests) == requests


@pytest.mark.parametrize(("seconds", "waits"), [("7", [7]), ("3600", [])])
def test_a_provider_is_given_the_pause_that_it_asks_for_within_reason(
    model, monkeypatch, seconds, waits
):
    def end_headers(handler):
        handler.send_header("Retry-After", seconds)
        BaseHTTPRequestHandler.end_headers(handler)

    slept = []
    monkeypatch.setattr("tests.support.model_server._Handler.end_headers", end_headers)
    monkeypatch.setattr("tracejury.llm._call.time", SimpleNamespace(sleep=slept.append))
    model.script = [Reply("slow down", status=429), GOOD]
    assert isinstance(call(), Answer if waits else Failure)
    assert slept == waits


def test_a_silent_model_times_out_at_an_unknown_cost(model):
    released = threading.Event()
    model.script = lambda request: released.wait() and GOOD
    try:
        failure = Failure("the model did not answer in time (--llm-timeout)", Usage())
        assert call(timeout=0.2, attempts=1) == failure
    finally:
        released.set()


def test_a_server_of_ones_own_needs_a_key_only_if_it_says_so(model, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    model.script = [GOOD, Reply("who are you?", status=401)]
    assert isinstance(call(), Answer)
    assert "API key is missing" in call().reason


def test_an_error_is_one_short_line_without_the_key(model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "plainwords")
    model.script = [Reply("plainwords\nmay not \x1b[31m" + "do that " * 200, status=400)]
    reason = call().reason
    assert "may not" in reason
    assert "plainwords" not in reason
    assert reason.isprintable()
    assert len(reason) <= 240


def test_a_prompt_past_a_known_window_is_never_sent(model):
    assert "too long" in call(text="many more words " * 70_000).reason
    assert model.requests == []


@pytest.mark.parametrize("words", ["many more words ", "ещё много слов "])
def test_an_answer_from_a_server_that_cut_the_prompt_is_refused(model, words):
    model.script = [Reply(GOOD, usage=(4096, 10))]
    assert "it read 4,096" in call("openai/home-grown", text=words * 4000).reason


@pytest.mark.parametrize(("name", "kind"), [(NAME, Answer), ("openai/home-grown", Failure)])
def test_an_unlisted_model_that_read_exactly_a_usual_window_has_cut_the_prompt(model, name, kind):
    model.script = [Reply(GOOD, usage=(4096, 10))]
    assert isinstance(call(name, text="many more words " * 1400), kind)


def test_ollama_is_asked_for_a_window_that_holds_the_prompt(model, monkeypatch):
    monkeypatch.setenv("OLLAMA_API_BASE", model.url)
    model.script = lambda request: Reply("not found", status=404)
    call("ollama_chat/home-grown", text="many more words " * 4000)
    [chat] = [request for request in model.requests if "messages" in request]
    assert chat["options"]["num_ctx"] > 12_000
    assert (chat["truncate"], chat["shift"]) == (False, False)


def test_instrumentation_is_suppressed_during_the_call_only(model, monkeypatch):
    def suppressed():
        return context.get_value(context._SUPPRESS_INSTRUMENTATION_KEY)

    litellm, seen = load_litellm(), []
    completion = litellm.completion

    def instrumented(**request):
        seen.append(suppressed())
        return completion(**request)

    monkeypatch.setattr(litellm, "completion", instrumented)
    model.script = [GOOD]
    assert isinstance(call(), Answer)
    assert (seen, suppressed()) == ([True], None)


PROGRAM = """
import json, logging, os, sys
from pydantic import BaseModel
from tracejury.evaluator import evaluate
from tracejury.llm._client import Model, ask
from tracejury.llm._prompt import Prompt

class Opinion(BaseModel):
    reason: str

def loopback_only(event, arguments):
    if event == "socket.getaddrinfo" and arguments[0] != "127.0.0.1":
        os._exit(9)

assert "litellm" not in sys.modules
sys.addaudithook(loopback_only)
logging.basicConfig(level=logging.INFO)
names = ["openai/gpt-4o-mini", "no-such-model"]
reasons = [ask(Model(name), Prompt("Judge.", {}), Opinion).reason for name in names]
print(json.dumps([*reasons, os.environ.get("FROM_DOTENV")]))
"""


@pytest.mark.acceptance
def test_litellm_loads_late_stays_offline_and_silent_and_reads_no_dotenv(
    model, monkeypatch, tmp_path
):
    monkeypatch.delenv("LITELLM_LOCAL_MODEL_COST_MAP")
    monkeypatch.delenv("LITELLM_MODE")
    (tmp_path / ".env").write_text("FROM_DOTENV=yes\n")
    model.script = [Reply("malformed", status=400)]
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert json.loads(done.stdout) == [
        "the call failed: malformed",
        "the model's provider is unknown: name it as PROVIDER/MODEL",
        None,
    ]
