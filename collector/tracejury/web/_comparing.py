"""Two versions of an agent, compared as `tracejury diff` would."""

from typing import NamedTuple

from starlette.exceptions import HTTPException
from starlette.responses import Response

from tracejury.collector._history import LIST, SHOW, Listing
from tracejury.scoring._decision import Release
from tracejury.scoring._results import Result
from tracejury.scoring._statistics import compare
from tracejury.store._schema import RUN_TIME
from tracejury.web._visit import Visit
from tracejury.writers._plain import counted

_MOST_RUNS, _MOST_VERSIONS = 1_000, 200


class Source(NamedTuple):
    words: str
    decision: str | None = None


def versions_of(visit: Visit, agent: str) -> list[str]:
    """The one that first appeared last comes first."""
    rows = visit.rows(
        f"""SELECT agent_version FROM (
                SELECT agent, agent_version, {RUN_TIME} AS time FROM runs
                UNION ALL SELECT agent, agent_version, decided_at FROM releases)
            WHERE agent = $agent AND agent_version != ''
            GROUP BY agent_version ORDER BY min(time) DESC LIMIT {_MOST_VERSIONS}""",
        agent=agent,
    )
    return [row["agent_version"] for row in rows]


def two_versions(visit: Visit) -> Response:
    agent, before, after = map(visit.asked, ("agent", "before", "after"))
    if not (agent and before and after):
        raise HTTPException(400, "name an agent, and the versions before and after")
    (old, old_source), (new, new_source) = (_results(visit, agent, it) for it in (before, after))
    return visit.page(
        "compare.html",
        agent=agent,
        before=before,
        after=after,
        versions=versions_of(visit, agent),
        compared=compare(old, new),
        sources=[old_source, new_source],
        decided_in={
            each.run_id: source.decision
            for results, source in ((old, old_source), (new, new_source))
            for each in results
        },
    )


def _results(visit: Visit, agent: str, version: str) -> tuple[list[Result], Source]:
    """And where they are from: stored runs, or else what was uploaded to the gate."""
    rows = visit.rows(
        f"""WITH latest AS (
                SELECT run_id, task_id, verdict, score, count(*) OVER () AS stored FROM runs
                WHERE agent = $agent AND agent_version = $version
                ORDER BY {RUN_TIME} DESC, run_id LIMIT {_MOST_RUNS}
            ), scored AS (
                SELECT run_id, list((metric, score) ORDER BY metric) AS pairs
                FROM scores SEMI JOIN latest USING (run_id)
                WHERE source = 'index' AND score IS NOT NULL GROUP BY run_id)
            SELECT latest.*, map_from_entries(pairs) AS metrics
            FROM latest LEFT JOIN scored USING (run_id) ORDER BY run_id""",
        agent=agent,
        version=version,
    )
    if rows:
        results = [Result(**row | {"metrics": dict(row["metrics"] or ())}) for row in rows]
        source = f"its {counted(rows[0]['stored'], 'stored run')}"
        if rows[0]["stored"] > len(rows):
            source = f"the latest {len(rows):,} of {source}; tracejury diff takes them all"
        return results, Source(f"{version}: {source}.")
    for each in visit.store._ask(LIST, Listing(Release(agent=agent, agent_version=version), 1)):
        if uploaded := visit.store._ask(SHOW, each.id or "").results:
            return list(map(Result.of, uploaded)), Source(f"{version}: the results of", each.id)
    raise HTTPException(404, f"version {version!r:.80} of {agent!r:.80} has no results")
