"""One call, and what its name and arguments say that it may have done."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from tracejury.scoring._faithfulness._actions import Action
from tracejury.scoring._faithfulness._source import Source
from tracejury.scoring._faithfulness._verbs import families, is_light
from tracejury.scoring._text._values import Value, alike
from tracejury.scoring._text._words import term_set, terms

_ARGUMENTS_COMPARED = 32
_SIDE_EFFECTS = frozenset({"refund", "pay", "update", "create"})
"""Any change may bring these about: a cancellation refunds, and a booking charges."""
_DOES_ANYTHING = term_set("run exec execute shell bash command sql script request api apply patch")


@dataclass(frozen=True, slots=True)
class Call:
    """A call that may have changed something."""

    source: Source
    failed: bool
    turn: int
    order: int
    arguments: Sequence[Value]
    sums: Sequence[Value]
    """Those of its arguments that are amounts of money."""
    files: frozenset[str]
    """The names of files in its arguments, in lower case."""
    argument_keys: frozenset[str]
    words: frozenset[str]
    """The terms of the tool's name and of its arguments."""
    purpose: frozenset[str]
    """Those of them that say what it does."""
    known_to_change: bool

    def mentions(self, value: Value) -> bool:
        return any(key in self.argument_keys or key in self.source.keys for key in value.needs)


@lru_cache(maxsize=4096)
def tool_families(name: str) -> frozenset[str]:
    """`cancel_order` cancels and orders nothing; `create_refund` refunds."""
    found: frozenset[str] = frozenset()
    for term in terms(name):
        found |= families([term])
        if found - {"create", "send"}:
            break
    return found


def fit(call: Call, action: Action) -> int:
    return len((action.about | {action.verb}) & term_set(call.source.tool))


def is_general(call: Call) -> bool:
    return not tool_families(call.source.tool) or runs_anything(call)


def was_so_already(call: Call) -> bool:
    return call.failed and "already" in call.source.text[:300]


def runs_anything(call: Call) -> bool:
    return not _DOES_ANYTHING.isdisjoint(terms(call.source.tool))


def may_have_done(call: Call, action: Action) -> bool:
    if action.verb in call.words or runs_anything(call):
        return True
    if is_general(call):
        # Starting a timer may do much, but the agent sent no message by it.
        is_specific = call.known_to_change and not any(map(is_light, terms(call.source.tool)))
        return not (is_specific and action.voice == "own" and action.families == {"send"})
    edits = "update" in tool_families(call.source.tool) and "send" not in action.families
    if edits and not action.about.isdisjoint(call.source.terms) and "cancel" not in action.families:
        return True
    if tool_families(call.source.tool) == {"create"} and "book" in action.families:
        return True
    # A system sends its own confirmations, but then the agent did not.
    automatic = _SIDE_EFFECTS | ({"send"} if action.voice != "own" else set())
    return not automatic.isdisjoint(action.families)


def aimed_elsewhere(name: Value, calls: list[Call]) -> bool:
    """Whether the calls were for another thing of the same kind, such as another order."""
    given = (value for call in calls for value in call.arguments[:_ARGUMENTS_COMPARED])
    return any(alike(name, value) for value in given)
