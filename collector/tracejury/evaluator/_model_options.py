"""The options that say which model is called, and on what terms."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tracejury.evaluator._usage import UsageError, number, one_of, whole_number
from tracejury.llm._allowance import LIMITS, Allowance
from tracejury.llm._model import Model
from tracejury.llm._providers import load_env, provider_of
from tracejury.llm._usage import cost
from tracejury.semconv._operation import Usage
from tracejury.trajectory import TracejuryError

_LEAST_WINDOW = 2_048


def make_model(options: Mapping[str, Any], seated: Sequence[str | None]) -> Model | None:
    """`seated` has each seat's own model. If all have one, no other needs naming."""
    name = options.get("llm", "").strip() or (seated[0] if all(seated) else None)
    if not name:
        return None
    fallback = options.get("fallback_llm", "").strip() or None
    names = [each for each in dict.fromkeys((name, fallback, *seated)) if each]
    if path := options.get("env_file"):
        load_env(Path(path), map(provider_of, names))
    timeout = number(options.get("llm_timeout", 120), "--llm-timeout", 86_400)
    if not timeout:
        raise UsageError("--llm-timeout must be more than 0 seconds")
    seed, window, cache = map(options.get, ("seed", "llm_window", "llm_cache"))
    return Model(
        name,
        fallback,
        timeout=timeout,
        seed=None if seed is None else whole_number(seed, "--seed", -(2**62), 2**62),
        window=None if window is None else whole_number(window, "--llm-window", _LEAST_WINDOW),
        concurrency=whole_number(options.get("llm_concurrency", 4), "--llm-concurrency", 1, 256),
        cache=_cache(Path(cache)) if cache else None,
        allowance=_allowance(options.get("llm_budget", {}), names),
    )


def _cache(folder: Path) -> Path:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise TracejuryError(f"cannot keep a cache in {folder}: {error.strerror}") from error
    return folder.resolve()


def _allowance(typed: Mapping[str, object], models: Sequence[str]) -> Allowance | None:
    named = {one_of(name, LIMITS, "limit of --llm-budget"): it for name, it in typed.items()}
    limits = {name: number(it, f"the limit on {name}", 1e9) for name, it in named.items()}
    for model in models if "usd" in limits else ():
        if cost(Usage(1, 1), model) is None:
            raise UsageError(f"the price of {model} is unknown, so limit its tokens or calls")
    return Allowance(limits) if limits else None
