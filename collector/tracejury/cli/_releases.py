"""`tracejury releases`."""

from pathlib import Path
from typing import Annotated

import typer

from tracejury.cli._options import All, Db, Format, FormatOrHtml, OutputFormat, ReportFormat, Url
from tracejury.cli._output import print_json, stdout
from tracejury.cli._printer import Printer
from tracejury.cli._profile import print_profile
from tracejury.writers._plain import one_line

releases = typer.Typer(no_args_is_help=True, help="Read the gate's past decisions, and sign off.")

ReleaseId = Annotated[
    str, typer.Argument(metavar="ID", help="A decision's id, from `releases list`.")
]
Agent = Annotated[str, typer.Option(metavar="NAME", help="The agent's name.")]


@releases.command("list")
def list_releases(
    agent: Annotated[str | None, typer.Option(metavar="NAME", help="Only this agent's.")] = None,
    agent_version: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this version's.")
    ] = None,
    env: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this environment's.")
    ] = None,
    last: Annotated[
        int,
        typer.Option("--last", "--limit", metavar="N", min=1, max=1_000, help="How many to list."),
    ] = 20,
    output: Format = OutputFormat.TEXT,
    db: Db = None,
    url: Url = None,
) -> None:
    """List decisions, the latest first, with their sign-offs."""
    from tracejury.collector import connect
    from tracejury.collector._history import DOSSIER, LIST, Listing
    from tracejury.scoring._decision import Release
    from tracejury.trajectory import TracejuryError
    from tracejury.writers._decision import history_text

    wanted = Release(agent=agent, agent_version=agent_version, environment=env)
    with connect(db, url=url) as store:
        decisions = store._ask(LIST, Listing(wanted, last))
        agents = {each.release.agent or "" for each in decisions}
        sign_offs = [it for each in agents for it in store._ask(DOSSIER, each).sign_offs]
    if not decisions:
        raise TracejuryError("no stored decision matches")
    if output is OutputFormat.TEXT:
        stdout.print(history_text(decisions, sign_offs), soft_wrap=True)
        return
    for decision in decisions:
        print_json(decision.model_dump(mode="json"))


@releases.command()
def show(
    release_id: ReleaseId,
    output: FormatOrHtml = ReportFormat.TEXT,
    whole: All = False,
    db: Db = None,
    url: Url = None,
) -> None:
    """Show one decision as it was made."""
    from tracejury.collector import connect
    from tracejury.collector._history import SHOW

    with connect(db, url=url) as store:
        decision = store._ask(SHOW, release_id)
    with Printer(output, whole=whole) as printer:
        printer.decision(decision)


@releases.command()
def forget_evidence(release_id: ReleaseId, db: Db = None, url: Url = None) -> None:
    """Erase the runs' text from a stored decision. The decision itself stays."""
    from tracejury.collector import connect
    from tracejury.collector._history import FORGET

    with connect(db, url=url) as store:
        stdout.print(one_line(f"Decision {store._ask(FORGET, release_id).id} now quotes no run."))


@releases.command()
def sign_off(
    agent: Agent,
    agent_version: Annotated[
        str, typer.Option(metavar="NAME", help="The version that was reviewed.")
    ],
    by: Annotated[str, typer.Option(metavar="PERSON", help="Who answers for it.")],
    note: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Kept with the sign-off.")
    ] = None,
    output: Format = OutputFormat.TEXT,
    db: Db = None,
    url: Url = None,
) -> None:
    """Record that a person has reviewed a version. Then gate it again."""
    from tracejury.collector import connect
    from tracejury.collector._history import SIGN_OFF, Signing

    with connect(db, url=url) as store:
        signed = store._ask(SIGN_OFF, Signing(agent, agent_version, by, note))
    if output is OutputFormat.JSON:
        print_json(signed.model_dump(mode="json"))
    else:
        said = (
            f"{by} signed off version {agent_version} of {agent}, on decision {signed.release_id}."
        )
        stdout.print(one_line(said), soft_wrap=True)


@releases.command()
def profile(
    agent: Agent,
    file: Annotated[Path | None, typer.Argument(help="A governance profile to store.")] = None,
    output: Format = OutputFormat.TEXT,
    db: Db = None,
    url: Url = None,
) -> None:
    """Show an agent's stored governance profile, or store a new one."""
    from tracejury.collector import connect
    from tracejury.collector._history import DOSSIER, SET_PROFILE, Profiling
    from tracejury.gate import GovernanceProfile
    from tracejury.trajectory import TracejuryError

    new = Profiling(agent, GovernanceProfile.load(file)) if file else None
    with connect(db, url=url, create=bool(new)) as store:
        dossier = store._ask(SET_PROFILE, new) if new else store._ask(DOSSIER, agent)
    if not dossier.profile:
        raise TracejuryError(f"no governance profile is stored for {agent}")
    print_profile(dossier.profile, output)
