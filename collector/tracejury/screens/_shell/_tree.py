"""The pipelines, subshells, loops and functions of an outline, by the grammar of bash."""

import re
from collections.abc import Iterator
from functools import cache
from types import ModuleType
from typing import TYPE_CHECKING, Literal, NamedTuple

from tracejury.screens._shell._limits import Allowance
from tracejury.screens._shell._outline import Command, Outline

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

_GRAMMAR = "tree_sitter_bash"
Kind = Literal["group", "pipeline", "subshell", "loop", "function"]
_KINDS: dict[str, Kind] = {
    "pipeline": "pipeline",
    "subshell": "subshell",
    "for_statement": "loop",
    "function_definition": "function",
    "compound_statement": "group",
    "if_statement": "group",
    "while_statement": "group",
    "case_statement": "group",
}


class Compound(NamedTuple):
    kind: Kind
    parts: "list[Statement]"
    """The first of a loop is its head, and the first of a function is its name."""
    redirects: Command | None = None


Statement = Command | Compound


def statements_of(outline: Outline, allowance: Allowance) -> list[Statement]:
    """Every command is in it once, whatever errors the script has."""
    if set(outline.text.split()) <= {"c", ";"}:
        return list(outline.commands.values())  # Which spares the hook the grammar's import.
    allowance.spend(characters=len(outline.text) ** 2 // 16)
    tree = _parser().parse(outline.text.encode())
    commands, redirects = dict(outline.commands), dict(outline.redirects)

    def found_in(parent: "Node") -> Iterator[Statement]:
        stack = parent.children[::-1]
        while stack:
            node = stack.pop()
            kind = _KINDS.get(node.type)
            if kind and not kind == parent.type == "pipeline":
                with allowance.deeper():
                    parts = list(found_in(node))
                after = None if kind == "pipeline" else redirects.pop(node.end_byte, None)
                yield Compound(kind, parts, after)
            elif node.child_count:
                stack += node.children[::-1]
            elif node.start_byte in commands:
                yield commands.pop(node.start_byte)

    return [*found_in(tree.root_node), *commands.values(), *redirects.values()]


def source_of(statement: Statement) -> str:
    """As it was typed, from its first command to its last."""
    commands, stack = [], [statement]
    while stack:
        if isinstance(item := stack.pop(), Command):
            commands.append(item)
        else:
            stack += [*item.parts, *filter(None, [item.redirects])]
    start, end = min(it.start for it in commands), max(it.end for it in commands)
    text = commands[0].text
    is_function = isinstance(statement, Compound) and statement.kind == "function"
    if is_function and (closer := re.compile(r"[\s&;]*\}").match(text, end)):
        end = closer.end()
    return text[start:end].strip()


@cache
def _parser() -> "Parser":
    from tree_sitter import Language, Parser

    return Parser(Language(_grammar().language()))


def _grammar() -> ModuleType:
    """Its compiled part alone, if that is found: the package's own imports cost the hook 15 ms."""
    from importlib import import_module
    from importlib.machinery import PathFinder

    package = PathFinder.find_spec(_GRAMMAR)
    folders = package.submodule_search_locations if package else None
    spec = PathFinder.find_spec(f"{_GRAMMAR}._binding", folders) if folders else None
    if spec and spec.loader and (module := spec.loader.create_module(spec)):
        spec.loader.exec_module(module)
        return module
    return import_module(_GRAMMAR)
