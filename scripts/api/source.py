"""Finds definitions by reading the source. Nothing is imported, so no framework is needed."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parents[2]
FOLDERS = [ROOT / name for name in ("sdk", "semconv", "collector", "traps")]


@dataclass(frozen=True)
class Definition:
    module: str
    name: str
    nodes: tuple[ast.stmt, ...]
    """Several for a function with overloads."""


@cache
def files() -> dict[str, Path]:
    return {
        ".".join(path.relative_to(folder).with_suffix("").parts).removesuffix(".__init__"): path
        for folder in FOLDERS
        for path in folder.glob("tracejury/**/*.py")
    }


@cache
def tree(module: str) -> ast.Module:
    return ast.parse(files()[module].read_bytes())


def exports() -> dict[str, list[str]]:
    """By public module: its `__all__`, or all that it defines if it is itself exported."""
    found = {}
    for module in sorted(name for name in files() if "._" not in name):
        package, _, name = module.rpartition(".")
        if listed := find(module, "__all__"):
            names = ast.literal_eval(listed.nodes[0].value)
            found[module] = sorted(each for each in names if f"{module}.{each}" not in files())
        elif (listed := find(package, "__all__")) and name in ast.literal_eval(
            listed.nodes[0].value
        ):
            found[module] = sorted(each for each in _names(module) if not each.startswith("_"))
    return found


def find(module: str, name: str) -> Definition | None:
    """None for what is not ours."""
    nodes = _names(module).get(name) if module in files() else None
    if not nodes:
        return None
    if isinstance(first := nodes[0], ast.ImportFrom):
        [original] = (each.name for each in first.names if (each.asname or each.name) == name)
        return find(first.module or "", original)
    return Definition(module, name, tuple(nodes))


@cache
def _names(module: str) -> dict[str, list[ast.stmt]]:
    names: dict[str, list[ast.stmt]] = {}
    for node in _statements(tree(module).body):
        for name in bound_by(node):
            names.setdefault(name, []).append(node)
    return names


def _statements(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    for node in body:
        yield from _statements(node.body) if isinstance(node, ast.If) else [node]


def bound_by(node: ast.stmt) -> list[str]:
    match node:
        case ast.ImportFrom(names=names):
            return [each.asname or each.name for each in names]
        case ast.ClassDef() | ast.FunctionDef() | ast.AsyncFunctionDef():
            return [node.name]
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return [name]
    return []
