"""The Python API as stubs, with aliases and constants written out."""

import ast
import re
from collections.abc import Iterator
from copy import deepcopy

from scripts.api.source import Definition, bound_by, exports, find

# Our other packages, or a framework, call these, so they have no underscore. No user needs them.
_INTERNAL = re.compile(
    r"""Scorer | Budget\.(settings|soft) | Case\.trap | Collector\.idle_timeout
    | Content\.(hidden|total_usage) | Decision\.(heading|stops_at)
    | Dialect\.(is_scaffolding|survives_drops|traces_tools) | Evidence\.is_in
    | Governance\.[a-z]\w+ | GovernanceProcessor\.on_\w+ | Ledger\.record
    | Operation\.(detached|secondhand) | Pool\.(admit|counts_dollars) | ProofReport\.in_mode
    | (Recording|Run|SigningKey|\w*Step|Traced)\.__init__ | Report\.weighted_mean
    | Selection\.matches | Step\.number | Trajectory\.history_(has_outcomes|is_cut)
    | Trap\.(checks|code_checks|composite|is_control|paired|placeholders|script)
    | Verification\.as_dict | \w+\.model_config""",
    re.VERBOSE,
)
# Private protocols, each with the one class that a user can give for it.
_STANDS_FOR = {"Recorder": "Ledger", "SharedLimit": "Pool"}
KEYWORDS_FOLLOW = "_"
"""The name under which a dataclass says `KW_ONLY`."""
# Not exported, yet used by more than their fields.
_HANDLES = re.compile(r"Traced|Verification|[A-Z]\w+Step")
_PROTOCOLS = {"__init__", "__call__", "__iter__", "__enter__", "__aenter__"}
_DECORATORS = {
    **{name: name for name in ("classmethod", "staticmethod", "property", "overload")},
    **{name: name for name in ("abstractmethod", "contextmanager", "asynccontextmanager")},
    "cached_property": "property",
}
_FUNCTIONS = ast.FunctionDef | ast.AsyncFunctionDef
_WIDTH = 100


def python_api() -> dict[str, str]:
    """By module. A class that is not exported, but is given or returned, stands in its package."""
    writer, seen = Writer(), set()
    parts: dict[str, list[str]] = {}
    for module, names in exports().items():
        found = {name: _defined(module, name) for name in names if not _INTERNAL.fullmatch(name)}
        parts[module] = [writer.stub(name, each) for name, each in found.items()]
        seen.update(found.values())
    met: dict[str, list[str]] = {}
    while waiting := [each for each in writer.met if each not in seen]:
        seen.update(waiting)
        for each in waiting:
            if stub := writer.reached(each):
                met.setdefault(each.module.partition("._")[0], []).append(stub)
    for package, stubs in met.items():
        parts.setdefault(package, []).extend(["# Given or returned; not to be imported."])
        parts[package] += sorted(stubs)
    return {module: _spaced(parts[module]) for module in sorted(parts)}


def _spaced(parts: list[str]) -> str:
    text = "\n".join(f"\n{it}\n" if "\n" in it or it[0] == "#" else it for it in parts)
    return text.replace("\n\n\n", "\n\n").strip()


def keys_of(module: str, name: str) -> str:
    """A model's fields, one a line."""
    return "\n".join(Writer().members(_defined(module, name), fields_only=True).values())


def _defined(module: str, name: str) -> Definition:
    if not (found := find(module, name)):
        raise LookupError(f"{module} does not define {name}")
    return found


