"""`tracejury models`."""

import sys
from functools import partial
from typing import Annotated, Any

import typer

from tracejury.cli._checking import with_plan
from tracejury.cli._exit import worst
from tracejury.cli._options import Format, OutputFormat
from tracejury.cli._output import Outcome, stderr, stdout


@partial(with_plan, only=("env_file",))
def models(
    options: dict[str, Any],
    text: Annotated[str, typer.Argument(help="Only the models with this in their name.")] = "",
    whole: Annotated[bool, typer.Option("--all", help="Those with no key too.")] = False,
    output: Format = OutputFormat.TEXT,
) -> None:
    """List the models for --llm: those whose key is set, and those of your own servers."""
    from tracejury.workflows._models import models_table
    from tracejury.writers._table import write_json, write_table

    outcome = Outcome()
    table = models_table(text, options["env_file"], outcome.problem, whole=whole)
    if output is OutputFormat.JSON:
        write_json(table, sys.stdout)
    else:
        write_table(table, stdout)
        stderr.print(
            "Prices are for a million tokens. A model is ready once its key is set, such as "
            "OPENAI_API_KEY.\nFor a local server, set OLLAMA_API_BASE or OPENAI_BASE_URL.",
            soft_wrap=True,
        )
    raise typer.Exit(worst(outcome.codes))
