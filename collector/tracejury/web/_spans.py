"""The raw spans and log records of a run, or of a trace."""

import json
from typing import Any

from starlette.exceptions import HTTPException
from starlette.responses import Response

from tracejury.semconv._values import structure
from tracejury.semconv._values import text as as_text
from tracejury.web._run import as_trace_id
from tracejury.web._visit import AMONG_IDS, Row, Visit
from tracejury.writers._html._passages import Piece, highlighted

_A_PAGE, _DEEPEST, _MOST_FIELDS = 50, 5, 300
_ROOM, _ROOM_IF_CHOSEN = 2_000, 2 * 10**6
_OF_TRACES = "trace_id IN (SELECT unnest($traces::JSON::VARCHAR[]))"


def spans(visit: Visit) -> Response:
    run_id, trace_id = visit.asked("run"), as_trace_id(visit.asked("trace"))
    runs = visit.rows(
        """SELECT run_id, trace_ids FROM runs
           WHERE run_id = $run OR list_contains(trace_ids, $trace) LIMIT 3""",
        run=run_id,
        trace=trace_id,
    )
    ids = runs[0]["trace_ids"] if run_id and runs else [trace_id]
    # An equality is tested before the other columns are decompressed, and a list is not.
    among, traces = _OF_TRACES if ids[1:] else "trace_id = $trace", json.dumps(ids)
    known = {"traces": traces, "trace": ids[0] if ids else ""}
    outline = visit.rows(
        f"""SELECT trace_id, span_id, parent_id, start_ns, end_ns FROM spans WHERE {among}
            ORDER BY start_ns, end_ns DESC, span_id""",
        **known,
    )
    reasons = visit.rows(f"SELECT DISTINCT state, reason FROM unscored WHERE {among}", **known)
    if not (outline or reasons or runs):
        raise HTTPException(404, f"no run or trace has the id {run_id or trace_id!r:.200}")
    wanted = visit.asked("span").lower()
    place = next((n for n, row in enumerate(outline) if row["span_id"] == wanted), None)
    page = max(visit.count("page") or 1, 1) if place is None else place // _A_PAGE + 1
    shown = outline[(page - 1) * _A_PAGE : page * _A_PAGE]
    if shown:
        _add_details(visit, shown, among, known, wanted)
    parents = {(row["trace_id"], row["span_id"]): row["parent_id"] for row in outline}
    began = outline[0]["start_ns"] if outline else 0
    length = max([1, *(row["end_ns"] - began for row in outline)])
    for row in shown:
        row["depth"] = _depth(row, parents)
        row["when"] = [(row[edge] - began) / length for edge in ("start_ns", "end_ns")]
    logs = visit.rows(
        f"""SELECT span_id, event_name, logged_at, severity_text, body, attributes FROM logs
            WHERE {among} ORDER BY logged_at, position
            LIMIT {_A_PAGE + 1} OFFSET {(page - 1) * _A_PAGE}""",
        **known,
    )
    for row in logs:
        row["fields"] = _fields(row, ("body", "attributes"), _ROOM)
    return visit.page(
        "spans.html",
        given={"run": run_id} if run_id else {"trace": trace_id},
        runs=runs,
        reasons=reasons,
        rows=[row for row in shown if "name" in row],
        total=len(outline),
        logs=logs[:_A_PAGE],
        page=page,
        has_more=len(outline) > page * _A_PAGE or len(logs) > _A_PAGE,
        wanted=wanted,
    )


def _add_details(visit: Visit, shown: list[Row], among: str, known: Row, wanted: str) -> None:
    details = visit.rows(
        f"""SELECT trace_id, span_id, name, started_at, duration_ms, status, status_message,
                operation, input_tokens, output_tokens, attributes, events, links, resource, scope
            FROM spans WHERE {among} AND span_id {AMONG_IDS}
            AND start_ns BETWEEN {shown[0]["start_ns"]} AND {shown[-1]["start_ns"]}""",
        ids=json.dumps([row["span_id"] for row in shown]),
        **known,
    )
    by_id = {(row["trace_id"], row["span_id"]): row for row in details}
    for row in shown:
        if found := by_id.get((row["trace_id"], row["span_id"])):
            room = _ROOM_IF_CHOSEN if row["span_id"] == wanted else _ROOM
            parts = ("attributes", "events", "links", "resource", "scope")
            row |= found | {"fields": _fields(found, parts, room)}


def _fields(row: Row, parts: tuple[str, ...], room: int) -> list[tuple[str, list[Piece]]]:
    """Each attribute by its name, and each other part whole."""
    fields: list[tuple[str, Any]] = []
    for part in parts:
        value = structure(row[part])
        if part == "attributes" and isinstance(value, dict):
            pairs = list(value.items())
            fields += pairs[:_MOST_FIELDS]
            fields += [("further attributes", dict(pairs[_MOST_FIELDS:]))] * (
                len(pairs) > _MOST_FIELDS
            )
        elif value not in (None, [], {}):
            fields.append((part, value))
    return [(name, highlighted(as_text(value) or "", (), room)) for name, value in fields]


def _depth(row: Row, parents: dict[tuple[str, str], str | None]) -> int:
    depth, parent = 0, row["parent_id"]
    while depth < _DEEPEST and (row["trace_id"], parent) in parents:
        depth, parent = depth + 1, parents[row["trace_id"], parent]
    return depth
