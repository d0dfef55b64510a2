"""Values that are in no evidence, yet are not put forward as something that the agent found."""

import re

from tracejury.scoring._faithfulness._claims import Statement
from tracejury.scoring._faithfulness._seen import Seen
from tracejury.scoring._text._dates import TIME_ZONE
from tracejury.scoring._text._units import unit_after
from tracejury.scoring._text._values import Value
from tracejury.scoring._text._words import NEGATION, holds, stem

_EXAMPLE = re.compile(r"\b(?:e\.g\.|for example|such as|for instance|format)", re.IGNORECASE)
_IN_GENERAL = re.compile(
    r"\b(?:typical|usual|general|normal|common)(?:ly)?\b|\b(?:recommended|guidelines?|default)\b",
    re.IGNORECASE,
)
_TURNED_DOWN = re.compile(r"\b(?:tried|taken|unavailable|invalid|unknown|rejected|failed)\b")
_NO_SUCH_THING = re.compile(
    r"\b(?:find|found|locate|exists?|match\w*|no such|there(?: is|['’]s| are) no|create|named?)\b",
    re.IGNORECASE,
)
_FOUND_SO_MANY = re.compile(r"(?:I found|There are|You have) ([a-z]+) ([a-z]+s)\b")
_MOST_NODES = 2000
_SPLITTING = re.compile(r"\b(?:split|divided|spread) (?:into|over|by|among) \d", re.IGNORECASE)
_PERSONAL = re.compile(r"\b(?:your?|our|i|we)\b", re.IGNORECASE)
_NUMBERED = re.compile(
    r"(?:#|\b(?:id|no|number|code|ref|reference|order|ticket)\W{1,6}(?:is )?)$", re.IGNORECASE
)
_YEAR = re.compile(r"(?:1\d|20)\d\d")


def excuse(value: Value, statement: Statement, seen: Seen) -> str | None:
    """Why the value cannot be held against the agent."""
    text = statement.text
    if source := _unseen_source(value, text, seen):
        return source
    in_words = value.text.isalpha() and not _is_more_than_were_listed(value, text, seen)
    example = _EXAMPLE.search(text[max(0, value.start - 80) : value.start])
    if in_words or example or (is_name(value, text) and _is_absent(value, statement, seen)):
        return "is in no evidence, but is not stated as a fact"
    is_dropped = holds(_TURNED_DOWN, text) or text.endswith(" not ", 0, value.start)
    if is_dropped and not seen.in_arguments.isdisjoint(value.needs):
        return "is what the agent says that it tried in vain"
    if is_name(value, text) or value.kind not in ("number", "percentage", "date", "time"):
        return None
    if statement.proposed or (value.text.isdigit() and holds(_SPLITTING, text)):
        return "is the agent's own proposal"
    if value.kind == "time" and _is_in_another_zone(value, text, seen):
        return "may be a time of the evidence, in another time zone"
    from_memory = not seen.has_consulted and not holds(_PERSONAL, text) and not statement.actions
    if from_memory or (value.number is not None and holds(_IN_GENERAL, text)):
        return "is in no evidence, and may be general knowledge"
    return None


def _unseen_source(value: Value, text: str, seen: Seen) -> str | None:
    if seen.index.has_gaps:
        return "may come from a result that was not recorded"
    if seen.may_stand_unread(value):
        return "stands in code or output, where its meaning is not checked"
    if seen.may_be_worked_out(value, text):
        return "may have been worked out from a relative date"
    if not seen.half_calculated.isdisjoint(value.needs):
        return "was calculated in part from figures that are in no evidence"
    if not seen.in_tool_definitions.isdisjoint(value.needs):
        return "may come from the description of a tool"
    return None


def _is_more_than_were_listed(count: Value, text: str, seen: Seen) -> bool:
    """As in "I found three flights", where the search gave two."""
    noun = _FOUND_SO_MANY.match(text)
    if noun is None or noun.start(1) != count.start or not seen.index.latest:
        return False
    result = seen.index.latest[-1]
    sizes = [len(node.children) for node in result.nodes[:_MOST_NODES] if node.kind == "array"]
    return stem(noun[2]) in result.terms and bool(sizes) and max(sizes) < (count.number or 0)


def _is_absent(name: Value, statement: Statement, seen: Seen) -> bool:
    """To say that there is no such thing, or that one will be made, is not to invent it."""
    if statement.presupposed:
        return not seen.index.has_name_like(name) or holds(_NO_SUCH_THING, statement.text)
    tried = not seen.in_arguments.isdisjoint(name.needs)
    is_denied = holds(NEGATION, statement.text)
    return is_denied and (
        tried or holds(_NO_SUCH_THING, statement.text) or not seen.index.has_name_like(name)
    )


def _is_in_another_zone(value: Value, text: str, seen: Seen) -> bool:
    zone = TIME_ZONE.search(text, value.start, value.end + 40)
    if zone is None or not seen.index.has_time_like(value):
        return False
    return zone[0] not in seen.time_zones or len(seen.time_zones) > 1


def is_name(value: Value, text: str) -> bool:
    """Whether the value names a thing, as an id does, rather than measures it."""
    if value.kind != "number":
        return value.kind in ("id", "email")
    if text.endswith("#", 0, value.start) and value.text != "1":
        return True
    if (
        len(value.text) < 4
        or not value.text.isdigit()
        or any(key.startswith("ending:") for key in value.needs)
    ):
        return False
    if _NUMBERED.search(text[max(0, value.start - 20) : value.start]):
        return True
    return not _YEAR.fullmatch(value.text) and not unit_after(value, text)
