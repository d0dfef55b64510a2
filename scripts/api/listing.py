"""The page."""

import re
import textwrap
from collections.abc import Iterable

import duckdb

from scripts.api.commands import commands, parameters
from scripts.api.source import ROOT, files
from scripts.api.stubs import keys_of, python_api
from tracejury.collector._signals import SIGNALS
from tracejury.store._schema import PUBLIC_TABLES, SCHEMA, VIEWS
from tracejury.web._routes import PAGES

PAGE = ROOT / "docs/api.md"
_INTRODUCTION = """\
# The public API

What is listed here stays: later versions add to it, and take nothing away. Other Python names are
private, with or without an underscore, and so are other routes and tables. The other pages say
what each thing does, and list the [metrics](operations.md#metrics) and the keys of other files.

`make api` writes this page. It refuses if something listed has gone, or has changed in a way that
breaks a caller, and a test fails until the page matches the code.

[Commands](#commands) · [Routes](#routes) · [Settings](#settings) · [SQL](#sql) · [Python](#python)
"""
# The others serve only our own commands and forms.
_ROUTES = (
    *("POST /v1/traces", "POST /v1/logs", "POST /api/sql"),
    *("GET /healthz", "GET /readyz", "GET /metrics"),
    *("GET /", "GET /runs", "GET /runs/ID", "GET /traces/ID", "GET /releases", "GET /sql"),
    "GET /try",
)
_VARIABLES = (
    *("CONFIG", "DB", "GATE_WEBHOOK", "LLM", "LLM_CACHE", "MASK_KEY", "READ_TOKEN", "REHEARSAL"),
    *("SEED", "SEND_TOKEN", "TARGET_KEY", "TOKEN", "TRIAL"),
)
_WIDTH = 100


def page() -> str:
    source = "\n".join(path.read_text(encoding="utf-8") for path in files().values())
    variables = set(re.findall(r"TRACEJURY_(\w+)", source))
    parts = [
        _INTRODUCTION,
        "## Commands\n",
        "`<...>` is required and `[...]` is not. `/` separates an option's spellings, `=` gives its"
        " default, and\n`...` means that it repeats. See also [what they share](cli.md).\n",
        _block("text", "\n".join(map(_usage, commands()))),
        "## Routes\n",
        _block("text", "\n".join(_served(source))),
        "## Settings\n",
        "### The collector\n",
        "The keys of its [file](operations.md), and the keywords of `Collector`.\n",
        _block("pyi", keys_of("tracejury.collector._settings", "Settings")),
        "### An evaluation\n",
        "The keys of [`--config`](evaluation.md#options). The collector takes them too.\n",
        _block("pyi", keys_of("tracejury.evaluator._options", "OptionsFile")),
        "### Environment variables\n",
        "Besides these, `serve` reads each of its options from `TRACEJURY_<OPTION>`.\n",
        _block("text", "\n".join(f"TRACEJURY_{it}" for it in _VARIABLES if it in variables)),
        "## SQL\n",
        _block("text", "\n".join(_tables())),
        "## Python\n",
    ]
    for module, stub in python_api().items():
        parts += [f"### {module}\n", _block("pyi", stub)]
    return "\n".join(parts)


def _block(language: str, text: str) -> str:
    return f"```{language}\n{text}\n```\n"


def _entry(name: str, items: Iterable[str]) -> str:
    """No item is cut by the end of a line."""
    joined = " ".join(item.replace(" ", "\0") for item in items)
    lines = textwrap.wrap(joined, _WIDTH - 4, break_long_words=False, break_on_hyphens=False)
    return "\n    ".join([name, *lines]).replace("\0", " ")


def _usage(words: str) -> str:
    listed = sorted(parameters(words), key=lambda each: each.flags)
    return _entry(words, map(str, listed))


def _served(source: str) -> list[str]:
    # Doors are made only by a running collector, so they are read from its source.
    doors = re.findall(r'Door\(\s*"(\w+)",\s*"([^"]+)"', source)
    doors += [("POST", signal.http_path) for signal in SIGNALS]
    doors += [(each.method, re.sub(r"\{.*?\}", "ID", each.path)) for each in PAGES]
    return [route for route in _ROUTES if tuple(route.split()) in doors]


def _tables() -> Iterable[str]:
    with duckdb.connect() as database:
        database.execute(f"{SCHEMA} {VIEWS}")
        for table in sorted(PUBLIC_TABLES):
            columns = database.execute(f"DESCRIBE {table}").fetchall()
            yield "\n    ".join([table, *(f"{name} {kind}" for name, kind, *_ in columns)])
