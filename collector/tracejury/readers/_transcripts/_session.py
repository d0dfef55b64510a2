"""A session's trace, and the ids in it."""

import hashlib
from dataclasses import replace
from typing import Any

from tracejury.readers._made_up import present
from tracejury.redaction._masking import SECRETS_AND_PERSONAL
from tracejury.semconv import _standard as standard
from tracejury.semconv import attributes as ours
from tracejury.trajectory import Span
from tracejury.trajectory._span import Origin

_ORIGIN = Origin(scope_name="tracejury.readers")


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="replace")).hexdigest()[:32]


class Session:
    """Ids come from the rows' content, so a row that is read twice gives its spans once."""

    def __init__(self, agent: str, seed: str, workspace: str | None = None) -> None:
        """`seed` tells it from other sessions if its rows name no id."""
        self.agent, self.workspace = agent, workspace
        self.usual_workspace: str | None = None
        """For a transcript that names none."""
        self.id: str | None = None
        self.root: Span | None = None
        self._seed = seed
        self._gap: str | None = None
        self._known: set[int] = set()

    def is_new(self, key: str) -> bool:
        before = len(self._known)
        self._known.add(int(key[:16], 16))
        return len(self._known) > before

    def lacks(self, gap: str) -> None:
        self._gap = self._gap or gap
        if self.root:
            self.root.attributes[ours.RUN_GAP] = self._gap

    def open(self, first_row: str, at_ns: int | None) -> Span:
        if self.root is None:
            trace_id = digest(self.agent, self.id or (self._seed, first_row))
            attributes = {
                standard.AGENT_NAME: self.agent,
                ours.RUN_ID: self.id,
                ours.RUN_GAP: self._gap,
                ours.RUN_MADE_UP_TIMES: at_ns is None or None,
                ours.CODING_AGENT: self.agent,
                ours.CODING_WORKSPACE: self.workspace or self.usual_workspace,
            }
            self.root = Span(trace_id, trace_id[:16], origin=_ORIGIN)
            self.root.start_ns = self.root.end_ns = at_ns or 0
            describe(self.root, standard.OPERATION_INVOKE_AGENT, self.agent, attributes)
        return self.root


def describe(span: Span, operation: str, name: str | None, attributes: dict[str, Any]) -> None:
    span.name = f"{operation} {name or ''}".strip()
    span.attributes = {standard.OPERATION_NAME: operation} | present(attributes)


def masked(span: Span) -> Span:
    attributes, error = (
        SECRETS_AND_PERSONAL.attributes(span.attributes),
        SECRETS_AND_PERSONAL.text(span.status_message),
    )
    return replace(
        span, name=SECRETS_AND_PERSONAL.text(span.name), attributes=attributes, status_message=error
    )
