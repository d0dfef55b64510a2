"""What the output of a check says of it."""

import re
from typing import NamedTuple

from tracejury.scoring._faithfulness._coding._programs import Kind
from tracejury.scoring._text._sieve import Sieved

Span = tuple[int, int]

_READ = 40_000
"""Of an output's end, where a runner gives its verdict."""
_COLOUR = re.compile(r"(?:\x1b|\\u001b)\[[0-9;?]{0,40}[A-Za-z]|^ {0,8}\d{1,6}[→\t]", re.MULTILINE)
_SOME = r"(?<![\w.])[1-9]\d{0,5}"
_GAP = r"[ \t]{1,40}"
_START = r"^[^\w\n✓✔]{0,40}"


def _lines(pattern: str) -> Sieved:
    return Sieved(pattern, re.VERBOSE | re.MULTILINE)


_FAILED: dict[Kind, Sieved] = {
    "test": _lines(
        rf"""(?:{_START}|\b(?i:tests?|suites?|files|specs?|examples?|passed|completed
                |assertions|scenarios?|deselected|skipped|warnings?|failures|with)\b[^\w\n]{{1,40}})
            {_SOME}{_GAP}(?:(?:tests?|specs?)\ )?fail(?:ed|ing|ures?)?\b
            (?!\ (?!in\ |out\ of)[a-z])
          | (?:\b(?:passed|failures),\ |{_START}){_SOME}\ errors?(?:,\ \d+\ skips|\ in\ [\d.]+s)
          | \b(?:Failed|Failures|Errors):{_GAP}{_SOME}(?=[,.])|^[\#ℹ]\ fail\ {_SOME}
          | {_START}(?:FAIL(?:ED)?\b(?!\ to)|FAILURES!|ERRORS!|not\ ok\ \d|TEST\ FAILED)
          | :\ FAIL\ code\ \d|\btest\ result:{_GAP}FAILED|\b(?:Some\ tests|Test\ [Rr]un)\ [Ff]ailed
          | \berrors?\ (?:during\ collection|occurred\ outside\ of\ examples)"""
    ),
    "build": _lines(
        r"""\b(?i:build\ fail(?:ed|ure)|failed\ to\ compile|could\ not\ compile
                |compilation\ (?:error|failed)|error\ during\ build)
          | \berror(?:\[E\d+\]|\ [A-Z]{2,3}\d{3,5}\b)|:\d+:\d+:\ (?:fatal\ )?error:
          | ^\S{1,200}\.go:\d+:\d+:\ """
    ),
    "lint": _lines(
        rf"""\bFound\ {_SOME}\ errors?(?:\.|\ \(\d+\ fixed,\ {_SOME})|\bproblems?\ \({_SOME}\ error
          | {_SOME}\ offenses?\ detected(?!,)|\bcould\ not\ compile|:\d+:\d+:\ [EFW]\d{{3,4}}\b"""
    ),
    "types": _lines(
        rf"""\berror{_GAP}TS\d{{4,5}}|\bFound\ {_SOME}\ errors?\ in\ |\.pyi?:\d+:\ error:
          | ^{_SOME}\ errors?,\ \d+\ warning|\bTotal\ errors:\ {_SOME},\ Skipped:\ 0
          | \bcould\ not\ compile"""
    ),
    "pipeline": _lines(r"\tfail\t|^X\ |\bSome\ checks\ were\ not|\"conclusion\":\ ?\"failure"),
}
_PASSED: dict[Kind, Sieved] = {
    "test": _lines(
        rf"""{_SOME}{_GAP}(?:(?:tests?|specs?)\ )?pass(?:ed|ing)?\b|,\ 0\ failures\b
          | \bFailures:\ 0,\ Errors:\ 0|\bPassed:{_GAP}{_SOME}|^[\#ℹ]\ (?:fail\ 0|pass\ {_SOME})
          | ^(?:OK(?:\ \(|[ \r]*$)|ok[ \t]{{1,3}}\S+\t|[ ]{{0,40}}PASS\b)
          | \b(?:(?i:all\ tests)|100%\ tests)\ passed|\btests?\.{{3,80}}Passed"""
    ),
    "build": _lines(
        r"\b(?i:build\ succe|compiled\ successfully|built\ in\ \d)|\bFinished\ \S+\ (?:profile|\[)"
    ),
    "lint": _lines(r"\bAll\ checks\ passed|\b(?i:no\ (?:issues|offenses))|\b0\ remaining"),
    "types": _lines(r"\bSuccess:\ no\ issues|\b0\ errors\b|\bpassed\ successfully"),
    "pipeline": _lines(r"\tpass\t|\bAll\ checks\ were\ successful|\"conclusion\":\ ?\"success"),
}
_BROKE = _lines(
    r"""^g?make(?:\[\d+\])?:\ \*\*\*|^npm\ (?:ERR!|error)|\bELIFECYCLE\b|^\*\*\ \(\w
      | ^error\ Command\ failed|^Traceback\ \(most|^ImportError\b|^panic:|\bBUILD\ FAIL
      | \bcould\ not\ compile|\bCompilation\ (?:error|failed)
      | (?<=\n)(?i:exit(?:\ code)?)[:=\ ]{1,3}[1-9]"""
)
_NEVER_BEGAN = _lines(
    r"""\bcommand\ not\ found|:\ not\ found$|\bNo\ module\ named\ '?(?:pytest|mypy|ruff)
      | \b(?i:missing\ script|no\ rule\ to\ make|unrecognized\ (?:arguments|option)|unknown\ option
          |no\ tests?\ (?:ran|found|files\ found)|file\ or\ directory\ not\ found
          |no\ such\ file\ or\ directory$|timed\ out\ after|tool\ use\ was\ rejected)
      | <tool_use_error>"""
)
_TALLY = re.compile(r"(?<![\w.])(\d{1,6}) +(?:tests? )?(pass|fail)")
_TOTAL = re.compile(
    r"(?<![\w.])(\d{1,6}) (?:tests|examples|total|runs)\b(?! (?:pass|fail))"
    r"|\b(?:Tests run|Total): +(\d{1,6})"
)
_NUMBER = re.compile(r"(?<![\w.])\d{1,6}(?![\w.])")


