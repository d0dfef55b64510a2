"""What an earlier listing promised, and a later one no longer keeps."""

import ast
import re
from collections.abc import Iterator
from itertools import takewhile

from scripts.api.source import bound_by
from scripts.api.stubs import KEYWORDS_FOLLOW, alternatives, by_position

_BLOCK = re.compile(r"(?ms)^#+ ([^\n]+)\n(?:(?!#|```)[^\n]*\n)*```(\w+)\n(.*?)^```")
_PARAMETER = re.compile(r"([<\[])(-[^ >\]]+)? ?([^=>\]]*?)(?:=([^>\]]*?))?(\.\.\.)?[>\]]")
_Function = ast.FunctionDef | ast.AsyncFunctionDef


def breaks(before: str, after: str) -> list[str]:
    now = {heading: text for heading, _, text in _BLOCK.findall(after)}
    found = []
    for heading, language, old in _BLOCK.findall(before):
        new = now.get(heading, "")
        if language == "pyi":
            is_input = not heading.startswith("tracejury")
            problems = _in_body(ast.parse(old).body, ast.parse(new).body, is_input=is_input)
        else:
            problems = _in_entries(_entries(old), _entries(new), heading == "Commands")
        found += [f"{heading}: {problem}" for problem in problems]
    return found


def _entries(text: str) -> dict[str, list[str]]:
    return {
        name: lines
        for name, *lines in map(str.splitlines, re.split(r"\n(?=\S)", text) if text else [])
    }


def _in_entries(
    old: dict[str, list[str]], new: dict[str, list[str]], are_commands: bool
) -> Iterator[str]:
    for name, lines in old.items():
        if name not in new:
            yield f"{name} is gone"
        elif are_commands:
            yield from (f"{name} {each}" for each in _in_command(lines, new[name]))
        else:
            yield from (f"{name} has no {it.strip()}" for it in lines if it not in new[name])


def _in_command(before: list[str], after: list[str]) -> Iterator[str]:
    old, new = _by_spelling(before), _by_spelling(after)
    for name, (_, kind, default, repeats) in old.items():
        if name not in new:
            yield f"{name} is gone"
            continue
        _, new_kind, new_default, still_repeats = new[name]
        takes_any = kind and new_kind == "TEXT"
        if not (takes_any or set(kind.split("|")) <= set(new_kind.split("|"))):
            yield f"{name} no longer takes {kind or 'no value'}"
        if default != new_default and not old[name][0]:
            yield f"{name} has another default"
        if repeats and not still_repeats:
            yield f"{name} no longer repeats"
    for name, (required, *_) in new.items():
        if required and not (name in old and old[name][0]):
            yield f"{name} is now required"


def _by_spelling(lines: list[str]) -> dict[str, tuple[bool, str, str, str]]:
    found = {}
    listed = _PARAMETER.findall(" ".join(lines))
    for place, (opening, flags, kind, default, repeats) in enumerate(listed, 1):
        for name in flags.split("/") if flags else [f"argument {place}"]:
            found[name] = (opening == "<", kind, default, repeats)
    return found


def _named(body: list[ast.stmt]) -> dict[str, list[ast.stmt]]:
    named: dict[str, list[ast.stmt]] = {}
    for node in body:
        for name in bound_by(node):
            named.setdefault(name, []).append(node)
    return named


def _in_body(old: list[ast.stmt], new: list[ast.stmt], *, is_input: bool = False) -> Iterator[str]:
    now = _named(new)
    for name, nodes in _named(old).items():
        if name not in now:
            yield f"{name} is gone"
            continue
        for node in nodes:
            # An overload is kept if any of the new ones keeps it.
            problems = min((list(_in_node(node, each, is_input)) for each in now[name]), key=len)
            yield from (f"{name}{problem}" for problem in problems)


