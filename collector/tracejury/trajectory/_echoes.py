"""A coding agent may tell of one call thrice: in an event, in a decision and in a span."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import replace
from operator import attrgetter
from typing import Any

from tracejury.semconv import _standard as standard
from tracejury.semconv._values import json_object, label, text
from tracejury.trajectory._span import STATUS_ERROR, Span

EVENTS, DECISIONS, SPANS = SOURCES = (
    "tracejury.coding.events",
    "tracejury.coding.decisions",
    "tracejury.coding.spans",
)
"""The scopes of the spans that are made from each, the fullest first."""
REFUSED = "permission_refused"
"""The error type of a call that was not let run."""

_MOST_RIVALS = 16
# What is left, at the least, of a long value in an event.
_CUT_AT = 128
_TELLING = (standard.TOOL_CALL_ID, standard.INPUT_TOKENS, standard.INPUT_MESSAGES)
_end = attrgetter("end_ns")


def without_echoes(spans: list[Span]) -> list[Span]:
    """Each call once, with what the other accounts of it add."""
    sessions: defaultdict[str, list[Span]] = defaultdict(list)
    kept = []
    for span in spans:
        if span.origin.scope_name in SOURCES:
            sessions[span.trace_id].append(replace(span, attributes=dict(span.attributes)))
        else:
            kept.append(span)
    for session in sessions.values():
        kept += _merged(sorted(session, key=attrgetter("end_ns", "span_id")))
    return kept


def is_refused(span: Span) -> bool:
    return span.attributes.get(standard.ERROR_TYPE) == REFUSED


def _merged(session: list[Span]) -> list[Span]:
    calls = {span.span_id: span for span in session if span.parent_id is None}
    for outcome in session:
        if call := calls.get(outcome.parent_id or ""):
            _take_outcome(call, outcome)
    known: list[Span] = []
    for source in SOURCES:
        echoes = [span for span in calls.values() if span.origin.scope_name == source]
        unmatched = known
        for key in (_by_id, _by_name) if known else ():
            unmatched, echoes = _pair(unmatched, echoes, key)
        known = known + echoes
    return known


def _pair(
    known: list[Span], echoes: list[Span], key: Callable[[Span], Hashable]
) -> tuple[list[Span], list[Span]]:
    """Merge each echo into the nearest call that it fits. Gives what is left of both."""
    alike: defaultdict[Hashable, list[Span]] = defaultdict(list)
    for span in sorted(known, key=_end):
        alike[key(span)].append(span)
    left = []
    for echo in echoes:
        rivals = alike[key(echo)] if key(echo) else []
        middle = bisect_left(rivals, echo.end_ns, key=_end)
        near = range(max(middle - _MOST_RIVALS, 0), min(middle + _MOST_RIVALS, len(rivals)))
        for at in sorted(near, key=lambda at: abs(rivals[at].end_ns - echo.end_ns)):
            if key is _by_id or _may_be_one(rivals[at], echo):
                _absorb(rivals.pop(at), echo)
                break
        else:
            left.append(echo)
    return [span for spans in alike.values() for span in spans], left


def _by_id(span: Span) -> Hashable:
    return label(span.attributes, standard.TOOL_CALL_ID)


def _by_name(span: Span) -> Hashable:
    """An event names an MCP tool with its server, and a span may not."""
    tool = label(span.attributes, standard.TOOL_NAME) or ""
    return label(span.attributes, standard.OPERATION_NAME), tool.rpartition("__")[2]


def _may_be_one(call: Span, echo: Span) -> bool:
    mine, theirs = _arguments(call), _arguments(echo)
    facts = [(call.attributes.get(key), echo.attributes.get(key)) for key in _TELLING]
    facts += [(mine[key], theirs[key]) for key in mine.keys() & theirs.keys()]
    agree = all(one is None or other is None or one == other for one, other in facts)
    return agree and is_refused(call) == is_refused(echo)


def _absorb(call: Span, echo: Span) -> None:
    if theirs := _arguments(echo):
        mine = _arguments(call)
        fuller = {k: v for k, v in theirs.items() if k not in mine or _is_cut_from(mine[k], v)}
        call.attributes[standard.TOOL_ARGUMENTS] = text(mine | fuller)
    call.attributes = echo.attributes | call.attributes
    if is_refused(echo):
        _take_outcome(call, echo)


def _is_cut_from(value: Any, whole: Any) -> bool:
    short, long = str(value), str(whole)
    return _CUT_AT <= len(short) < len(long) and long.startswith(short[:_CUT_AT])


def _take_outcome(call: Span, told: Span) -> None:
    if is_refused(told):
        call.attributes[standard.ERROR_TYPE] = REFUSED
    if is_refused(told) or not is_refused(call):
        call.status_code, call.status_message = STATUS_ERROR, told.status_message


def _arguments(span: Span) -> dict[str, Any]:
    return json_object(span.attributes.get(standard.TOOL_ARGUMENTS)) or {}
