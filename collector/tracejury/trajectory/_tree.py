"""Spans arranged by parent. Nothing here recurses, since a chain of spans can be any length."""

from bisect import insort
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from tracejury.semconv._content import Content
from tracejury.semconv._dialects.base import Dialect
from tracejury.semconv._lookup import dialect_of
from tracejury.semconv._operation import Kind, Operation
from tracejury.trajectory._span import Span

_KNOWS_IF_PARENT_IS_REMOTE = 0x100
_PARENT_IS_REMOTE = 0x200


@dataclass(slots=True, eq=False)
class Node:
    span: Span
    dialect: Dialect | None
    operation: Operation | None
    parent: "Node | None" = None
    children: list["Node"] = field(default_factory=list)
    awaits_link: bool = False
    """It links to a span that is not here, and that may turn out to be part of its run."""
    in_cycle: bool = False
    """Its parent was its own descendant, so the link was cut here."""

    @property
    def kind(self) -> Kind | None:
        return self.operation.kind if self.operation else None

    @property
    def is_agent(self) -> bool:
        return self.kind in (Kind.AGENT, Kind.WORKFLOW)

    @property
    def missing_parent(self) -> str | None:
        return self.span.parent_id if self.parent is None and not self.in_cycle else None

    @property
    def parent_is_remote(self) -> bool | None:
        """Whether the parent ran in another process; None where the exporter does not say."""
        flags = self.span.flags
        return bool(flags & _PARENT_IS_REMOTE) if flags & _KNOWS_IF_PARENT_IS_REMOTE else None

    def ancestors(self) -> Iterator["Node"]:
        node = self.parent
        while node:
            yield node
            node = node.parent

    def survives_drops(self) -> bool:
        return bool(self.dialect and self.dialect.survives_drops(self.span.attributes))

    def content(self) -> Content:
        if self.dialect is None or self.operation is None:
            return Content()
        return self.dialect.content(self.operation, self.span.attributes, self.span.events)


def move(node: Node, parent: Node) -> None:
    if node.parent:
        node.parent.children.remove(node)
    node.parent = parent
    insort(parent.children, node, key=in_time_order)


def in_time_order(node: Node) -> tuple[int, int, str, str]:
    span = node.span
    return span.start_ns, span.end_ns, span.trace_id, span.span_id


def build_forest(spans: Iterable[Span]) -> list[Node]:
    """The nodes that have no parent here. The result does not depend on the spans' order."""
    nodes = {(span.trace_id, span.span_id): _node(span) for span in spans}
    ordered = sorted(nodes.values(), key=in_time_order)
    for node in ordered:
        node.parent = nodes.get((node.span.trace_id, node.span.parent_id or ""))
    _cut_cycles(ordered)
    for node in ordered:
        if node.parent:
            node.parent.children.append(node)
    for node in ordered:
        if node.operation and node.dialect:
            beneath = [child.span.attributes for child in node.children]
            if node.dialect.is_scaffolding(node.span.attributes, beneath):
                node.operation = None
    return [node for node in ordered if node.parent is None]


def walk(roots: Iterable[Node]) -> Iterator[Node]:
    """Each node before its children, and siblings in time order."""
    stack = list(roots)[::-1]
    while stack:
        node = stack.pop()
        yield node
        stack.extend(reversed(node.children))


def outermost_operations(roots: Iterable[Node]) -> Iterator[Node]:
    """The first node on each branch that is more than scaffolding."""
    stack = list(roots)[::-1]
    while stack:
        node = stack.pop()
        if node.operation:
            yield node
        else:
            stack.extend(reversed(node.children))


def _node(span: Span) -> Node:
    dialect = dialect_of(span.attributes)
    return Node(span, dialect, dialect.operation(span.attributes, span.name) if dialect else None)


def _cut_cycles(nodes: list[Node]) -> None:
    checked: set[Node] = set()
    for start in nodes:
        path: set[Node] = set()
        node: Node | None = start
        while node and node not in checked:
            checked.add(node)
            path.add(node)
            node = node.parent
        if node in path:
            node.parent, node.in_cycle = None, True
