"""The options that say what is checked, how it is weighed, and with which models."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from tracejury.cli._options import Llm

Command = Callable[..., None]


def _option(kind: Any, flag: str, metavar: str | None, text: str) -> Any:
    return Annotated[
        kind | None, typer.Option(flag, metavar=metavar, help=text, rich_help_panel="Checks")
    ]


# By the keywords of `evaluate`.
_OPTIONS = {
    "config": _option(Path, "--config", "FILE", "Any of these options, in YAML or JSON."),
    "llm": Llm,
    "checks": _option(list[str], "--checks", "NAME,...", "Only these metrics, or the jury."),
    "weights": _option(list[str], "--weight", "METRIC=N", "A metric's weight in the score."),
    "thresholds": _option(
        list[str], "--threshold", "NAME=N", "Such as pass=85, fail=50 or faithfulness=0.9."
    ),
    "limits": _option(
        list[str], "--limit", "NAME=N", "For steps, tool_calls, seconds, tokens or usd in a run."
    ),
    "scorers": _option(list[str], "--scorer", "FILE.py:NAME", "A function of yours, as a metric."),
    "baseline": _option(Path, "--baseline", "FILE", "Earlier results, to measure stability by."),
    "patterns": _option(list[Path], "--patterns", "FILE", "A pack of your own injection patterns."),
    "deep": _option(
        bool, "--deep", None, "Have --llm check the choice of tools, and what the user authorised."
    ),
    "verifier": _option(
        str,
        "--verifier",
        "rules|entailment|llm",
        "What reads the claims that the rules leave open: a local model, or --llm.",
    ),
    "entailment_model": _option(
        str, "--entailment-model", "NAME", "A folder, or a model on the Hugging Face Hub."
    ),
}


def with_plan(command: Command, only: tuple[str, ...] = tuple(_OPTIONS)) -> Command:
    """Gives a command these options. It gets them as a `plan`, or as they are in `options`."""
    own = dict(inspect.signature(command).parameters)
    wants_a_plan = own.pop("plan", None) is not None
    own.pop("options", None)

    @wraps(command)
    def run(**given: Any) -> None:
        from tracejury.evaluator._options import make_plan

        options = {name: given.pop(name) for name in only}
        for name in options.keys() & {"weights", "thresholds", "limits"}:
            options[name] = _pairs(options[name] or [])
        with _as_usage_errors():
            command(
                **given, **{"plan": make_plan(**options)} if wants_a_plan else {"options": options}
            )

    keyword = inspect.Parameter.KEYWORD_ONLY
    added = [inspect.Parameter(n, keyword, default=None, annotation=_OPTIONS[n]) for n in only]
    vars(run)["__signature__"] = inspect.Signature([*own.values(), *added])
    run.__annotations__ = {each.name: each.annotation for each in (*own.values(), *added)}
    return run


def _pairs(typed: list[str]) -> dict[str, str]:
    pairs = [pair.partition("=") for each in typed for pair in each.split(",")]
    if bare := [name for name, sign, _ in pairs if not sign]:
        raise typer.BadParameter(f"{bare[0]!r} is not of the form NAME=NUMBER")
    return {name.strip(): value for name, _, value in pairs}


@contextmanager
def _as_usage_errors() -> Iterator[None]:
    from tracejury.evaluator._usage import UsageError

    try:
        yield
    except UsageError as error:
        raise typer.BadParameter(str(error)) from None
