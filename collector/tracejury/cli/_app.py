"""The list of commands.

Command modules import the library inside their functions, so that `--help` stays quick.
"""

import sys
from typing import Annotated

import typer

from tracejury.cli._artifact import artifact
from tracejury.cli._audit import audit
from tracejury.cli._calibrate import calibrate
from tracejury.cli._case import case
from tracejury.cli._compare import compare_judges
from tracejury.cli._demo import demo
from tracejury.cli._diff import diff
from tracejury.cli._eval import evaluate_runs
from tracejury.cli._exit import Exit
from tracejury.cli._export import export_runs
from tracejury.cli._frameworks import frameworks
from tracejury.cli._gate import gate
from tracejury.cli._hook import run_hook
from tracejury.cli._import import import_runs
from tracejury.cli._key import key
from tracejury.cli._metrics import metrics
from tracejury.cli._models import models
from tracejury.cli._output import complain, guarded_streams, stdout, warnings_as_complaints
from tracejury.cli._pool import pool
from tracejury.cli._profile import profile
from tracejury.cli._prove import prove
from tracejury.cli._redteam import redteam
from tracejury.cli._releases import releases
from tracejury.cli._rescore import rescore
from tracejury.cli._run import run_task
from tracejury.cli._serve import serve
from tracejury.cli._session import session, watch
from tracejury.cli._show import show
from tracejury.cli._simulate import simulate_runs
from tracejury.cli._sql import sql
from tracejury.cli._stats import stats
from tracejury.cli._suite import run_suite
from tracejury.cli._traps import traps
from tracejury.cli._ui import ui
from tracejury.cli._upkeep import backup, delete, status

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(demo)
app.command()(show)
app.command("eval")(evaluate_runs)
app.command("run")(run_task)
app.command("suite")(run_suite)
app.command()(redteam)
app.command()(artifact)
app.command()(session)
app.command()(watch)
app.command()(gate)
app.command()(profile)
app.command()(frameworks)
app.command()(prove)
app.command()(stats)
app.command()(diff)
app.command()(calibrate)
app.command()(compare_judges)
app.command()(metrics)
app.command()(models)
app.command("import")(import_runs)
app.command("export")(export_runs)
app.command(context_settings={"auto_envvar_prefix": "TRACEJURY"})(serve)
app.command()(ui)
app.command()(status)
app.command()(rescore)
app.command()(delete)
app.command()(backup)
app.command()(sql)
app.command("simulate")(simulate_runs)
app.add_typer(audit, name="audit")
app.add_typer(case, name="case")
app.add_typer(key, name="key")
app.add_typer(pool, name="pool")
app.add_typer(releases, name="releases")
app.add_typer(traps, name="traps")


@app.command(
    add_help_option=False,
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True},
)
def hook(context: typer.Context) -> None:
    """Refuse a coding agent's dangerous call before it runs."""
    # It reads its own options, since it usually starts before this module is loaded.
    raise typer.Exit(run_hook(context.args))


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        stdout.print(f"tracejury {version('tracejury')}")
        raise typer.Exit


@app.callback()
def _tracejury(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """See what an AI agent did, stop it when it runs away, and know whether to trust it."""


def main() -> None:
    try:
        with guarded_streams(), warnings_as_complaints():
            app(prog_name="tracejury")
    except Exception as error:
        from tracejury.trajectory import TracejuryError

        # A fault of ours must not exit 1, which says that the agent failed.
        if isinstance(error, TracejuryError):
            complain(error)
        else:
            sys.excepthook(type(error), error, error.__traceback__)
        sys.exit(Exit.NOT_EVALUATED)
