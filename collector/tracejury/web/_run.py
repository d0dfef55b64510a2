"""One run: its page, its downloads, and a person's label on it."""

import re
from typing import Literal

from starlette.exceptions import HTTPException
from starlette.responses import Response

from tracejury.collector._judge import Brief
from tracejury.collector._labels import SET_LABEL, Labelling
from tracejury.scoring import Report
from tracejury.store import Selection
from tracejury.trajectory import Trajectory
from tracejury.web._apart import done_apart
from tracejury.web._visit import Visit, address, download, run_url, see
from tracejury.writers._case import regression_case
from tracejury.writers._html._file import Contents, report_file
from tracejury.writers._html._timeline import Part
from tracejury.writers._html._view import PAGE, RunView

_LABELS: dict[str, Literal["pass", "fail"] | None] = {"pass": "pass", "fail": "fail", "none": None}
_LONGEST_SEARCH, _SHORTEST_PREFIX = 200, 8
_TRACEPARENT = re.compile(r"00-([0-9a-f]{32})-[0-9a-f]{16}-[0-9a-f]{2}")


def one_run(visit: Visit) -> Response:
    given = visit.request.path_params.get("id") or visit.asked("id")
    if not given:
        return see("/runs")
    trace_id = as_trace_id(given)
    found = visit.rows(
        """SELECT run_id FROM runs WHERE run_id = $given OR list_contains(trace_ids, $trace)
           ORDER BY run_id != $given LIMIT 2""",
        given=given,
        trace=trace_id,
    )
    if not found and visit.rows("SELECT 1 FROM unscored WHERE trace_id = $id", id=trace_id):
        return see(address("/spans", trace=trace_id))
    if not found and len(given) >= _SHORTEST_PREFIX:
        found = visit.rows(
            "SELECT run_id FROM runs WHERE starts_with(run_id, $id) LIMIT 2", id=given
        )
    if found[1:] and found[0]["run_id"] != given:
        return see(address("/runs", q=trace_id))
    report, run = _stored(visit, found[0]["run_id"] if found else given)
    part = Part(
        start=visit.count("from") or 0,
        focus=visit.count("step"),
        find=visit.asked("find").strip()[:_LONGEST_SEARCH],
        flagged=bool(visit.asked("flagged")),
    )
    url = run_url(run.run_id)
    view = RunView(report, run, PAGE, part=part, url=url + ("&" if "?" in url else "?"))
    labels = visit.rows("FROM labels WHERE run_id = $id ORDER BY labelled_at", id=run.run_id)
    return visit.page("one_run.html", view=view, labels=labels)


def as_trace_id(given: str) -> str:
    """As other tools write one: in capitals, as a UUID or a traceparent, or with no zeros first."""
    text = given.strip().rstrip("/").lower()
    text = found[1] if (found := _TRACEPARENT.fullmatch(text)) else text
    digits = text.removeprefix("0x").replace("-", "")
    return digits.zfill(32) if re.fullmatch("[0-9a-f]{16,32}", digits) else text


def as_case(visit: Visit) -> Response:
    report, run = _stored(visit, visit.asked("id"))
    return download(regression_case(run, report), f"case-{run.run_id}.yaml", "application/yaml")


def as_file(visit: Visit) -> Response:
    report, run = _stored(visit, visit.asked("id"))
    contents = Contents([(report, run)])
    page = done_apart(file_of, contents) if run.steps[PAGE.steps :] else report_file(contents)
    return download(page, f"report-{run.run_id}.html", "text/html")


def file_of(_: Brief, contents: Contents) -> str:
    return report_file(contents)


def label(visit: Visit) -> Response:
    run_id, said = visit.asked("id"), visit.asked("label")
    if said not in _LABELS:
        raise HTTPException(400, "a label is pass or fail")
    asked = Labelling(
        run_id, _LABELS[said], visit.site.masked(visit.asked("note")), visit.asked("by")
    )
    visit.store._ask(SET_LABEL, asked)
    return see(f"{run_url(run_id)}#label")


def _stored(visit: Visit, run_id: str) -> tuple[Report, Trajectory]:
    named = Selection([run_id])
    reports = [each for each in visit.store.reports(named) if each.run_id == run_id]
    runs = [each for each in visit.store.trajectories(named) if each.run_id == run_id]
    if not (reports and runs):
        raise HTTPException(
            404,
            f"no run or trace has the id {run_id!r:.200}. "
            "Exporters send in batches, so a new one may take some seconds to arrive",
        )
    return reports[0], runs[0]
