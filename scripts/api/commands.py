"""The commands, with their arguments and options."""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from enum import EnumType
from functools import cache
from pathlib import Path
from typing import Any, get_args

import typer.main

from tracejury.cli._app import app
from tracejury.cli._hook import _parser

_TYPES = {bool: "", int: "INT", float: "NUMBER", Path: "PATH"}


@dataclass(frozen=True)
class Parameter:
    flags: tuple[str, ...]
    """Empty for an argument."""
    kind: str
    """A type in capitals, choices with bars between them, or nothing for a switch."""
    required: bool
    repeats: bool
    default: str
    metavar: str | None
    help: str | None

    def __str__(self) -> str:
        text = " ".join(filter(None, ["/".join(self.flags), self.kind]))
        text += f"={self.default}" if self.default else ""
        text += "..." if self.repeats else ""
        return f"<{text}>" if self.required else f"[{text}]"


@cache
def commands() -> dict[str, Any]:
    """By the words that are typed, with the groups and `tracejury` itself."""
    return dict(_walk("tracejury", typer.main.get_command(app)))


def _walk(words: str, command: Any) -> Iterator[tuple[str, Any]]:
    yield words, command
    for name, each in sorted(getattr(command, "commands", {}).items()):
        yield from _walk(f"{words} {name}", each)


def parameters(words: str) -> list[Parameter]:
    if words == "tracejury hook":
        return [_from_argparse(each) for each in _parser()._actions if each.dest != "help"]
    return [_from_typer(each) for each in commands()[words].params]


def _from_typer(given: Any) -> Parameter:
    annotation = given.type_descriptor.annotation
    [item] = get_args(annotation) or [annotation]
    if isinstance(item, EnumType):
        kind = "|".join(item)
    elif given.metavar and "|" in given.metavar and given.metavar.islower():
        kind = given.metavar
    else:
        kind = "PATH" if given.metavar == "FILE" else _TYPES.get(item, "TEXT")
    is_option = given.param_type_name == "option"
    return Parameter(
        flags=(*given.opts, *given.secondary_opts) if is_option else (),
        kind=kind,
        required=given.required,
        repeats=given.multiple or given.nargs == -1,
        default="" if given.default is None or item is bool else str(given.default),
        metavar=given.metavar,
        help=given.help,
    )


def _from_argparse(action: argparse.Action) -> Parameter:
    is_path = action.metavar in ("FILE", "DIR")
    return Parameter(
        flags=tuple(action.option_strings),
        kind="|".join(action.choices or ()) or ("PATH" if is_path else "TEXT"),
        required=action.required,
        repeats=isinstance(action, argparse._AppendAction),
        default=action.default or "",
        metavar=action.metavar,
        help=action.help,
    )