class Writer:
    def __init__(self) -> None:
        self.met: dict[Definition, None] = {}

    def stub(self, name: str, found: Definition) -> str:
        if isinstance(found.nodes[0], ast.ClassDef):
            return self._class(name, found, self.members(found))
        return self._member(found.module, name, found.nodes)

    def reached(self, found: Definition) -> str:
        """Only what it holds: how it is made is not promised."""
        is_handle, bases = _HANDLES.fullmatch(found.name), self._bases(found)
        if not (is_handle or bases or found.nodes[0].decorator_list):
            return ""
        members = self.members(found, fields_only=not is_handle)
        for name, line in members.items():
            if line.startswith(f"{name}: "):
                members[name] = line.partition(" = ")[0]
        kind = "(TypedDict)" if "TypedDict" in bases else ""
        return f"class {found.name}{kind}:\n{_indented(members)}" if members else ""

    def members(self, found: Definition, *, fields_only: bool = False) -> dict[str, str]:
        members: dict[str, str] = {}
        for parent in self._parents(found):
            members |= self.members(parent, fields_only=fields_only)
        named: dict[str, list[ast.stmt]] = {}
        for node in found.nodes[0].body:
            for name in bound_by(node):
                named.setdefault(name, []).append(node)
        for name, nodes in named.items():
            hidden = name.startswith("_") and name not in (*_PROTOCOLS, KEYWORDS_FOLLOW)
            is_function = isinstance(nodes[0], _FUNCTIONS)
            if hidden or _INTERNAL.fullmatch(f"{found.name}.{name}"):
                continue
            if not (fields_only and is_function):
                members[name] = self._member(found.module, name, tuple(nodes))
            elif "computed_field" in _decorators(nodes[0]):
                members[name] = f"{name}: {self._written(found.module, nodes[0].returns)}"
        if not fields_only:
            members = {**dict(self._attributes(found, named)), **members}
        return members

    def _attributes(
        self, found: Definition, named: dict[str, list[ast.stmt]]
    ) -> Iterator[tuple[str, str]]:
        """Those that `__init__` sets."""
        for node in (each for init in named.get("__init__", ()) for each in ast.walk(init)):
            match node:
                case ast.Attribute(value=ast.Name(id="self"), ctx=ast.Store(), attr=name):
                    if not name.startswith("_") and not _INTERNAL.fullmatch(f"{found.name}.{name}"):
                        yield name, f"{name} = ..."

    def _class(self, name: str, found: Definition, members: dict[str, str]) -> str:
        decorators = "".join(
            "@dataclass(kw_only=True)\n" if "kw_only=True" in text else "@dataclass\n"
            for text in map(ast.unparse, found.nodes[0].decorator_list)
            if text.startswith("dataclass")
        )
        bases = f"({', '.join(names)})" if (names := self._bases(found)) else ""
        body = f"\n{_indented(members)}" if members else " ..."
        if name == "Connection":  # Only we implement it.
            body = body.replace("    @abstractmethod\n", "")
        return f"{decorators}class {name}{bases}:{body}"

    def _parents(self, found: Definition) -> list[Definition]:
        parents = (find(found.module, ast.unparse(base)) for base in found.nodes[0].bases)
        return [each for each in parents if each]

    def _bases(self, found: Definition) -> list[str]:
        """Our own bases are private, so theirs stand for them."""
        bases = []
        for base in map(ast.unparse, found.nodes[0].bases):
            parent = find(found.module, base)
            bases += self._bases(parent) if parent else [base]
        return list(dict.fromkeys(bases))

    def _member(self, module: str, name: str, nodes: tuple[ast.stmt, ...]) -> str:
        match nodes[0]:
            case ast.AnnAssign(annotation=annotation, value=value):
                default = self._default(module, value)
                told = f"{name}: {self._written(module, annotation)}"
                return f"{told} = {default}" if default else told
            case ast.Assign(value=value):
                return f"{name} = {self._written(module, value)}"
        overloads = [each for each in nodes if "overload" in _decorators(each)]
        return "\n".join(self._function(module, name, each) for each in overloads or nodes[:1])

    def _default(self, module: str, value: ast.expr | None) -> str | None:
        match value:
            case None:
                return None
            case ast.Call(func=ast.Name(id="Field" | "field"), args=args, keywords=keywords):
                given = {each.arg: each.value for each in keywords}
                if "default_factory" in given:
                    return "..."
                return self._default(module, args[0] if args else given.get("default"))
        return self._written(module, value)

    def _function(self, module: str, name: str, node: ast.FunctionDef) -> str:
        opening = f"{'async ' if isinstance(node, ast.AsyncFunctionDef) else ''}def {name}("
        listed = list(self._parameters(module, node.args))
        closing = f") -> {self._written(module, node.returns)}: ..."
        line = opening + ", ".join(listed) + closing
        if len(line) > _WIDTH - 4:
            line = "\n".join([opening, *(f"    {each}," for each in listed), closing])
        kept = (_DECORATORS[each] for each in _decorators(node) if each in _DECORATORS)
        return "".join(f"@{each}\n" for each in kept) + line

    def _parameters(self, module: str, arguments: ast.arguments) -> Iterator[str]:
        def told(each: ast.arg, default: ast.expr | None = None) -> str:
            kind = f": {self._written(module, each.annotation)}" if each.annotation else ""
            return each.arg + kind + (f" = {self._written(module, default)}" if default else "")

        for each, default in by_position(arguments):
            yield told(each, default)
            if arguments.posonlyargs[-1:] == [each]:
                yield "/"
        if arguments.vararg or arguments.kwonlyargs:
            yield f"*{told(arguments.vararg)}" if arguments.vararg else "*"
        yield from map(told, arguments.kwonlyargs, arguments.kw_defaults)
        if arguments.kwarg:
            yield f"**{told(arguments.kwarg)}"

    def _written(self, module: str, node: ast.expr | None) -> str:
        if node is None:
            return "Any"
        expanded = _Expander(module, self.met).visit(deepcopy(node))
        return ast.unparse(expanded).replace("os.PathLike", "PathLike")


