"""The arguments by which commands are pointed at runs."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from tracejury.store import Selection

_PANEL = "Selecting runs"


def _moment(text: str) -> datetime:
    from tracejury.readers._durations import read_moment

    try:
        return read_moment(text)
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None


Names = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="FILE...",
        help="Files, folders, or - for standard input. With --db or --url, also stored runs' ids.",
        show_default=False,
    ),
]
Agent = Annotated[
    str | None, typer.Option(metavar="NAME", help="Only this agent's runs.", rich_help_panel=_PANEL)
]
AgentVersion = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Only this service.version.", rich_help_panel=_PANEL),
]
Env = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", help="Only this deployment.environment.name.", rich_help_panel=_PANEL
    ),
]
Since = Annotated[
    datetime | None,
    typer.Option(
        parser=_moment,
        metavar="WHEN",
        help="Only runs from then on: an age (2h, 7d) or an ISO date.",
        rich_help_panel=_PANEL,
    ),
]


def require_a_source(names: list[str] | None, db: Path | None, url: str | None) -> list[str]:
    if not (names or db or url):
        raise typer.BadParameter(
            "give a file, a collector with --url, or a store such as --db tracejury.duckdb",
            param_hint="FILE",
        )
    return names or []


def selection(
    agent: str | None, agent_version: str | None, env: str | None, since: datetime | None
) -> "Selection":
    from tracejury.store._selection import Selection

    return Selection(agent=agent, agent_version=agent_version, environment=env, since=since)
