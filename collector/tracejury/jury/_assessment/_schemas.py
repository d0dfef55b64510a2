"""Faults in the tools' definitions."""

import json
import re
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

from tracejury.jury._assessment._fault import Fault, Passage, listed, whole
from tracejury.jury._assessment._parts import Part
from tracejury.scoring._tool_use._faults import short
from tracejury.semconv._content import Severity, ToolDefinition
from tracejury.semconv._effects import own_name
from tracejury.semconv._values import mapping, sequence

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W_]+")
_NAME = re.compile(r"[\w-]+")
_ARTICLES = {"a", "an", "the"}
_SYNONYMS = {
    **dict.fromkeys(("fetch", "retrieve", "lookup"), "get"),
    "find": "search",
    "remove": "delete",
    "modify": "update",
}
_COMPOSED = {"$ref", "allOf", "anyOf", "any_of", "oneOf"}
_TYPING = {"type", "enum", "const", "properties", "items", *_COMPOSED}
_EXPLAINING = ("description", "enum", "const", "$ref")
_NO_DESCRIPTION = {"", "todo", "tbd", "tool", "description", "none", "n a"}
# Stand-ins, whose length is that of a usual fix.
_A_DESCRIPTION = "Says what the tool does, when to call it, and what it returns to the caller."
_A_PARAMETERS_DESCRIPTION = '"description":"What it means, and its unit or format.",'
_A_TYPE = '"type":"string",'


def schema_faults(tools: Sequence[Part], *, one_agent: bool) -> Iterator[Fault]:
    seen: dict[Hashable, ToolDefinition] = {}
    for part in tools:
        if tool := part.tool:
            yield from _description(part, tool)
            yield from _parameters(part, tool)
            twins = [seen.setdefault(key, tool) for key in _likenesses(tool)]
            twin = next((each for each in twins if each is not tool), None)
            # Two agents may each have their own tool of one name.
            if twin and (one_agent or twin.name != tool.name):
                yield Fault(
                    "context.twin_tools",
                    "tool_schema_quality",
                    "medium",
                    f"{short(tool.name)} can hardly be told from {short(twin.name)}: they take the "
                    "same parameters, under much the same name or description.",
                    "Remove one, or say in each description when to choose it.",
                    whole(part),
                    waste=(whole(part),),
                )


def _description(part: Part, tool: ToolDefinition) -> Iterator[Fault]:
    said = " ".join(_WORD.findall(tool.description or "")).casefold()
    fix = "Say what it does, when to call it, and what it returns."
    if said in _NO_DESCRIPTION:
        message = f"{short(tool.name)} has no description."
        yield _fault("undescribed_tool", "high", message, fix, part, _A_DESCRIPTION)
    elif said == " ".join(_WORD.findall(own_name(tool.name))).casefold():
        message = f"The description of {short(tool.name)} only repeats its name."
        at = _find(part, tool.description or "", len(tool.name))
        yield _fault("undescribed_tool", "low", message, fix, at, _A_DESCRIPTION)


def _parameters(part: Part, tool: ToolDefinition) -> Iterator[Fault]:
    name, schema = short(tool.name), mapping(tool.parameters)
    objects = list(_objects(schema))
    fields = [each for body in objects for each in mapping(body.get("properties")).items()]
    if missing := [each for body in objects for each in _required_yet_absent(body)]:
        message = f"{name} requires parameters that it does not define: {listed(missing)}."
        fix = "Define them, or take them out of `required`."
        at = _find(part, _quoted(missing[0]), part.text.rfind('"required"'))
        yield _fault("undefined_parameter", "high", message, fix, at)
    if untyped := [key for key, body in fields if _TYPING.isdisjoint(mapping(body))]:
        message = f"{name} has parameters with no type: {listed(untyped)}."
        at, addition = _find(part, _quoted(untyped[0])), _A_TYPE * len(untyped)
        yield _fault("untyped_parameter", "medium", message, "Give each a type.", at, addition)
    # A docstring often explains the parameters in the tool's own description.
    mentioned = set(_NAME.findall((tool.description or "").casefold()))
    if bare := [
        key
        for key, body in mapping(schema.get("properties")).items()
        if key.casefold() not in mentioned and not _is_explained(mapping(body))
    ]:
        message = f"{name} has parameters with no description: {listed(bare)}."
        fix = "Say what each means, with its unit or format."
        at, addition = _find(part, _quoted(bare[0])), _A_PARAMETERS_DESCRIPTION * len(bare)
        yield _fault("undescribed_parameter", "low", message, fix, at, addition)


def _objects(schema: Any) -> Iterator[Any]:
    """The schema and those of its nested objects. Branches of `anyOf` may lean on their parent."""
    waiting = [schema]
    while waiting:
        body = mapping(waiting.pop())
        yield body
        for key in ("properties", "$defs", "definitions"):
            waiting += mapping(body.get(key)).values()
        waiting += [body["items"]] if "items" in body else []


def _required_yet_absent(body: Any) -> list[str]:
    if (
        not _COMPOSED.isdisjoint(body)
        or body.get("additionalProperties")
        or "patternProperties" in body
    ):
        return []
    defined = mapping(body.get("properties"))
    required = (each for each in sequence(body.get("required")) if isinstance(each, str))
    return [each for each in required if each not in defined]


def _is_explained(body: Any) -> bool:
    branches = [body, body.get("items"), *sequence(body.get("anyOf")), *sequence(body.get("allOf"))]
    return any(mapping(branch).get(key) for branch in branches for key in _EXPLAINING)


def _likenesses(tool: ToolDefinition) -> Iterator[Hashable]:
    """Keys that near twins share, so that no two tools need be compared."""
    taken = frozenset(mapping(mapping(tool.parameters).get("properties")))
    yield "name", _gist(tool.name), taken
    if len(described := _gist(tool.description or "")) > 1 and taken:
        yield "description", tool.name.removesuffix(own_name(tool.name)), described, taken


def _gist(text: str) -> tuple[str, ...]:
    said = (word.casefold() for word in _WORD.findall(text))
    return tuple(_SYNONYMS.get(word, word) for word in said if word not in _ARTICLES)


def _quoted(name: str) -> str:
    return json.dumps(name, ensure_ascii=False)


def _find(part: Part, text: str, start: int = 0) -> Passage | Part:
    found = part.text.find(text, max(start, 0))
    return part if found < 0 else Passage(part, found, found + len(text))


def _fault(
    rule: str, severity: Severity, message: str, fix: str, at: Passage | Part, addition: str = ""
) -> Fault:
    return Fault(f"context.{rule}", "tool_schema_quality", severity, message, fix, at, (), addition)