class _Expander(ast.NodeTransformer):
    """So that a private alias may be renamed, and a change behind one shows."""

    def __init__(self, module: str, met: dict[Definition, None], within: tuple[str, ...] = ()):
        self._module, self._met, self._within = module, met, within

    def visit_Name(self, node: ast.Name) -> ast.expr:
        found = find(self._module, node.id)
        if not found or node.id in self._within:
            return node
        if found.name in _STANDS_FOR:
            return ast.Name(_STANDS_FOR[found.name])
        if isinstance(found.nodes[0], ast.ClassDef):
            self._met[found] = None
        value = getattr(found.nodes[0], "value", None)
        if value is None or isinstance(value, ast.Call):
            return ast.Name(found.name)
        return _Expander(found.module, self._met, (*self._within, node.id)).visit(deepcopy(value))

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        match node:
            case ast.Subscript(value=ast.Name(id="Literal")):
                return node
            case ast.Subscript(value=ast.Name(id="Annotated"), slice=ast.Tuple(elts=[kind, *_])):
                return self.visit(kind)
        return self.generic_visit(node)

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        if not isinstance(node.op, ast.BitOr):
            return node
        return ast.Name(" | ".join(dict.fromkeys(map(ast.unparse, alternatives(node)))))

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        """A type in quotes, where it names a class of ours."""
        if isinstance(node.value, str) and node.value[:1].isupper():
            try:
                quoted = ast.parse(node.value, mode="eval").body
            except SyntaxError:
                return node
            names = (each.id for each in ast.walk(quoted) if isinstance(each, ast.Name))
            if any(find(self._module, name) for name in names):
                return self.visit(quoted)
        return node


def by_position(arguments: ast.arguments) -> list[tuple[ast.arg, ast.expr | None]]:
    positional = [*arguments.posonlyargs, *arguments.args]
    required = [None] * (len(positional) - len(arguments.defaults))
    return list(zip(positional, [*required, *arguments.defaults], strict=True))


def alternatives(node: ast.expr) -> list[ast.expr]:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
        return [*alternatives(node.left), *alternatives(node.right)]
    return [node]


def _decorators(node: ast.stmt) -> list[str]:
    return [ast.unparse(each).partition("(")[0] for each in node.decorator_list]


def _indented(members: dict[str, str]) -> str:
    return "\n".join(f"    {line}" for each in members.values() for line in each.splitlines())
