"""Pass rate, cost, halts and findings: in all, over time, and by agent and version."""

from collections import defaultdict
from typing import Any

from starlette.responses import Response

from tracejury.scoring._report import SEVERITIES
from tracejury.scoring._statistics._intervals import Estimate, clustered_rate
from tracejury.store._schema import RUN_TIME
from tracejury.web._filter import SHARED, Filter, choices
from tracejury.web._periods import Periods
from tracejury.web._runs import details
from tracejury.web._visit import Row, Visit

_MOST_VERSIONS, _MOST_RULES = 40, 8
_VERDICTS = ("pass", "warn", "fail", "incomplete")
_PARTS = "grouping(period) AS any_period, grouping(agent) AS any_agent"


def overview(visit: Visit) -> Response:
    chosen = Filter(visit, SHARED)
    [span] = visit.rows(
        f"""SELECT epoch(min({RUN_TIME})) AS first, epoch(max({RUN_TIME})) AS last,
                (SELECT count(*) FROM runs) AS stored,
                (SELECT count(*) FROM unscored WHERE state != 'skipped') AS unscored,
                (SELECT count(*) FROM unscored WHERE state = 'skipped') AS skipped
            FROM runs WHERE {chosen.condition}""",
        **chosen.parameters,
    )
    if not span["stored"]:
        return visit.page("empty.html", span=span)
    values: dict[str, Any] = {"given": chosen.given, "choices": choices(visit), "span": span}
    if span["first"] is None:
        return visit.page("overview.html", total=None, **values)
    periods = Periods.covering(span["first"], span["last"])

    def rows(query: str) -> list[Row]:
        runs = f"""SELECT *, {RUN_TIME} AS time, floor(epoch(time) / {periods.seconds})::BIGINT
                   AS period FROM runs WHERE {chosen.condition}"""
        return visit.rows(f"WITH chosen AS NOT MATERIALIZED ({runs}) {query}", **chosen.parameters)

    figures = {_key(row): row for row in rows(_FIGURES)}
    versions = [row for row in figures.values() if not row["any_agent"]]
    by_period = [figures.get((0, 1, number, None, None)) for number in periods.numbers]
    total = figures[1, 1, None, None, None]
    tallies = _by_key(rows(_TALLIES))
    for row in (total, *filter(None, by_period), *versions[:_MOST_VERSIONS]):
        # A run that arrives between two queries can leave a group with no tallies.
        row["rate"] = _rate(tallies.get(_key(row)) or [row | {"passed": row["pass"], "tasks": 1}])
        row["verdicts"] = {verdict: row[verdict] for verdict in _VERDICTS}
    found = _by_key(rows(_FINDINGS))
    rules = found.get(_key(total), [])[:_MOST_RULES]
    for row in rules:
        periodic = (found.get((0, 1, number, None, None), []) for number in periods.numbers)
        row["counts"] = [sum(r["runs"] for r in it if r["rule"] == row["rule"]) for it in periodic]
    for row in versions:
        row["commonest"] = next(iter(found.get(_key(row), [])), None)
    return visit.page(
        "overview.html",
        total=total,
        periods=periods,
        by_period=by_period,
        versions=sorted(versions[:_MOST_VERSIONS], key=lambda row: row["agent"] or ""),
        more_versions=len(versions) - _MOST_VERSIONS,
        rules=rules,
        failures=details(visit, [row["run_id"] for row in rows(_FAILURES)]),
        **values,
    )


_FAILURES = "SELECT run_id FROM chosen WHERE verdict = 'fail' ORDER BY time DESC, run_id LIMIT 3"
_FIGURES = f"""
    SELECT {_PARTS}, period, agent, agent_version, count(*) AS runs, avg(score) AS score,
        {", ".join(f"count(*) FILTER (verdict = '{each}') AS {each}" for each in _VERDICTS)},
        sum(cost_usd) AS usd, count(cost_usd) AS priced, count(*) FILTER (halted) AS halts,
        count(*) FILTER (cost_usd IS NULL AND model_calls > 0) AS unpriced, max(time) AS latest
    FROM chosen GROUP BY GROUPING SETS ((), (period), (agent, agent_version))
    ORDER BY latest DESC"""
# How many tasks had so many runs, of which so many passed.
_TALLIES = f"""
    SELECT *, count(*) AS tasks FROM (
        SELECT {_PARTS}, period, agent, agent_version,
            count(*) FILTER (verdict = 'pass') AS passed, count(*) AS runs
        FROM (SELECT *, hash(coalesce(task_id, run_id)) AS task FROM chosen)
        GROUP BY GROUPING SETS ((task), (period, task), (agent, agent_version, task))
    ) GROUP BY ALL"""
_FINDINGS = f"""
    SELECT {_PARTS}, period, agent, agent_version, rule, count(*) AS runs,
        {list(SEVERITIES)}[max(gravity)] AS severity
    FROM chosen JOIN (
        SELECT run_id, rule, max(list_position({list(SEVERITIES)}, severity)) AS gravity
        FROM findings GROUP BY ALL) USING (run_id)
    GROUP BY GROUPING SETS ((rule), (period, rule), (agent, agent_version, rule))
    ORDER BY runs DESC, max(gravity) DESC, rule"""


def _key(row: Row) -> tuple[Any, ...]:
    return tuple(row[n] for n in ("any_period", "any_agent", "period", "agent", "agent_version"))


def _by_key(rows: list[Row]) -> dict[tuple[Any, ...], list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[_key(row)].append(row)
    return groups


def _rate(tallies: list[Row]) -> Estimate:
    """As `tracejury stats` gives it: runs of one task are not independent."""
    shares: list[float] = []
    weights: list[int] = []
    for each in tallies:
        shares += [each["passed"] / each["runs"]] * each["tasks"]
        weights += [each["runs"]] * each["tasks"]
    return clustered_rate(shares, weights, sum(weights))
