"""Where the command starts. The hook runs before every tool call, and cannot wait for typer."""

import sys


def main() -> None:
    if sys.argv[1:2] == ["hook"]:
        from tracejury.cli._hook import run_hook

        sys.exit(run_hook(sys.argv[2:]))
    from tracejury.cli._app import main as run_command

    run_command()
