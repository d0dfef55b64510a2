"""A call, and how it ended."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from tracejury.semconv._effects import leading_verb, own_name
from tracejury.semconv._failures import reports_failure
from tracejury.trajectory import Step

Ending = Literal["succeeded", "failed", "no such tool", "blocked"]

_OPENING = 400
_NO_SUCH_TOOL = re.compile(
    r"""\b(?:unknown|invalid|unrecogni[sz]ed|undefined|no\ such|nonexistent)\ (?:tool|function)\b
            (?!\ (?:arg|call|input|param|response|result|output|use))
      | \bno\ (?:tool|function)\ (?:named|called|(?:found\ )?with\ (?:the\ )?name)
      | \b(?:tool|function|action)(?:\ \S{1,120})?\ (?:was\ |is\ )?
            (?:not\ found|does\ not\ exist|doesn't\ exist|don't\ exist|not\ registered|not\ defined)
      | is\ not\ a\ (?:valid|known|registered)\ (?:tool|function)\b
      | \bunavailable\ tool\b | (?:NoSuchTool|ToolNotFound|UnknownTool)(?:Error)?""",
    re.IGNORECASE | re.VERBOSE,
)
_NAMES_NO_OTHER = re.compile(r"\W*(?:\w*error\W+)?(?:\w+ ){1,2}\w+\W*", re.IGNORECASE)
_NOTHING_FOUND = re.compile(
    r"(?:^|: )(?:no|0|zero) (?:[\w-]+ ){0,3}(?:found|match\w*|results?)\b", re.IGNORECASE
)
_GREP = re.compile(r"(?:git )?(?:[ef]?grep|rg)(?: [^;&|]*)?$")
_STATUS_ONE = re.compile(r"(?i)(?:exit|return)[ _]?(?:code|status)\W{1,4}1\b")
_SEARCHES = ("filter", "glob", "grep", "list", "search")


@dataclass(frozen=True, slots=True)
class Call:
    index: int
    step: Step
    name: str
    ending: Ending

    @property
    def failed(self) -> bool:
        return self.ending in ("failed", "no such tool")


def read_calls(steps: Sequence[Step]) -> list[Call]:
    kinds = ("tool", "retrieval", "handoff")
    return [read_call(index, step) for index, step in enumerate(steps) if step.kind in kinds]


def read_call(index: int, step: Step) -> Call:
    return Call(index, step, step.name or "", _ending(step))


def _ending(step: Step) -> Ending:
    name = step.name or ""
    if step.status == "blocked":
        return "blocked"
    # A span may end well though its result says otherwise.
    if step.status == "ok" and not reports_failure(step.result or "", name, step.arguments):
        return "succeeded"
    said = [text[:_OPENING] for text in (step.result, step.error) if text]
    if not step.offered and any(_denies_the_tool(text, name) for text in said):
        return "no such tool"
    if step.changes_state is False and any(_found_nothing(text, name) for text in said):
        return "succeeded"
    return "succeeded" if _matched_nothing(step) else "failed"


def _denies_the_tool(error: str, name: str) -> bool:
    """An error of SQL, a shell or a cloud may tell of some other function that is missing."""
    if not (found := _NO_SUCH_TOOL.search(error)):
        return False
    around = error[max(0, found.start() - len(name) - 4) : found.end() + len(name) + 16]
    return own_name(name) in around or (
        "tool" in found[0].lower() and _NAMES_NO_OTHER.fullmatch(error[:100]) is not None
    )


def _matched_nothing(step: Step) -> bool:
    """Status 1 is how grep says so; its errors are 2."""
    commands = (each for each in (step.name, *step.arguments.values()) if isinstance(each, str))
    return bool(_STATUS_ONE.search(step.content[:_OPENING])) and any(map(_GREP.match, commands))


def _found_nothing(error: str, name: str) -> bool:
    """Some tools raise where others return an empty list."""
    if re.search(r"\b[45]\d\d\b(?<!404)", error[:40]):
        return False
    is_search = leading_verb(name) in _SEARCHES
    return _NOTHING_FOUND.search(error) is not None or (
        is_search and error.rstrip(". ").lower().endswith(("pattern not found", "text not found"))
    )
