"""Why one attempt at a call failed, and whether another can help."""

import os
import re
from enum import Enum, auto
from typing import Any, Literal

from tracejury.redaction import mask_secrets

_LONGEST_MESSAGE = 240
_KEY_VARIABLE = re.compile(r"KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)
_SHORTEST_KEY = 6
_LITELLM_PREFIXES = re.compile(r"^(?:[\w.]*(?:Error|Exception)\s?[:-]\s*)+")
_NO_KEY = re.compile(
    r"missing credentials|api_key client option|missing \w+ api key", re.IGNORECASE
)
_SCHEMA_MODE = re.compile(
    r"response.?format|schema|grammar|structured.output|json.mode", re.IGNORECASE
)
_TOO_LONG = re.compile(
    r"context.(?:length|size|window)|(?:prompt|input) is too long|request too large", re.IGNORECASE
)

Cause = Literal["too_long", "budget"]
"""The failures that a caller can do something about."""


class Remedy(Enum):
    NONE = auto()
    WAIT = auto()
    CORRECT = auto()
    """Ask again, saying what was wrong with the reply."""
    DROP_SCHEMA = auto()


class AttemptError(Exception):
    def __init__(
        self,
        message: str,
        remedy: Remedy = Remedy.NONE,
        wait: float = 0,
        cause: Cause | None = None,
    ) -> None:
        super().__init__(one_line(message))
        self.cause = cause
        self.remedy = remedy
        self.wait = wait
        """Seconds that the provider asked for."""


def diagnose(error: Exception, litellm: Any) -> AttemptError:
    """What an exception out of `litellm.completion` means."""
    text = _LITELLM_PREFIXES.sub("", str(error)).partition("Traceback (most recent")[0]
    status = getattr(error, "status_code", None)
    if isinstance(error, litellm.Timeout):
        return AttemptError("the model did not answer in time (--llm-timeout)", Remedy.WAIT)
    if "Context size has been exceeded" in text:  # llama.cpp, whose slots share one window.
        return AttemptError("the calls in flight filled the server's window (--llm-concurrency)")
    too_long = isinstance(error, litellm.ContextWindowExceededError) or status == 413
    if too_long or _TOO_LONG.search(text):
        message = "the prompt is too long for the model, says its provider"
        return AttemptError(message, cause="too_long")
    if isinstance(error, litellm.ContentPolicyViolationError):
        return AttemptError("the provider's content filter refused the prompt")
    if status == 401 or _NO_KEY.search(text):
        # Not in the provider's words, which often repeat a part of the key.
        return AttemptError("the provider's API key is missing or was not accepted")
    if "LLM Provider NOT provided" in text:
        return AttemptError("the model's provider is unknown: name it as PROVIDER/MODEL")
    if not isinstance(status, int):
        return AttemptError(f"the call failed: {type(error).__name__}: {text}")
    return AttemptError(f"the call failed: {text}", _remedy(status, text), _retry_after(error))


def _remedy(status: int, text: str) -> Remedy:
    if status in (400, 422, 500, 501) and _SCHEMA_MODE.search(text):
        return Remedy.DROP_SCHEMA
    return Remedy.WAIT if status in (408, 409, 429) or status >= 500 else Remedy.NONE


def _retry_after(error: Exception) -> float:
    headers = getattr(error, "litellm_response_headers", None) or {}
    seconds = headers.get("retry-after", "")
    return float(seconds) if seconds.isdecimal() else 0


def one_line(text: str) -> str:
    """Short, printable and free of keys, those that no pattern knows included."""
    for name, value in os.environ.copy().items():
        if len(value) >= _SHORTEST_KEY and _KEY_VARIABLE.search(name):
            text = text.replace(value, f"${name}")
    printable = "".join(char if char.isprintable() else " " for char in mask_secrets(text))
    line = " ".join(printable.split())
    return line if len(line) <= _LONGEST_MESSAGE else line[: _LONGEST_MESSAGE - 3] + "..."
