"""`tracejury audit`."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from tracejury.cli._exit import Exit
from tracejury.cli._key import stopping_at_bad_input
from tracejury.cli._options import Format, Output, OutputFormat
from tracejury.cli._output import complain, print_json, stdout
from tracejury.writers._plain import one_line

if TYPE_CHECKING:
    from tracejury.governance._ledger._replay import Replay
    from tracejury.governance._ledger._results import Verification

audit = typer.Typer(
    no_args_is_help=True,
    help="Check, replay and export a ledger of decisions.",
    epilog="Each exits 0 only if the ledger is whole, sealed and signed by a trusted key; "
    "1 if it is not; and 3 if it cannot be read.",
)

Source = Annotated[
    Path, typer.Argument(metavar="PATH", help="A ledger's folder, or one of its files.")
]
Keys = Annotated[
    list[str] | None,
    typer.Option(
        "--key",
        metavar="KEY|FILE",
        help="A public key to trust, or a file with one; repeat it for several. "
        "Without it, only your own default ledger key is trusted.",
    ),
]
_EXITS = {"verified": Exit.FINE, "unreadable": Exit.NOT_EVALUATED}
_LONGEST_PROBLEM = 600


@audit.command()
def verify(path: Source, keys: Keys = None, output_format: Format = OutputFormat.TEXT) -> None:
    """Check that a ledger is as its key's holder wrote it."""
    from tracejury.governance import verify_ledger

    with stopping_at_bad_input():
        verification = verify_ledger(path, *keys or ())
    _report(verification, None, output_format)


@audit.command()
def replay(path: Source, keys: Keys = None, output_format: Format = OutputFormat.TEXT) -> None:
    """Verify a ledger, and make each of its decisions again from the recorded inputs."""
    from tracejury.governance._ledger import _replay, _spool

    with stopping_at_bad_input(), _spool.spooled(path, keys or ()) as spool:
        replayed = _replay.replay(spool)
    _report(spool.verification, replayed, output_format)


@audit.command()
def export(
    path: Source,
    keys: Keys = None,
    output: Output = None,
    output_format: Format = OutputFormat.TEXT,
) -> None:
    """Verify and replay a ledger, and write it with the results as one JSON file."""
    from tracejury.governance._ledger import _export, _replay, _spool
    from tracejury.readers._saving import write_file

    if output and _would_join_the_ledger(output.resolve(), path.resolve()):
        raise typer.BadParameter("that is a file of the ledger", param_hint="--output")
    with stopping_at_bad_input(), _spool.spooled(path, keys or ()) as spool:
        verification, replayed = spool.verification, _replay.replay(spool)
        if verification.decisions or verification.status != "unreadable":
            pieces = _export.document(spool, replayed)
            if output:
                write_file(pieces, output)
            else:
                for piece in pieces:
                    sys.stdout.write(piece.decode())
    _report(verification, replayed, output_format if output else None)


def _would_join_the_ledger(output: Path, source: Path) -> bool:
    beside = output.parent == (source if source.is_dir() else source.parent)
    return output == source or (beside and output.suffix == ".jsonl")


def _report(
    verification: "Verification", replayed: "Replay | None", form: OutputFormat | None
) -> NoReturn:
    """With no form, standard output is taken, and only problems are told."""
    if form is OutputFormat.JSON:
        print_json(verification.as_dict() | ({"replay": asdict(replayed)} if replayed else {}))
    else:
        for problem in verification.problems:
            line = one_line(f"{problem.kind}: {problem}", _LONGEST_PROBLEM)
            if form is None or problem.kind == "unreadable":
                complain(line)
            else:
                stdout.print(line, soft_wrap=True)
        if form and verification.files:
            stdout.print(_summary(verification, replayed), soft_wrap=True)
    raise typer.Exit(_EXITS.get(verification.status, Exit.FAILED))


def _summary(verification: "Verification", replayed: "Replay | None") -> str:
    files = verification.files
    signed = sum(file.signed_decisions for file in files if file.trusted)
    counts = (
        f"files {len(files)}, decisions {verification.decisions}, signed by a trusted key {signed}"
    )
    if replayed:
        counts += f", runs {replayed.runs}, reproduced {replayed.reproduced}"
    return f"{verification.status.upper()}: {counts}"
