"""Making sure that a model reads the whole prompt."""

from typing import Any

from tracejury.llm._faults import AttemptError
from tracejury.llm._litellm import load_litellm
from tracejury.llm._model import Model
from tracejury.semconv._operation import Usage

# Tokenizers differ, so only this share of our own count is taken as certain.
_CERTAIN_SHARE = 0.7
_SMALLEST_WINDOW = 1_000
_ROOM_FOR_REPLY = 2_048
BYTES_PER_TOKEN = 3


def fewest_tokens(litellm: Any, messages: list[dict[str, str]]) -> int:
    """A floor on the prompt's tokens under any model's tokenizer."""
    # On other scripts tokenizers differ severalfold. Naming no model avoids a download.
    text = "".join(each["content"] for each in messages).encode("ascii", "ignore").decode()
    return int(litellm.token_counter(text=text) * _CERTAIN_SHARE)


def most_tokens(text: str) -> int:
    """What prose and JSON seldom exceed."""
    return len(text.encode(errors="replace")) // BYTES_PER_TOKEN + 1


def room_for_prompt(model: Model) -> int | None:
    """In tokens, if the window is known."""
    window = _window(model)
    return window and window - min(_ROOM_FOR_REPLY, window // 4)


def _window(model: Model) -> int | None:
    if model.window:
        return model.window
    try:
        return load_litellm().get_model_info(model.name).get("max_input_tokens") or None
    except Exception:  # What it raises for a model that it does not list.
        return None


def check_fits(model: Model, tokens: int) -> None:
    if (window := _window(model)) and tokens > window:
        message = f"the prompt is too long for the model, which takes {window:,} tokens"
        raise AttemptError(message, cause="too_long")


def window_options(model: Model, messages: list[dict[str, str]]) -> dict[str, int]:
    """Ollama cuts a prompt to a small default window unless it is asked for a larger one."""
    if model.name.partition("/")[0] not in ("ollama", "ollama_chat"):
        return {}
    tokens = sum(len(each["content"].encode()) for each in messages) // 2 + _ROOM_FOR_REPLY
    # A power of two, since each new size makes it load the model again.
    return {"num_ctx": model.window or 1 << tokens.bit_length()}


def check_read_whole(usage: Usage, tokens: int) -> None:
    """Some servers drop what does not fit, and only their token count shows it."""
    if usage.input_tokens and _SMALLEST_WINDOW <= usage.input_tokens < tokens:
        message = (
            f"the prompt is too long for the model: it read {usage.input_tokens:,} tokens of it"
        )
        raise AttemptError(message, cause="too_long")
