"""What one trial sent or printed, as one run with an identity and a case of our choosing."""

import hashlib
import secrets
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from tracejury.semconv import _standard as standard
from tracejury.semconv import attributes as ours
from tracejury.trajectory import Case, Span
from tracejury.trajectory._fragments import join_fragments
from tracejury.trajectory._grouping import Run
from tracejury.trajectory._runs import runs_by_structure
from tracejury.trajectory._span import Telemetry
from tracejury.trajectory._tree import walk

_Key = tuple[str | None, str | None]


def runs_in(telemetry: Sequence[Telemetry]) -> list[Run]:
    return join_fragments(runs_by_structure(telemetry))


def as_one_run(telemetry: Sequence[Telemetry], run_id: str, case: Case) -> list[Telemetry]:
    """The telemetry must hold a run. Its traces get new ids, as a solver's own may repeat."""
    runs = runs_in(telemetry)
    if len(runs) > 1:
        telemetry, head = _joined(telemetry, runs)
    else:
        head = (runs[0].agent or runs[0].roots[0]).span
    stamp = {ours.RUN_ID: run_id, ours.RUN_CASE: case.model_dump_json(exclude_unset=True)}
    salt = secrets.token_hex(16)

    def own(item: Telemetry) -> Telemetry:
        trace_id = item.trace_id and _digest(salt, item.trace_id)
        if not isinstance(item, Span):
            return replace(item, trace_id=trace_id)
        attributes = {name: value for name, value in item.attributes.items() if name not in stamp}
        return replace(
            item,
            trace_id=str(trace_id),
            attributes=attributes | stamp if _key(item) == _key(head) else attributes,
            links=[replace(link, trace_id=_digest(salt, link.trace_id)) for link in item.links],
        )

    return list(map(own, telemetry))


def _joined(telemetry: Sequence[Telemetry], runs: list[Run]) -> tuple[list[Telemetry], Span]:
    """All in one trace, under a workflow's span: what an `sdk.run` block round them would give."""
    head = _workflow_round(runs)
    tops = [root for run in runs for root in run.roots]
    # A link, too, may have given a span its parent.
    parents = {_key(n.span): _key(n.parent.span) for n in walk(tops) if n.parent}
    parents |= {_key(top.span): _key(head) for top in tops}

    def moved(item: Telemetry) -> Telemetry:
        ids: dict[str, Any] = {"trace_id": head.trace_id, "span_id": _span_id(_key(item))}
        if isinstance(item, Span):
            ids["parent_id"] = _span_id(parents.get(_key(item), (item.trace_id, item.parent_id)))
        return replace(item, **ids)

    joined = [moved(item) for item in (head, *telemetry)]
    assert isinstance(joined[0], Span)
    return joined, joined[0]


def _workflow_round(runs: list[Run]) -> Span:
    tops = [root.span for run in runs for root in run.roots]
    attributes: dict[str, Any] = {standard.OPERATION_NAME: standard.OPERATION_INVOKE_WORKFLOW}
    if any(top.attributes.get(ours.RUN_MADE_UP_TIMES) is True for top in tops):
        attributes[ours.RUN_MADE_UP_TIMES] = True
    gaps = [gap for run in runs for gap in run.gaps]
    gaps += ["an outermost span never arrived" for r in runs if r.lost_parents and not r.agent]
    if gaps:
        attributes[ours.RUN_GAP] = gaps[0]
    return Span(
        secrets.token_hex(16),
        secrets.token_hex(8),
        name="trial",
        start_ns=min(top.start_ns for top in tops),
        end_ns=max(top.end_ns for top in tops),
        attributes=attributes,
        origin=tops[0].origin,
    )


def _key(item: Telemetry) -> _Key:
    return item.trace_id, item.span_id


def _span_id(key: _Key) -> str | None:
    return key[1] and _digest(*key)[:16]


def _digest(*parts: str | None) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]
