"""`tracejury pool`."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tracejury.cli._exit import Exit
from tracejury.cli._options import Format, OutputFormat
from tracejury.cli._output import complain, print_json, stdout
from tracejury.writers._plain import one_line

if TYPE_CHECKING:
    from tracejury.governance import Pool
    from tracejury.governance._pool._status import Status

pool = typer.Typer(no_args_is_help=True, help="See, halt or resume the agents that share a pool.")
File = Annotated[Path, typer.Argument(help="The pool's file.")]


@pool.command()
def status(
    path: File,
    of: Annotated[
        str | None, typer.Option(metavar="ID", help="One conversation, user or tenant.")
    ] = None,
    output: Format = OutputFormat.TEXT,
) -> None:
    """Show a pool's limits and use. Exits 1 if it is halted."""
    with _opened(path) as shared:
        now = shared.status(of)
    _print(now, output)
    raise typer.Exit(Exit.FINE if now.halted is None else Exit.FAILED)


@pool.command()
def halt(
    path: File,
    reason: Annotated[
        str, typer.Option(metavar="TEXT", help="What each halted run is told.")
    ] = "by an operator",
    output: Format = OutputFormat.TEXT,
) -> None:
    """Stop every agent of a pool at its next step."""
    with _opened(path) as shared:
        shared.halt_all(reason)
        now = shared.status()
    _print(now, output)


@pool.command()
def resume(
    path: File,
    key: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The operator's private key, as PEM.")
    ] = None,
    token: Annotated[
        str | None,
        typer.Option(metavar="HEX", help="Or that key's signature of the challenge, in hex."),
    ] = None,
    output: Format = OutputFormat.TEXT,
) -> None:
    """Lift a pool's halt. Exits 2 if the key is not the operator's."""
    from tracejury.governance import SigningKey

    if (key is None) == (token is None):
        raise typer.BadParameter("give either --key or --token")
    with _opened(path) as shared:
        signed = SigningKey.load(key).sign(shared.status().challenge or "") if key else token
        try:
            shared.resume(signed or "")
        except PermissionError as error:
            complain(error)
            raise typer.Exit(Exit.BLOCKED) from None
        now = shared.status()
    _print(now, output)


@contextmanager
def _opened(path: Path) -> Iterator["Pool"]:
    from tracejury.governance import Pool

    try:
        yield Pool.open(path)
    except (OSError, ValueError) as error:
        complain(error)
        raise typer.Exit(Exit.NOT_EVALUATED) from None


def _print(now: "Status", output: OutputFormat) -> None:
    if output is OutputFormat.JSON:
        print_json(asdict(now))
        return
    lines = [("state", "running" if now.halted is None else f"halted: {now.halted}")]
    if now.challenge:
        has_key = "operator_key" in now.limits
        lines.append(("challenge", now.challenge if has_key else "none: it has no operator_key"))
    lines += [
        ("limits", _listed(now.limits) or "none"),
        ("used", _listed(now.used)),
        ("reserved", _listed(now.reserved)),
        ("agents", _listed({"live": now.live_agents, "failing": now.failing})),
    ]
    for name, used in now.busiest.items():
        lines.append((now.limits["per"], f"{repr(name) if name else '(no id)'} {_listed(used)}"))
    for label, text in lines:
        stdout.print(f"{label:<13}{one_line(text)}", soft_wrap=True)


def _listed(values: Mapping[str, object]) -> str:
    return " ".join(f"{name}={value}" for name, value in values.items())