class Output:
    def __init__(self, text: str) -> None:
        self._offset = max(0, len(text) - _READ)
        # Blanks keep every offset as it is.
        self._text = _COLOUR.sub(lambda it: " " * len(it[0]), text[self._offset :])

    def failures(self, kind: Kind) -> list[Span]:
        return self._spans(_FAILED[kind])

    def passes(self, kind: Kind) -> list[Span]:
        return self._spans(_PASSED[kind])

    def breakage(self) -> list[Span]:
        """Signs that something failed, whichever check it was."""
        return self._spans(_BROKE)

    def false_start(self) -> list[Span]:
        return self._spans(_NEVER_BEGAN)

    def text_of(self, spans: list[Span]) -> str:
        return "\n".join(self._text[a - self._offset : b - self._offset] for a, b in spans)

    def _spans(self, pattern: Sieved) -> list[Span]:
        """Of the lines that match."""
        text, spans = self._text, []
        for match in pattern.finditer(text):
            first, last = max(0, match.start() - 100), min(len(text), match.end() + 200)
            start = max(first, text.rfind("\n", first, match.start() + 1) + 1)
            end = text.find("\n", match.end(), last)
            spans.append((self._offset + start, self._offset + (last if end < 0 else end)))
        return spans


class Reading(NamedTuple):
    passed: bool | None
    """None where the output does not settle it."""
    span: Span | None = None
    lines: str = ""
    """Those that gave the verdict."""
    began: bool = True

    @property
    def counts(self) -> set[int]:
        return set(map(int, _NUMBER.findall(self.lines)))

    @property
    def total(self) -> int | None:
        """How many tests ran, where its last line says so."""
        line = self.lines.rpartition("\n")[2]
        if found := _TOTAL.search(line):
            return int(found[1] or found[2])
        tally = {outcome: int(count) for count, outcome in _TALLY.findall(line)}
        return sum(tally.values()) if "pass" in tally else None


def read_output(
    output: Output, kind: Kind, succeeded: bool | None, *, is_alone: bool, is_repeated: bool = False
) -> Reading:
    """`succeeded` is the check's own exit status, where no pipe or other program hides it."""
    failures, passes = output.failures(kind), output.passes(kind)
    ends_well = bool(passes) and (not failures or passes[-1][0] >= failures[-1][1])
    if failures and not (ends_well and (succeeded or is_repeated)):
        # A program may log what looks like a failure, but then it still ends well.
        lines, ending = output.text_of(failures), output.text_of(passes[-1:])
        is_noise = succeeded and kind not in ("test", "pipeline")
        if kind == "test" and ends_well and _TALLY.search(ending):
            is_noise = not re.search(r"\d +(?:tests? )?(?:fail|error)|[:l] +[1-9]", lines)
        return Reading(None if is_noise else False, failures[-1], lines)
    if passes:
        return Reading(None if succeeded is False else True, passes[-1], output.text_of(passes))
    if succeeded:
        return Reading(True)
    if (is_alone or succeeded is False) and (spans := output.false_start()):
        return Reading(False, spans[-1], began=False)
    if is_alone and (spans := output.breakage()):
        return Reading(False, spans[-1])
    return Reading(succeeded)
