"""Where the command starts. The hook runs before every tool call, and cannot wait for typer."""

import gc
import sys


def main() -> None:
    if sys.argv[1:2] == ["hook"]:
        code = _hook(sys.argv[2:])
        gc.freeze()  # Spares the search for garbage when Python exits.
        sys.exit(code)
    from tracejury.cli._app import main as run_command

    run_command()


def _hook(words: list[str]) -> int:
    try:
        from tracejury.cli._hook import run_hook

        return run_hook(words)
    except (Exception, KeyboardInterrupt) as error:
        # Python would exit with 1, after which the agent runs the call.
        cause = error if isinstance(error, ImportError) else type(error).__name__
        sys.stderr.write(f"tracejury refused this call, as the hook could not start: {cause}\n")
        return 2
