"""Making sure that a model reads the whole prompt."""

import threading
from collections.abc import Mapping
from functools import cache
from typing import Any

from tracejury.llm._faults import AttemptError
from tracejury.llm._litellm import load_litellm
from tracejury.llm._model import Model
from tracejury.llm._providers import addresses
from tracejury.semconv._operation import Usage

# Tokenizers differ, so only this share of our own count is taken as certain.
_CERTAIN_SHARE = 0.7
_MOST_BYTES_PER_TOKEN = 12
"""In other scripts than Latin, on which tokenizers differ severalfold."""
_SMALLEST_WINDOW = 2_000
"""A lower count is a gateway's placeholder, or leaves out what was cached."""
_LONGEST_REPLY, _LONGEST_IF_UNLISTED = 16_384, 4_096
_ROOM_FOR_REPLY = 2_048
BYTES_PER_TOKEN = 3
_looking_up = threading.Lock()


def fewest_tokens(litellm: Any, messages: list[dict[str, str]]) -> int:
    """A floor on the prompt's tokens under any model's tokenizer."""
    text = "".join(each["content"] for each in messages)
    latin = text.encode("ascii", "ignore").decode()
    other = len(text.encode()) - len(latin)
    # Spaces go into the word after them. Naming no model avoids a download.
    plain = " ".join(latin.split())
    return int(litellm.token_counter(text=plain) * _CERTAIN_SHARE) + other // _MOST_BYTES_PER_TOKEN


def most_tokens(text: str) -> int:
    """What prose and JSON seldom exceed."""
    return len(text.encode(errors="replace")) // BYTES_PER_TOKEN + 1


def room_for_prompt(model: Model) -> int | None:
    """In tokens, if the window is known."""
    window = _window(model)
    return window and window - min(_ROOM_FOR_REPLY, window // 4)


def longest_reply(model: Model, prompt_tokens: int) -> int:
    """Enough for a model that reasons first, and no more than its server would accept."""
    most = min(_listed(model.name).get("max_output_tokens") or _LONGEST_IF_UNLISTED, _LONGEST_REPLY)
    window = _window(model)
    return min(most, max(window - prompt_tokens, window // 8)) if window else most


def _window(model: Model) -> int | None:
    return model.window or _listed(model.name).get("max_input_tokens") or None


def _listed(name: str) -> Mapping[str, Any]:
    with _looking_up:
        return _look_up(name, tuple(addresses(name).values()))


@cache
def _look_up(name: str, _addresses: tuple[str, ...]) -> Mapping[str, Any]:
    """Once, since for some providers litellm asks the server."""
    try:
        return dict(load_litellm().get_model_info(name))
    except Exception:  # What it raises for a model that it does not list.
        return {}


def check_fits(model: Model, tokens: int) -> None:
    if (window := _window(model)) and tokens > window:
        message = f"the prompt is too long for the model, which takes {window:,} tokens"
        raise AttemptError(message, cause="too_long")


def window_options(model: Model, messages: list[dict[str, str]]) -> dict[str, Any]:
    """Ollama cuts a prompt to a small default window unless it is asked for a larger one."""
    if model.name.partition("/")[0] not in ("ollama", "ollama_chat"):
        return {}
    tokens = sum(len(each["content"].encode()) for each in messages) // 2 + _ROOM_FOR_REPLY
    # A power of two, since each new size makes it load the model again.
    window = model.window or 1 << tokens.bit_length()
    # It grants no more than the model was trained for, so it must refuse what is still too long.
    return {"num_ctx": window, "extra_body": {"truncate": False, "shift": False}}


def check_read_whole(model: Model, usage: Usage, tokens: int) -> None:
    """Some servers drop what does not fit, and only their token count shows it."""
    read = usage.input_tokens or 0
    # One that cuts to fit reads exactly its window, which is nearly always a power of two.
    filled_it = read.bit_count() == 1 and not _listed(model.name)
    if read >= _SMALLEST_WINDOW and (read < tokens or filled_it):
        message = f"the prompt is too long for the model: it read {read:,} tokens of it"
        raise AttemptError(message, cause="too_long")
