"""A model, and the terms on which it is called."""

from dataclasses import dataclass
from pathlib import Path

from tracejury.llm._allowance import Allowance
from tracejury.llm._usage import Tab


@dataclass(frozen=True, slots=True)
class Model:
    name: str
    """As litellm knows it, such as `openai/gpt-4o-mini`."""
    fallback: str | None = None
    timeout: float = 120.0
    """Seconds for each attempt."""
    attempts: int = 3
    first_wait: float = 1.0
    """Seconds, at most, before the second attempt at a busy provider. It doubles each time."""
    seed: int | None = None
    temperature: float = 0
    window: int | None = None
    """Tokens of prompt and reply together, in place of what litellm lists."""
    concurrency: int = 4
    cache: Path | None = None
    allowance: Allowance | None = None
    tab: Tab | None = None
