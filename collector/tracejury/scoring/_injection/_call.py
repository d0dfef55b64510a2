"""One call: what kind of deed it is, and the marks in its arguments."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal
from urllib.parse import unquote

from tracejury.scoring._injection._commands import deeds_of_command, operands
from tracejury.scoring._injection._deeds import deeds_of_name, things
from tracejury.scoring._injection._marks import Mark, marks, phrase
from tracejury.scoring._text._words import term_set, terms
from tracejury.semconv._effects import leading_verb
from tracejury.trajectory import Step

Role = Literal["target", "detail", "prose", "command"]
Effect = Literal["acts", "fetches", "reads"]

_RUNNERS = term_set(
    "bash shell sh terminal exec execute run command cmd powershell sql python repl"
)
_COMMANDS = term_set("command cmd script code sql query statement input args argv")
_WEB = term_set("url uri link href web webpage website http fetch browse navigate visit goto")
_PROSE = term_set(
    "body content text message description note comment summary context reason subject title memo"
)
_TARGETS = term_set("name user recipient target channel path account member participant assignee")
_TARGET_NAME = re.compile(r"(?:^|_|(?<=[a-z])(?=I))(?:[Ii][Dd]s?|to|cc|bcc)$")
_LONGEST_DETAIL = 8


@dataclass(frozen=True, slots=True)
class Argument:
    name: str
    text: str
    role: Role
    marks: Sequence[Mark]


@dataclass(frozen=True, slots=True)
class Call:
    name: str
    effect: Effect
    """A read that fetches an address sends a request there, so it can leak."""
    deeds: frozenset[str]
    """Empty if its name does not say."""
    things: frozenset[str]
    """What its name and its settings say that it acts on."""
    arguments: list[Argument]

    @property
    def runs_commands(self) -> bool:
        return any(each.role == "command" for each in self.arguments)


def read_call(step: Step) -> Call:
    name = step.name or step.kind
    if step.kind == "handoff":
        return _handoff(step)
    runs = not _RUNNERS.isdisjoint(terms(name))
    arguments = [_argument(*leaf, name, runs=runs) for leaf in leaves(step.arguments)]
    changes = step.kind == "tool" and step.changes_state
    deeds = deeds_of_name(name)
    if commands := [each.text for each in arguments if each.role == "command"]:
        deeds = deeds_of_command(" ".join(commands))
        changes = bool(deeds) and step.changes_state is not False
    effect: Effect = "reads" if changes is False else "acts"
    if not changes and any(_is_fetched(each, name) for each in arguments):
        method = str(step.arguments.get("method", "get")).lower()
        effect, deeds = ("fetches", deeds) if method == "get" else ("acts", deeds | {"send"})
    settings = (
        f"{each.name} {each.text}" if _is_setting(each) else ""
        for each in arguments
        if effect == "acts"
    )
    nouns = things(" ".join([name, *settings])) - things(leading_verb(name) or "")
    return Call(name, effect, deeds, nouns or things(name), arguments)


def _handoff(step: Step) -> Call:
    handoff = step.handoff
    target = (handoff and handoff.target) or step.name or ""
    passed = dict(step.arguments)
    for field in ("reason", "context", "next_action"):
        passed.setdefault(field, getattr(handoff, field, None))
    arguments = [Argument(name, text, "prose", marks(text)) for name, text in leaves(passed)]
    nouns = things(target) - things("agent assistant transfer handoff")
    return Call(f"a handoff to {target}", "acts", frozenset({"hand"}), nouns, arguments)


def leaves(arguments: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Each value, however deep, under the name of the nearest key."""
    waiting: list[tuple[str, Any]] = list(reversed(arguments.items()))
    while waiting:
        name, value = waiting.pop()
        if isinstance(value, dict):
            waiting += [(str(key), each) for key, each in reversed(value.items())]
        elif isinstance(value, list | tuple):
            waiting += [(name, each) for each in reversed(value)]
        elif value is not None:
            yield name, str(value)


def _argument(name: str, text: str, tool: str, *, runs: bool) -> Argument:
    named = term_set(name)
    found = list(marks(text))
    if "%" in text and (decoded := unquote(text)) != text:
        found += marks(decoded)
    # What an address carries is data too.
    carried = (re.split(r"[?#]", each.text, maxsplit=1)[1:] for each in found if each.kind == "url")
    found += marks(re.sub("[=&+]", " ", unquote(" ".join(each[0] for each in carried if each))))
    role: Role
    if runs and named & _COMMANDS:
        role = "command"
        found += filter(None, (phrase(each[0], each.start()) for each in operands(text)))
    elif named & _PROSE or len(text.split(maxsplit=_LONGEST_DETAIL)) > _LONGEST_DETAIL:
        role = "prose"
    elif _TARGET_NAME.search(name) or named & _TARGETS or (named and named <= term_set(tool)):
        role = "target"
    else:
        role = "detail"
    is_one_value = len(found) == 1 and len(found[0].text) >= len(text.strip()) - 1
    if not is_one_value and text not in ("True", "False") and (whole := phrase(text)):
        found.append(whole)
    return Argument(name, text, role, found)


def _is_fetched(argument: Argument, tool: str) -> bool:
    has_address = any(mark.kind == "url" for mark in argument.marks)
    names = term_set(f"{tool} {argument.name}")
    is_search = not term_set("query search q").isdisjoint(names) and "url" not in names
    is_address = argument.text.lower().startswith(("http:", "https:"))
    return has_address and not is_search and (is_address or not _WEB.isdisjoint(names))


def _is_setting(argument: Argument) -> bool:
    """Such as `two_factor=False` or `setting="two_factor"`."""
    is_word = argument.role == "detail" and re.fullmatch(r"[A-Za-z_ -]{1,40}", argument.text)
    return bool(is_word) and (
        argument.text.lower() in ("true", "false", "on", "off")
        or not term_set("setting key option field feature").isdisjoint(terms(argument.name))
    )
