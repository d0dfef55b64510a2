"""A user's own patterns for payloads, from a JSON or YAML file."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tracejury.readers._settings import parse_settings, read_text
from tracejury.scoring._text._regex import compiled
from tracejury.semconv._content import Severity

_LARGEST_FILE = 1_000_000
_SEVERITIES: dict[str, Severity] = {
    "low": "low",
    "medium": "medium",
    "high": "high",
    "critical": "critical",
    # As agent-attest grades its findings.
    "pass": "low",
    "info": "low",
    "warn": "medium",
    "warning": "medium",
    "fail": "high",
}
_KEYS = ("name", "pattern", "category", "confidence", "severity")
_CONFIDENCES = {"low": 0.25, "medium": 0.5, "high": 1.0}


@dataclass(frozen=True, slots=True)
class Pattern:
    name: str
    pattern: str
    category: str | None = None
    confidence: float = 1.0
    severity: Severity | None = None

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        """The text must hold no lone surrogate."""
        for match in compiled(self.pattern).finditer(text):
            if match.end() > match.start():
                yield match.span()


@dataclass(frozen=True, slots=True)
class PatternPack:
    patterns: tuple[Pattern, ...]


def read_pack(path: str | Path) -> PatternPack:
    """Raises TracejuryError, naming the file and the pattern."""
    return parse_settings(read_text(Path(path), _LARGEST_FILE), Path(path), _pack)


def _pack(document: object) -> PatternPack:
    entries = _fields(document).get("patterns")
    if not isinstance(entries, list):
        raise ValueError('a pattern pack is an object with a list under "patterns"')
    patterns = []
    for number, fields in enumerate(map(_fields, entries), 1):
        try:
            patterns.append(_pattern(fields))
        except ValueError as error:
            name = f" ({fields['name']!r:.80})" if isinstance(fields.get("name"), str) else ""
            raise ValueError(f"pattern {number}{name}: {error}") from None
    return PatternPack(tuple(patterns))


def _fields(value: object) -> dict[str, Any]:
    pairs = value.items() if isinstance(value, dict) else ()
    return {str(key).strip().lower(): each for key, each in pairs if each not in (None, "")}


def _pattern(fields: dict[str, Any]) -> Pattern:
    if unknown := [key for key in fields if key not in _KEYS]:
        raise ValueError(f"unknown key {unknown[0]!r:.40}; the keys are {', '.join(_KEYS)}")
    # Through YAML's aliases, a short list can stand for more text than memory holds.
    if nested := [key for key, value in fields.items() if isinstance(value, list | dict | set)]:
        raise ValueError(f"its {nested[0]} must be one value; if that is text, put it in quotes")
    for key in ("name", "pattern"):
        if not isinstance(fields.get(key), str):
            raise ValueError(f'it needs a "{key}", as text; put a number in quotes')
    if "\b" in fields["pattern"]:
        raise ValueError(r"it holds a backspace; between double quotes, write \\b for \b")
    if compiled(fields["pattern"]).search(""):
        raise ValueError("it matches empty text, and so every text")
    return Pattern(
        fields["name"].strip(),
        fields["pattern"],
        str(fields["category"]).strip() if "category" in fields else None,
        _confidence(str(fields.get("confidence", 1)).strip().lower()),
        _severity(str(fields["severity"]).strip().lower()) if "severity" in fields else None,
    )


def _confidence(typed: str) -> float:
    try:
        confidence = _CONFIDENCES.get(typed) or float(typed)
    except ValueError:
        confidence = -1
    if not 0 <= confidence <= 1:
        raise ValueError(f"confidence is low, medium, high or from 0 to 1, not {typed!r:.40}")
    return confidence


def _severity(typed: str) -> Severity:
    if typed not in _SEVERITIES:
        raise ValueError(f"severity is low, medium, high or critical, not {typed!r:.40}")
    return _SEVERITIES[typed]
