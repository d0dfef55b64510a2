"""The list of runs."""

import json

from starlette.exceptions import HTTPException
from starlette.responses import Response

from tracejury.scoring._report import SEVERITIES
from tracejury.store._schema import RUN_TIME
from tracejury.web._filter import OF_THE_LIST, ONLY, Filter, choices
from tracejury.web._visit import AMONG_IDS, Row, Visit

_A_PAGE = 50
_ORDERS = {
    "newest": f"{RUN_TIME} DESC",
    "oldest": RUN_TIME,
    "lowest score": "score",
    "dearest": "cost_usd DESC",
    "slowest": "duration_ms DESC",
    "longest": "steps DESC",
}


def runs(visit: Visit) -> Response:
    [state] = visit.rows(
        """SELECT count(*) AS runs, concat_ws('-', count(*), epoch_us(max(scored_at)),
               (SELECT concat(count(*), '-', epoch_us(max(labelled_at))) FROM labels)) AS stamp
           FROM runs"""
    )
    # An open page asks every few seconds, and most often nothing has changed.
    if visit.request.headers.get("x-seen") == state["stamp"]:
        return Response(status_code=204, media_type="text/html")
    chosen, order = Filter(visit, OF_THE_LIST), visit.asked("sort")
    if order and order not in _ORDERS:
        raise HTTPException(400, f"sort must be one of {', '.join(_ORDERS)}")
    skipped = (max(visit.count("page") or 1, 1) - 1) * _A_PAGE
    found = visit.rows(
        f"""SELECT run_id, count(*) OVER () AS matches FROM runs WHERE {chosen.condition}
            ORDER BY {_ORDERS[order or "newest"]} NULLS LAST, run_id
            LIMIT {_A_PAGE} OFFSET {skipped}""",
        **chosen.parameters,
    )
    return visit.page(
        "runs.html",
        rows=details(visit, [row["run_id"] for row in found]),
        matches=found[0]["matches"] if found else 0,
        skipped=skipped,
        page=skipped // _A_PAGE + 1,
        state=state,
        given=chosen.given | ({"sort": order} if order else {}),
        choices=choices(visit) | {"only": list(ONLY), "sort": list(_ORDERS)[1:]},
    )


def details(visit: Visit, ids: list[str]) -> list[Row]:
    """Apart from the search, so that only these runs' text is carried through a sort."""
    if not ids:
        return []
    rows = visit.rows(
        f"""WITH found AS (
                SELECT run_id, count(*) AS findings,
                    arg_max((severity, rule), list_position({list(SEVERITIES)}, severity)) AS worst
                FROM findings WHERE run_id {AMONG_IDS} GROUP BY run_id
            ), labelled AS (
                SELECT run_id, list(DISTINCT label) AS labels FROM labels GROUP BY run_id)
            SELECT run_id, verdict, score, agent, agent_version, left(goal, 400) AS goal, steps,
                cost_usd, duration_ms, halted, {RUN_TIME} AS time, findings, labels,
                struct_extract(worst, 1) AS severity, struct_extract(worst, 2) AS rule
            FROM runs LEFT JOIN found USING (run_id) LEFT JOIN labelled USING (run_id)
            WHERE run_id {AMONG_IDS}""",
        ids=json.dumps(ids),
    )
    by_id = {row["run_id"]: row for row in rows}
    return [by_id[each] for each in ids if each in by_id]
