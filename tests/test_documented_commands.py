"""Every command and flag that the manual names is one that `tracejury` has."""

import re
from functools import cache
from pathlib import Path

import pytest
from typer.main import get_command

from tracejury.cli._app import app
from tracejury.cli._hook import _parser as hook_parser

ROOT = Path(__file__).parent.parent
PAGES = [
    ROOT / "README.md",
    *sorted((ROOT / "docs").glob("*.md")),
    ROOT / "examples/README.md",
    ROOT / "examples/gated-agent/README.md",
]
BLOCK = re.compile(r"```(\w*)\n(.*?)```", re.DOTALL)
SPAN = re.compile(r"`([^`]+)`")
# Where a command may begin: not in `docker run --name tracejury`, nor in an import.
CALL = re.compile(r"""(?:^ *|[$|;&:] +|["'(]|bin/|=\S* )tracejury +(?=([a-z-].*))""", re.MULTILINE)
SIGNED_BY_A_LEDGER = "ledger HASH"
QUOTED = re.compile(r"""(?<=[ =])("[^"]*"|'[^']*')""")
END_OF_COMMAND = re.compile(r""" [|#>]|&&|[;"')]""")
FLAG = re.compile(r"(?<![^\s\[])--?[a-zA-Z][\w-]*")


@cache
def tracejury():
    return get_command(app)


def flags_of(command):
    if command.name == "hook":  # It reads its own options.
        return set(FLAG.findall(hook_parser().format_help()))
    return {"--help"}.union(*(each.opts + each.secondary_opts for each in command.params))


def flags_beneath(command):
    return flags_of(command).union(*map(flags_beneath, getattr(command, "commands", {}).values()))


def unknown_in(arguments):
    arguments = END_OF_COMMAND.split(QUOTED.sub("TEXT", arguments))[0]
    command = tracejury()
    for word in arguments.split():
        if word.startswith("-") or not hasattr(command, "commands"):
            break
        names = re.split(r"\\?\|", word)
        if unknown := [name for name in names if name not in command.commands]:
            return unknown
        command = command.commands[names[0]]
    return [flag for flag in FLAG.findall(arguments) if flag not in flags_of(command)]


def faults_of(text):
    blocks = [code for language, code in BLOCK.findall(text) if language != "text"]
    spans = [span.replace("\n", " ") for span in SPAN.findall(BLOCK.sub("", text))]
    calls = CALL.findall("\n".join(blocks + spans).replace("\\\n", " "))
    calls = [call for call in calls if call != SIGNED_BY_A_LEDGER]
    return [(call, unknown) for call in calls if (unknown := unknown_in(call))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_a_pages_commands_exist_and_take_its_flags(page):
    assert faults_of(page.read_text(encoding="utf-8")) == []


@pytest.mark.parametrize("page", ["README.md", "docs/migrating.md"])
def test_a_flag_that_is_named_alone_belongs_to_some_command(page):
    prose = BLOCK.sub("", (ROOT / page).read_text(encoding="utf-8"))
    # A table's first column holds the other tools' flags.
    ours = re.sub(r"^\|[^|]*", "", prose, flags=re.MULTILINE)
    named = {flag for span in SPAN.findall(ours) if span[0] == "-" for flag in FLAG.findall(span)}
    assert named - flags_beneath(tracejury()) == set()


@pytest.mark.parametrize(
    ("text", "unknown"),
    [
        ("Run `tracejury evaluate`.", "evaluate"),
        ("| `tracejury traps lsit [--tag T]` |", "lsit"),
        ("`tracejury hook --deny .env --turns 3`", "--turns"),
        ('```sh\ntracejury run --solver-cmd "a --b" \\\n    --times 3  # --c\n```', "--times"),
        ('```toml\nrun = "tracejury serve --prot 1"\n```', "--prot"),
        ("```console\n$ tracejury show a | tracejury eval - --case=c --x\n```", "--x"),
    ],
)
def test_a_slip_is_found(text, unknown):
    assert [names for _, names in faults_of(text)] == [[unknown]]
