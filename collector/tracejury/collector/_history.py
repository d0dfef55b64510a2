"""What can be asked of the history of releases, in the file or through its collector.

Whoever holds the store decides, by its own clock, profiles and sign-offs.
"""

import secrets
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated, Any, get_args

from pydantic import Field

from tracejury.collector._call import Call
from tracejury.collector._labels import name_and_note
from tracejury.collector._wire import Line
from tracejury.gate._decide import Candidate, Dossier, judge
from tracejury.gate._profile import GovernanceProfile
from tracejury.gate._unquoted import unquoted
from tracejury.scoring._decision import Decision, Release, SignOff, Tier
from tracejury.store import _releases as rows
from tracejury.store._statements import Cursor
from tracejury.trajectory import TracejuryError
from tracejury.trajectory._keys import letters

_RISK = get_args(Tier).index


@dataclass(frozen=True, slots=True)
class Listing:
    release: Release
    most: Annotated[int, Field(ge=1)]


@dataclass(frozen=True, slots=True)
class Signing:
    agent: str
    agent_version: str
    signed_by: str
    note: str | None = None


@dataclass(frozen=True, slots=True)
class Profiling:
    agent: str
    profile: GovernanceProfile


def _dossier(cursor: Cursor, agent: str) -> Dossier:
    return Dossier(
        profile=rows.profile_of(cursor, agent),
        sign_offs=rows.sign_offs_of(cursor, agent),
        blocked_at=rows.latest_blocks(cursor, agent),
    )


def _submit(cursor: Cursor, candidate: Candidate) -> Decision:
    if not (agent := candidate.release.agent):
        raise TracejuryError("a release must name its agent")
    dossier = _dossier(cursor, agent)
    for other in () if dossier.profile else rows.profiled_agents(cursor):
        if letters(other) == letters(agent):
            raise TracejuryError(f"no profile is stored for {agent}: did you mean {other}?")
    decision = judge(candidate, dossier, datetime.now(UTC))
    decision.id = secrets.token_hex(8)
    decision.notes += _keep_profile(cursor, agent, candidate.profile, dossier.profile)
    rows.add_decision(cursor, decision)
    return decision


def _keep_profile(
    cursor: Cursor, agent: str, local: GovernanceProfile | None, stored: GovernanceProfile | None
) -> list[str]:
    """One upload must not lower the tier for all that follow. It gives the notes on what it did."""
    if local is None:
        return [] if stored else [f"No governance profile is stored for {agent}."]
    if local == stored:
        return []
    risk, was = local.classification, stored.classification.tier if stored else None
    if was and _RISK(risk.tier) < _RISK(was):
        return [f"The stored profile stays, since its tier is higher: {was}."]
    rows.add_profile(cursor, agent, local.model_dump(), risk)
    return [f"This profile replaces the stored one, whose tier was {was}."] if was else []


def _set_profile(cursor: Cursor, asked: Profiling) -> Dossier:
    fields = asked.profile.model_dump()
    if rows.profile_of(cursor, asked.agent) != fields:
        rows.add_profile(cursor, asked.agent, fields, asked.profile.classification)
    return _dossier(cursor, asked.agent)


def _sign_off(cursor: Cursor, asked: Signing) -> SignOff:
    signed_by, note = name_and_note(asked.signed_by, asked.note)
    if not signed_by:
        raise TracejuryError("a sign-off must say who gives it")
    version = {"agent": asked.agent, "agent_version": asked.agent_version}
    name = f"version {asked.agent_version} of {asked.agent}"
    if not (latest := rows.decisions(cursor, version, 1)):
        raise TracejuryError(f"there is no decision on {name} to sign off: gate it with --upload")
    if latest[0].outcome == "block":
        raise TracejuryError(f"{name} is blocked, and a sign-off does not lift a block")
    sign_off = SignOff(
        **version,
        signed_by=signed_by,
        signed_at=datetime.now(UTC),
        note=note,
        release_id=latest[0].id,
    )
    rows.add_sign_off(cursor, sign_off)
    return sign_off


def _list(cursor: Cursor, asked: Listing) -> list[Decision]:
    return rows.decisions(cursor, asked.release.model_dump(), asked.most)


def _show(cursor: Cursor, release_id: str) -> Decision:
    if not (found := rows.decisions(cursor, {"release_id": release_id.lower()}, 1, whole=True)):
        raise TracejuryError(f"no decision has the id {release_id}")
    return found[0]


def _forget(cursor: Cursor, release_id: str) -> Decision:
    decision = _show(cursor, release_id)
    decision.results = list(map(unquoted, decision.results))
    rows.replace_results(cursor, decision)
    return decision.heading()


_NAME, _DECISION, _DOSSIER = Line(str, "name"), Line(Decision), Line(Dossier)
DOSSIER = Call("/api/releases/agent", _NAME, _DOSSIER, _dossier)
LIST = Call("/api/releases/list", Line(Listing), Line(list[Decision], "list of decisions"), _list)
SHOW = Call("/api/releases/show", _NAME, _DECISION, _show)
SUBMIT = Call("/api/releases/submit", Line(Candidate), _DECISION, _submit, changes=True)
SIGN_OFF = Call("/api/releases/sign-off", Line(Signing), Line(SignOff), _sign_off, changes=True)
SET_PROFILE = Call("/api/releases/profile", Line(Profiling), _DOSSIER, _set_profile, changes=True)
FORGET = Call("/api/releases/forget", _NAME, _DECISION, _forget, changes=True)
CALLS: tuple[Call[Any, Any], ...] = (DOSSIER, LIST, SHOW, SUBMIT, SIGN_OFF, SET_PROFILE, FORGET)
