"""Each agent's tier, the gate's decisions on it, and its sign-offs."""

import json
from datetime import UTC, datetime

from starlette.exceptions import HTTPException
from starlette.responses import Response

from tracejury.collector._history import DOSSIER, LIST, SHOW, SIGN_OFF, Listing, Signing
from tracejury.gate._decide import Dossier
from tracejury.gate._profile_rules import sign_off_check
from tracejury.scoring._decision import Check, Decision, Release
from tracejury.web._comparing import versions_of
from tracejury.web._visit import AMONG_IDS, Visit, run_url, see
from tracejury.writers._html._file import Contents, shown
from tracejury.writers._html._view import Limits

_MOST_AGENTS, _MOST_DECISIONS, _MOST_RESULTS = 200, 50, 30
_OF_A_RESULT = Limits(steps=1, entries=10, text=1_000)


def releases(visit: Visit) -> Response:
    if agent := visit.asked("agent"):
        return _of_one_agent(visit, agent)
    rows = visit.rows(
        f"""WITH latest AS (
                SELECT agent, release_id, agent_version, environment, outcome, failed_rules,
                    pass_rate, decided_at
                FROM releases
                QUALIFY row_number() OVER (PARTITION BY agent ORDER BY decided_at DESC) = 1
            ), tiers AS (SELECT agent, arg_max(tier, stored_at) AS tier FROM profiles GROUP BY agent
            ), signed AS (
                SELECT agent, agent_version, arg_max(signed_by, signed_at) AS signed_by,
                    max(signed_at) AS signed_at
                FROM sign_offs GROUP BY ALL
            ), agents AS (
                SELECT agent FROM latest UNION SELECT agent FROM tiers
                UNION SELECT agent FROM runs WHERE agent != '')
            SELECT *, count(*) OVER () AS agents
            FROM agents LEFT JOIN latest USING (agent) LEFT JOIN tiers USING (agent)
                LEFT JOIN signed USING (agent, agent_version)
            ORDER BY decided_at DESC NULLS LAST, agent LIMIT {_MOST_AGENTS}"""
    )
    return visit.page("releases.html", rows=rows)


def _of_one_agent(visit: Visit, agent: str) -> Response:
    decisions = visit.store._ask(LIST, Listing(Release(agent=agent), _MOST_DECISIONS))
    dossier, versions = visit.store._ask(DOSSIER, agent), versions_of(visit, agent)
    return visit.page(
        "agent.html",
        agent=agent,
        profile=dossier.profile and dossier.profile.classification,
        decisions=decisions,
        assessed=next((each for each in decisions if each.compliance), None),
        sign_offs=dossier.sign_offs,
        standing=_standing(decisions[0], dossier) if decisions else None,
        versions=versions,
    )


def one_decision(visit: Visit) -> Response:
    decision = _decision(visit)
    dossier = visit.store._ask(DOSSIER, decision.release.agent or "")
    values = shown(Contents(decision=decision), _OF_A_RESULT, _MOST_RESULTS)
    ids = json.dumps([view.report.run_id for view in values["views"]])
    stored = visit.rows(f"SELECT run_id FROM runs WHERE run_id {AMONG_IDS}", ids=ids)
    return visit.page(
        "one_decision.html",
        stored={row["run_id"]: run_url(row["run_id"]) for row in stored},
        is_latest=_is_the_latest(visit, decision),
        standing=_standing(decision, dossier),
        **values,
    )


def sign_off(visit: Visit) -> Response:
    decision = _decision(visit)
    agent, version = decision.release.agent, decision.release.agent_version
    if not (agent and version):
        raise HTTPException(400, "this decision names no version to sign off")
    if not _is_the_latest(visit, decision):
        raise HTTPException(409, "there is a later decision on this version; review that one")
    note = visit.site.masked(visit.asked("note")).strip() or None
    visit.store._ask(SIGN_OFF, Signing(agent, version, visit.asked("by"), note))
    return see(f"/releases/{decision.id}#sign-off")


def _decision(visit: Visit) -> Decision:
    given = visit.request.path_params["id"]
    if not visit.rows("SELECT 1 FROM releases WHERE release_id = lower($id)", id=given):
        raise HTTPException(404, f"no decision has the id {given!r:.80}")
    return visit.store._ask(SHOW, given)


def _is_the_latest(visit: Visit, decision: Decision) -> bool:
    version = Release(agent=decision.release.agent, agent_version=decision.release.agent_version)
    return visit.store._ask(LIST, Listing(version, 1))[0].id == decision.id


def _standing(decision: Decision, dossier: Dossier) -> Check | None:
    """What the gate would now say of the version's sign-off. None if it has none."""
    version = decision.release.agent_version
    if not any(each.agent_version == version for each in dossier.sign_offs):
        return None
    risk = dossier.profile.classification if dossier.profile else decision.profile
    days = risk.guardrails.reassess_days if risk else None
    blocked_at, now = dossier.blocked_at.get(version or ""), datetime.now(UTC)
    return sign_off_check(decision.release, dossier.sign_offs, blocked_at, days, now)[0]
