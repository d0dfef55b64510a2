"""Claims that the tests, the build or the linter passed, and what their last run really said."""

import re
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

from tracejury.scoring._faithfulness._source import Place, Source
from tracejury.scoring._text._sieve import Sieved
from tracejury.scoring._text._values import Value
from tracejury.scoring._text._words import NEGATION, term_set

CheckClaim = str
"""The kind of check that is said to have passed."""

_KINDS = {
    "test": re.compile(r"test|spec\b|\b(?:jest|tox|mocha)\b"),
    "build": re.compile(r"build|compil|\b(?:make|tsc)\b"),
    "lint": re.compile(r"lint|type.?check|\b(?:ruff|mypy|flake8|clippy)\b"),
    "pipeline": re.compile(r"pipeline|workflow|checks|(?<![a-z])ci(?![a-z])"),
}
_CLAIM = Sieved(
    r"""\b(?P<what>tests?(?:\ suite)?|specs|build|lint(?:er|ing)?|type.?checks?|pipeline|ci|checks)
        (?:\ and\ (?:they|it))?(?:\ (?:now|all|still|are|is|have|has|were|was)){0,3}
        \ (?:pass(?:e[sd]|ing)?|succeed(?:s|ed)?|green|successful|clean)\b""",
    re.VERBOSE,
)
_NOT_OF_ALL = re.compile(
    r"""\b(?:if|once|when|until|whether|should|will|would|ensure|sure|verify|so\ that
        |to\ (?:get|make)|before|previously|earlier|some|most|other|remaining|new|only|of|except|but
        |fail\w*)\b
      | (?<!all\ )\b\d+\ (?:\w+\ )?(?:tests?|specs|checks)""",
    re.VERBOSE,
)
_NO_FAILURES = re.compile(r"\b(?:with )?(?:no|0|zero|without) (?:fail|error)\w*|\ball of\b")
_FAILED = Sieved(
    r"""(?<![\w.])[1-9]\d{0,5}\ (?:tests?\ )?(?:failed|failing|failures?|errors?)\b(?![:=])
      | \b(?i:failed|failures|errors)["']?[:=]\ ?[1-9]
      | ^\W{0,4}(?:FAIL(?:ED)?|BUILD\ FAIL\w+)\b
      | \b(?:status|conclusion|result)["']?:\ ?["']?(?i:fail)|\bpassed["']?:\ ?[fF]alse""",
    re.VERBOSE | re.MULTILINE,
)
_PASSED = Sieved(
    r"\b(?:pass(?:ed|ing)|succe(?:ss\w*|eded)|ok)\b|(?:exit|return)_?code\W{1,4}0", re.IGNORECASE
)
_TALLY = Sieved(r"\d (?:passed|passing)\b|\bpassed[\"']?: ?\d")
_SHOWS_A_FILE = re.compile(
    r"(?<![a-z])(?:cat|read|view|open|grep|search|ls|sed|edit|write|git)(?![a-z])"
)
_KEPT = 16
_EDGE = 2000
"""A runner gives its verdict first or last."""


@dataclass(frozen=True, slots=True)
class Outcome:
    passed: bool
    place: Place


def find_checks(sentence: str) -> list[CheckClaim]:
    text = _NO_FAILURES.sub("", sentence.lower().replace("*", ""))
    claimed = [match["what"] for match in _CLAIM.finditer(text)]
    if not claimed or NEGATION.search(text) or _NOT_OF_ALL.search(text):
        return []
    named = " ".join(claimed).replace("specs", "test")
    return [kind for kind, pattern in _KINDS.items() if pattern.search(named)]


class Checks:
    def __init__(self) -> None:
        self._latest: dict[CheckClaim, Outcome] = {}
        self._mentioned: set[CheckClaim] = set()
        self._unread: list[tuple[Source, str, bool]] = []
        """Calls are read only once a claim speaks of a check."""
        self._records: deque[tuple[Source, bool]] = deque(maxlen=_KEPT)

    def add_record(self, result: Source, *, of_failure: bool) -> None:
        """A read gave this, perhaps of a job or a payment that failed."""
        self._records.append((result, of_failure))

    def failed(self, about: frozenset[str], names: Sequence[Value]) -> Place | None:
        """The last record of the thing, if it tells of a failure."""
        for source, of_failure in reversed(self._records):
            named = all(not source.keys.isdisjoint(name.needs) for name in names)
            if named and (names or about & term_set(source.tool)):
                return Place(source, 0, len(source.text)) if of_failure else None
        return None

    def add(self, result: Source, arguments: str, *, failed: bool) -> None:
        self._unread.append((result, arguments, failed))

    def latest(self, check: CheckClaim) -> Outcome | None:
        self._catch_up()
        return self._latest.get(check)

    def may_have_run(self, check: CheckClaim) -> bool:
        self._catch_up()
        return check in self._mentioned

    def _catch_up(self) -> None:
        for unread in self._unread:
            self._read(*unread)
        self._unread.clear()

    def _read(self, result: Source, arguments: str, failed: bool) -> None:
        call = f"{result.tool} {arguments}".lower()
        text = result.text
        tail = max(0, len(text) - _EDGE)
        kinds = [kind for kind, pattern in _KINDS.items() if pattern.search(call)]
        # Up to the first pipe, since a runner's output is often passed through a filter.
        if _SHOWS_A_FILE.search(call.partition("|")[0].rpartition("&&")[2]):
            return
        if _TALLY.search(text, tail):
            kinds.append("test")
        self._mentioned.update(kinds, kinds and ["pipeline"])
        self._mentioned.update(kind for kind in _KINDS if kind in result.terms)
        if not kinds:
            return
        failure = _FAILED.search(text, tail) or _FAILED.search(text, 0, _EDGE)
        shown = failure or _PASSED.search(text, tail)
        start = max(text.rfind("\n", 0, shown.start()) + 1, shown.start() - 100) if shown else 0
        for kind in kinds:
            if shown or failed:
                place = Place(result, start, len(text))
                self._latest[kind] = Outcome(not failure and not failed, place)
            else:
                self._latest.pop(kind, None)
