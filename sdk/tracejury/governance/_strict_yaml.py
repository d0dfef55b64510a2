"""YAML that is read strictly, and whose faults name their line."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

import yaml

from tracejury.governance._checks import chosen


class WrongError(Exception):
    def __init__(self, node: yaml.Node, problem: object) -> None:
        super().__init__(f"line {node.start_mark.line + 1}: {problem}")


class Loader(yaml.SafeLoader):
    """Takes NO, 01234 and 12:30 for the text that they are, where YAML 1.1 sees other things."""

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        pairs_of(node)
        return super().construct_mapping(node, deep)

    def fetch_alias(self) -> None:
        # A few nested ones spell a value too large to walk.
        raise yaml.MarkedYAMLError(problem="aliases are not read", problem_mark=self.get_mark())


for _kind, _pattern in {
    "null": r"~|(?i:null)|",
    "bool": r"(?i:true|false)",
    "int": r"-?(?:0|[1-9](?:_?\d)*)",
    "float": r"-?(?:(?:0|[1-9]\d*)?\.\d+|[1-9]\d*(?=[eE]))(?:[eE][-+]?\d+)?",
}.items():
    Loader.add_implicit_resolver(
        f"tag:yaml.org,2002:{_kind}", re.compile(f"(?:{_pattern})\\Z"), None
    )


@contextmanager
def placed_at(node: yaml.Node) -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise
    except (TypeError, ValueError, RuntimeError) as error:
        raise WrongError(node, error) from None


def items_of(node: yaml.Node) -> list[yaml.Node]:
    if not isinstance(node, yaml.SequenceNode):
        raise WrongError(node, "expected a list, with a dash before each item")
    return list(node.value)


def pairs_of(node: yaml.Node) -> list[tuple[yaml.Node, yaml.Node]]:
    if not isinstance(node, yaml.MappingNode):
        raise WrongError(node, "expected keys and values, such as `tool_calls: 20`")
    seen = set()
    for key, _ in node.value:
        if (name := str(key.value)) in seen:
            raise WrongError(key, f"the key {name} is given twice")
        seen.add(name)
    return list(node.value)


def keyed(node: yaml.Node, names: Collection[str]) -> dict[str, yaml.Node]:
    """A key that is misspelt or given twice would silently lift a limit."""
    found: dict[str, yaml.Node] = {}
    for key, value in pairs_of(node):
        with placed_at(key):
            name = chosen("the key", key.value, sorted(names))
        if name in found:
            raise WrongError(key, f"the key {name} is given twice")
        if value.tag.endswith(":null"):
            raise WrongError(key, f"{name} has no value")
        found[name] = value
    return found
