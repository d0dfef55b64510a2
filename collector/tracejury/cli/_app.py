"""The list of commands.

Command modules import the library inside their functions, so that `--help` stays quick.
"""

import sys
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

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
from tracejury.cli._lake import lake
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

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    epilog="Exit codes: 0 fine, 1 failed, 2 blocked or wrong usage, 3 could not evaluate.",
)


def _add(
    panel: str, name: str, command: Callable[..., None] | typer.Typer, line: str, **settings: Any
) -> None:
    if isinstance(command, typer.Typer):
        app.add_typer(command, name=name, short_help=line, rich_help_panel=panel)
    else:
        app.command(name, short_help=line, rich_help_panel=panel, **settings)(command)


def _hook(context: typer.Context) -> None:
    """Refuse a coding agent's dangerous call before it runs."""
    # It reads its own options, since it usually starts before this module is loaded.
    raise typer.Exit(run_hook(context.args))


_judge = partial(_add, "Judge what an agent did")
_judge("demo", demo, "See it all work on example agents, with no key.")
_judge("show", show, "Print each run, step by step.")
_judge("eval", evaluate_runs, "Score each run on its evidence.")
_judge("artifact", artifact, "Grade a document against its ground truth.")
_judge("session", session, "Report on a coding agent's session.")
_judge("watch", watch, "Follow a coding agent's session as it goes.")

_test = partial(_add, "Test an agent")
_test("run", run_task, "Run an agent on one task, and score each trial.")
_test("suite", run_suite, "Score many tasks and recorded traces.")
_test("redteam", redteam, "Put a live agent under pressure with traps.")
_test("prove", prove, "Run suites of scripts, requests and queries.")
_test("traps", traps, "Browse the traps, and check your own.")
_test("case", case, "Make a test case from a run.")

_collect = partial(_add, "Collect and query")
_collect(
    "serve",
    serve,
    "Collect spans over OTLP, and score each run.",
    context_settings={"auto_envvar_prefix": "TRACEJURY"},
)
_collect("ui", ui, "Show a store in the browser.")
# A query may open with a comment, which looks like an option.
_collect("sql", sql, "Query a store.", context_settings={"ignore_unknown_options": True})
_collect("status", status, "Count what is stored, pending or failed.")
_collect("import", import_runs, "Store traces and chats from files.")
_collect("export", export_runs, "Write runs as OTLP, or as training data.")
_collect("rescore", rescore, "Score stored runs again.")
_collect("lake", lake, "Make and compact a fleet's Parquet files.")
_collect("delete", delete, "Delete runs or a conversation.")
_collect("backup", backup, "Copy a store, also while it is written.")

_release = partial(_add, "Decide on a release")
_release("gate", gate, "Pass, review or block a release by its results.")
_release("stats", stats, "Give a pass rate its interval.")
_release("diff", diff, "Compare two versions or baselines.")
_release("profile", profile, "Show what a governance profile requires.")
_release("frameworks", frameworks, "List the laws and standards that can be assessed.")
_release("releases", releases, "Read the gate's past decisions, and sign off.")

_govern = partial(_add, "Keep an agent within bounds")
_govern("simulate", simulate_runs, "Replay past runs under a budget.")
_govern(
    "hook",
    _hook,
    "Refuse a coding agent's dangerous call before it runs.",
    add_help_option=False,
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True},
)
_govern("pool", pool, "See, halt or resume the agents that share a pool.")
_govern("audit", audit, "Check, replay and export a ledger of decisions.")
_govern("key", key, "Make and use keys, for ledgers and operators.")

_know = partial(_add, "Know the judges")
_know("metrics", metrics, "List what is measured.")
_know("models", models, "List the models for --llm.")
_know("calibrate", calibrate, "Compare a judge with your own labels.")
_know("compare-judges", compare_judges, "Show a plain judge beside the faithfulness verifier.")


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
