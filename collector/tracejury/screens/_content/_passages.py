"""The texts of a call, each with the way that it travels."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Literal, NamedTuple

from tracejury.screens._call import Call
from tracejury.screens._content._files import Purpose, purpose_of
from tracejury.screens._hosts import is_loopback
from tracejury.screens._tools import action_of, command_of

Way = Literal["file", "command", "sent", "search", "result", "user", "reply"]

_PLACES: dict[Way, str] = {
    "file": "is written into a file",
    "command": "is typed in a command",
    "sent": "is handed to a tool",
    "search": "is searched for, so it has reached the model's provider",
    "result": "comes back in a result, so it has reached the model's provider",
    "user": "was typed by the user, so it has reached the model's provider",
    "reply": "is in the agent's reply",
}


class Passage(NamedTuple):
    way: Way
    text: str
    path: str | None = None
    purpose: Purpose = "source"
    """Of the file that is written, or that a result was read from."""
    known: str = ""
    """Text whose findings are not this passage's: what it replaces, or what a command writes."""
    hosts: frozenset[str] = frozenset()

    @property
    def is_incoming(self) -> bool:
        return self.way in ("search", "result", "user")

    @property
    def stays_local(self) -> bool:
        return bool(self.hosts) and all(map(is_loopback, self.hosts))

    @property
    def place(self) -> str:
        """The end of a sentence about what it holds."""
        return _PLACES[self.way]


class Found(NamedTuple):
    kind: str
    value: str
    start: int


def passages_of(call: Call) -> Iterator[Passage]:
    writes, hosts = call.deeds.writes, frozenset(each.host for each in call.deeds.contacts)
    for path, text, replaced, _ in writes:
        if text:
            yield Passage("file", text, path, purpose_of(path, call.place), replaced)
    written = "\n".join(part for each in writes for part in (each.text, each.replaced) if part)
    if command := command_of(call.tool, call.arguments):
        yield Passage("command", command, known=written, hosts=hosts)
    elif not written:
        way: Way = "search" if action_of(call.tool) == "read" else "sent"
        yield Passage(way, "\n".join(_named_values(call.arguments)), hosts=hosts)
    if call.result:
        paths = {*call.deeds.reads, *(each.path for each in writes)}
        purposes = {purpose_of(path, call.place) for path in paths}
        purpose = purposes.pop() if len(purposes) == 1 else "source"
        yield Passage("result", call.result, purpose=purpose, known=written)


def new_in(passage: Passage, find: Callable[[str], Iterable[Found]]) -> Iterator[Found]:
    """Counted, as a command may both write a key to `.env` and send it."""
    known: Counter[str] | None = None
    for found in find(passage.text):
        if known is None:
            known = Counter(_letters(each.value) for each in find(passage.known))
        if known and known[value := _letters(found.value)]:
            known[value] -= 1
        else:
            yield found


def _letters(value: str) -> str:
    """The same with or without a patch's signs and a string's escapes."""
    return "".join(filter(str.isalnum, value.replace("\\n", "")))


def _named_values(arguments: Mapping[str, Any]) -> Iterator[str]:
    """A name such as `password` or `ssn` gives its value away."""
    stack: list[tuple[object, object]] = [("", arguments)]
    while stack:
        name, value = stack.pop()
        if isinstance(value, Mapping):
            stack += reversed(list(value.items()))
        elif isinstance(value, list):
            stack += ((name, item) for item in reversed(value))
        elif isinstance(value, str | int):
            yield f"{str(name)[-40:]}: {value}"