def _in_node(old: ast.stmt, new: ast.stmt, is_input: bool) -> Iterator[str]:
    if type(old) is not type(new):
        yield " is another kind of thing"
    elif isinstance(old, ast.ClassDef):
        yield from _in_class(old, new)
    elif isinstance(old, _Function):
        yield from _in_function(old, new)
    else:
        if old.value and _text(old.value) != _text(new.value):
            yield " has another value"
        if isinstance(old, ast.AnnAssign):
            gained = _types(new.annotation) - _types(old.annotation)
            # Whoever reads a field is not ready for a None, say. A list of choices may grow.
            surprises = not is_input and any(not it.startswith("Literal") for it in gained)
            if surprises or not _covers(new.annotation, old.annotation):
                yield " has another type"


def _in_class(old: ast.ClassDef, new: ast.ClassDef) -> Iterator[str]:
    bases = set(map(_text, old.bases))
    if bases - set(map(_text, new.bases)):
        yield " has lost a base"
    yield from (f".{it}" for it in _in_body(old.body, new.body, is_input="TypedDict" in bases))
    made_by, now_made_by = (list(map(_text, it.decorator_list)) for it in (old, new))
    fields, now = ([it for it in each.body if isinstance(it, ast.AnnAssign)] for each in (old, new))
    names, new_names = ([it.target.id for it in each] for each in (fields, now))
    placed = list(takewhile(KEYWORDS_FOLLOW.__ne__, names))
    if made_by == ["dataclass"] and (now_made_by != made_by or new_names[: len(placed)] != placed):
        yield " takes its fields in other positions"
    if made_by or "BaseModel" in bases:
        added = (it for it in now if it.target.id not in (*names, KEYWORDS_FOLLOW))
        yield from (f".{it.target.id} is now required" for it in added if not it.value)
    for name in sorted(_abstract(new) - _abstract(old)):
        yield f".{name} must now be implemented"


def _abstract(node: ast.ClassDef) -> set[str]:
    methods = (each for each in node.body if isinstance(each, _Function))
    return {it.name for it in methods if "abstractmethod" in map(_text, it.decorator_list)}


def _in_function(old: _Function, new: _Function) -> Iterator[str]:
    before, after = (
        set(map(_text, it.decorator_list)) - {"overload", "abstractmethod"} for it in (old, new)
    )
    if before != after:
        yield " is called in another way"
    if not _covers(old.returns, new.returns) and _text(old.returns) != "None":
        yield " returns another type"
    taken = _parameters(new.args)
    for name, (position, kind, default) in (took := _parameters(old.args)).items():
        if name not in taken:
            yield f" no longer takes {name}"
            continue
        new_position, new_kind, new_default = taken[name]
        if position not in (None, new_position):
            yield f" takes {name} in another position"
        if not _covers(new_kind, kind):
            yield f" takes another type as {name}"
        if default and _text(default) != _text(new_default):
            yield f" has another default for {name}"
    for name, (_, _, default) in taken.items():
        if name not in took and not default and not name.startswith("*"):
            yield f" now requires {name}"


def _parameters(given: ast.arguments) -> dict[str, tuple[int | None, ast.expr, ast.expr | None]]:
    """By what a caller can know them by."""
    found = {}
    for position, (each, default) in enumerate(by_position(given)):
        name = f"argument {position + 1}" if each in given.posonlyargs else each.arg
        found[name] = (position, each.annotation, default)
    for each, default in zip(given.kwonlyargs, given.kw_defaults, strict=True):
        found[each.arg] = (None, each.annotation, default)
    if given.vararg:
        found["*arguments"] = (len(by_position(given)), given.vararg.annotation, None)
    if given.kwarg:
        found["**keywords"] = (None, given.kwarg.annotation, None)
    return found


def _covers(wide: ast.expr | None, narrow: ast.expr | None) -> bool:
    return bool(_types(wide) & {"Any", "object"}) or _types(narrow) <= _types(wide)


def _types(annotation: ast.expr | None) -> set[str]:
    found = set()
    for each in alternatives(annotation) if annotation else ():
        match each:
            case ast.Subscript(value=ast.Name(id="Literal"), slice=ast.Tuple(elts=choices)):
                found.update(f"Literal[{_text(choice)}]" for choice in choices)
            case _:
                found.add(_text(each))
    return found


def _text(node: ast.expr | None) -> str:
    return ast.unparse(node) if node else ""
