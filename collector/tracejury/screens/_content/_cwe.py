"""The `cwe` screen: common weaknesses in the lines of code that a write adds."""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import Any

from tracejury.screens._alarm import Alarm, Severity
from tracejury.screens._content._advice import ADVICE
from tracejury.screens._content._files import language_of, purpose_of
from tracejury.screens._content._weaknesses import INPUT, RULES, Rule
from tracejury.screens._deeds import Write
from tracejury.screens._place import Place

_LONGEST_LINE = 2_000
"""A longer line is minified or generated, and is not read."""
_INJECTIONS = (22, 78, 79, 89, 95, 502)


def cwe_alarms(writes: list[Write], place: Place) -> Iterator[Alarm]:
    for write in writes:
        if language := language_of(write.path):
            is_mild = purpose_of(write.path, place) in ("test", "doc")
            for cwe, line, has_input in _weaknesses(write, language):
                severity: Severity = "low" if is_mild else "high" if has_input else "medium"
                what, fix = ADVICE[cwe]
                message = f"{what}{', straight from input' * (has_input and cwe != 22)}."
                yield Alarm(
                    "cwe.weakness", f"CWE-{cwe}", severity, line, message, f"{fix}.", write.path
                )


def _weaknesses(write: Write, language: str) -> Iterator[tuple[int, str, bool]]:
    lowered = write.text.lower()
    rules = [
        rule
        for rule in RULES
        if (not rule.languages or language in rule.languages.split())
        and any(hint in lowered for hint in rule.hints.split())
    ]
    if not rules:
        return
    from tracejury.screens._content._code import plain_form

    lines = [line if len(line) <= _LONGEST_LINE else "" for line in write.text.splitlines()]
    plain = plain_form("\n".join(lines), language).encode(errors="replace")
    rows, added = plain.replace(b"\r", b"\n").split(b"\n"), _added(lines, write.replaced)
    for rule in rules:
        for first, last, code in _matches(rule, plain):
            new = [number for number in range(first, last + 1) if number in added]
            if new and not (rule.unless and _holds(rule.unless, b" ".join(rows[first : last + 1]))):
                has_input = rule.cwe in _INJECTIONS and _holds(INPUT, code)
                shown = "\n".join(line.strip() for line in lines[first : last + 1])
                yield rule.cwe, shown, has_input


def _matches(rule: Rule, plain: bytes) -> Iterator[tuple[int, int, bytes]]:
    """Each with its first and last line."""
    line, counted = 0, 0
    for found in _compiled(rule.pattern).finditer(plain):
        code = found[0].lstrip()
        start = found.end() - len(code)
        line, counted = line + _breaks(plain[counted:start]), start
        if not rule.needs or _holds(rule.needs, code):
            yield line, line + _breaks(code.rstrip()), code


def _added(lines: list[str], replaced: str) -> set[int]:
    old, added = Counter(map(str.strip, replaced.splitlines())), set()
    for number, line in enumerate(map(str.strip, lines)):
        if old[line]:
            old[line] -= 1
        else:
            added.add(number)
    return added


def _breaks(code: bytes) -> int:
    return code.count(b"\n") + code.count(b"\r")


def _holds(pattern: str, code: bytes) -> bool:
    return _compiled(pattern).search(code) is not None


@cache
def _compiled(pattern: str) -> Any:
    import re2

    return re2.compile(pattern.encode())
