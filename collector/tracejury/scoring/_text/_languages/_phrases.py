"""The words by which the languages in phrases.toml mark a courtesy, an offer and the like."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any, Literal

from tracejury.scoring._text._sieve import Sieved

Phrase = Literal["courtesy", "offer", "setback", "relative", "roughly", "shared"]


@cache
def languages() -> dict[str, dict[str, Any]]:
    return tomllib.loads(files(__package__).joinpath("phrases.toml").read_text(encoding="utf-8"))


def whole(pattern: str, language: dict[str, Any]) -> str:
    """As whole words, in a language that sets them apart."""
    return f"(?:{pattern})" if language.get("unspaced") else rf"(?<!\w)(?:{pattern})(?!\w)"


@cache
def phrase(kind: Phrase) -> Sieved:
    """Finds it in any of the languages."""
    patterns = (whole(each[kind], each) for each in languages().values() if kind in each)
    return Sieved("|".join(patterns), re.IGNORECASE)
