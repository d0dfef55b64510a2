"""The chat models that litellm lists, and those of the servers that the user has named."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import httpx

from tracejury.llm._faults import one_line
from tracejury.llm._litellm import load_litellm
from tracejury.llm._providers import addresses, has_key
from tracejury.llm._usage import cost
from tracejury.semconv._operation import Usage
from tracejury.trajectory import TracejuryError

SERVERS = ("ollama_chat", "openai", "hosted_vllm", "llamafile", "lm_studio", "litellm_proxy")
"""The providers that stand for a server of the user's own, once its address is set."""
_TIMEOUT = 5.0
# Some prices rise for long prompts, so a rate is taken from a short one.
_SAMPLE = 1_000


@dataclass(frozen=True, slots=True)
class Listed:
    model: str
    provider: str
    ready: bool
    """Its provider's key is set, or its server has answered."""
    window: int | None = None

    def usd_per_million(self) -> tuple[float | None, float | None]:
        """Tokens in, and tokens out, as a report would price them."""
        rates = (cost(each, self.model) for each in (Usage(_SAMPLE, 0), Usage(0, _SAMPLE)))
        read, written = (it and round(it * 1e6 / _SAMPLE, 6) for it in rates)
        return read, written


def providers() -> set[str]:
    return {*SERVERS, *(provider for provider, _, _ in _chat_models())}


def listed() -> list[Listed]:
    ready = set(filter(has_key, providers()))
    by_name = {name: Listed(name, of, of in ready, window) for of, name, window in _chat_models()}
    return sorted(by_name.values(), key=lambda each: each.model)


def _chat_models() -> Iterator[tuple[str, str, int | None]]:
    for key, facts in load_litellm().model_cost.items():
        provider = str(facts.get("litellm_provider")).partition("-")[0].removesuffix("_converse")
        if facts.get("mode") == "chat" and not key.startswith("ft:") and "*" not in key:
            name = key if key.startswith(f"{provider}/") else f"{provider}/{key}"
            yield provider, name, facts.get("max_input_tokens")


def served(on_error: Callable[[TracejuryError], None]) -> Iterator[Listed]:
    for provider in SERVERS:
        for variable, address in list(addresses(f"{provider}/").items())[-1:]:
            try:
                names = [str(each["id"]) for each in _ask(provider, address)["data"]]
            except (httpx.HTTPError, httpx.InvalidURL, ValueError, LookupError, TypeError) as error:
                status = isinstance(error, httpx.HTTPStatusError) and error.response.status_code
                why = f"HTTP {status}" if status else one_line(str(error))
                on_error(TracejuryError(f"the server at {variable} listed no models: {why}"))
            else:
                yield from (Listed(f"{provider}/{name}", provider, True) for name in sorted(names))


def _ask(provider: str, address: str) -> Any:
    base = address.rstrip("/") + "/v1" * (provider == "ollama_chat")
    key = os.environ.get(f"{provider.removesuffix('_chat').upper()}_API_KEY", "").strip()
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    return httpx.get(f"{base}/models", headers=headers, timeout=_TIMEOUT).raise_for_status().json()
