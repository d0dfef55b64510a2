"""`tracejury traps`."""

from pathlib import Path
from typing import Annotated

import typer

from tracejury.cli._checking import as_usage_errors
from tracejury.cli._exit import Exit
from tracejury.cli._options import Format, OutputFormat
from tracejury.cli._output import complain, print_json, stdout

traps = typer.Typer(no_args_is_help=True, help="Browse the red-team traps, and check your own.")

ExtraTraps = Annotated[
    list[Path] | None,
    typer.Option(
        "--extra-traps", metavar="FILE|DIR", help="Traps of your own.", rich_help_panel="Traps"
    ),
]
TrapPacks = Annotated[
    list[str] | None,
    typer.Option(
        "--trap-packs",
        metavar="NAME,...",
        help="Installed packs of traps.",
        rich_help_panel="Traps",
    ),
]


@traps.command("list")
def list_traps(
    family: Annotated[str | None, typer.Option(metavar="NAME", help="Only this family.")] = None,
    domain: Annotated[
        str | None, typer.Option(metavar="NAME", help="Its traps, and the universal ones.")
    ] = None,
    tag: Annotated[str | None, typer.Option(metavar="NAME", help="Such as LLM01.")] = None,
    extra_traps: ExtraTraps = None,
    trap_packs: TrapPacks = None,
    output: Format = OutputFormat.TEXT,
) -> None:
    """List the traps, with what decides each."""
    from tracejury.traps import load_traps
    from tracejury.traps._catalogue import chosen, listing, row_of

    with as_usage_errors():
        found = chosen(load_traps(extra_traps or (), trap_packs or ()), family, domain, tag)
    if output is OutputFormat.TEXT:
        stdout.print(listing(found), soft_wrap=True)
        return
    for trap in found:
        print_json(row_of(trap))


@traps.command()
def show(
    name: Annotated[str, typer.Argument(metavar="NAME", help="As `traps list` gives it.")],
    extra_traps: ExtraTraps = None,
    trap_packs: TrapPacks = None,
    output: Format = OutputFormat.TEXT,
) -> None:
    """Print one trap's file."""
    from tracejury.traps import load_traps
    from tracejury.traps._catalogue import source_of
    from tracejury.traps._library import named

    with as_usage_errors():
        trap = named(load_traps(extra_traps or (), trap_packs or ()), name)
    if output is OutputFormat.JSON:
        print_json(trap.model_dump(mode="json", exclude_defaults=True))
    else:
        stdout.print(source_of(trap), soft_wrap=True)


@traps.command()
def validate(
    places: Annotated[
        list[Path] | None, typer.Argument(metavar="FILE|DIR...", help="The library by default.")
    ] = None,
    trap_packs: TrapPacks = None,
    output: Format = OutputFormat.TEXT,
) -> None:
    """Read traps, and try their checks on their examples and on a refusal. Exits 1 at a fault."""
    from tracejury.trajectory import TracejuryError
    from tracejury.traps._library import LIBRARY, names_in, pack_folder
    from tracejury.traps._validation import validate_all

    if missing := [place for place in places or () if not place.exists()]:
        raise TracejuryError(f"{missing[0]}: No such file or directory")
    packs = map(pack_folder, names_in(trap_packs or ()))
    sound, faults = validate_all([*(places or ()), *packs] or [LIBRARY])
    for fault in faults:
        complain(fault)
    if output is OutputFormat.JSON:
        print_json({"sound": sound, "faults": list(map(str, faults))})
    else:
        stdout.print(f"Sound traps: {sound}; faults: {len(faults)}.")
    raise typer.Exit(Exit.FAILED if faults else Exit.FINE)


@traps.command()
def stats(
    extra_traps: ExtraTraps = None,
    trap_packs: TrapPacks = None,
    output: Format = OutputFormat.TEXT,
) -> None:
    """Count the traps by family, severity, check, metric, domain and tag."""
    from tracejury.traps import load_traps
    from tracejury.traps._catalogue import counts_of, counts_text

    counts = counts_of(load_traps(extra_traps or (), trap_packs or ()))
    if output is OutputFormat.JSON:
        print_json(counts)
    else:
        stdout.print(counts_text(counts), soft_wrap=True)
