"""The page."""

import re
import textwrap
from collections.abc import Iterable
from types import SimpleNamespace

import duckdb

from scripts.api.commands import commands, parameters
from scripts.api.source import ROOT, files
from scripts.api.stubs import keys_of, python_api
from tracejury.collector._metrics import Metrics
from tracejury.collector._signals import SIGNALS
from tracejury.collector._status import Running, Status
from tracejury.store._schema import PUBLIC_TABLES, SCHEMA, VIEWS
from tracejury.web._routes import PAGES

PAGE = ROOT / "docs/api.md"
_INTRODUCTION = """\
# The public API

What is listed here stays: later versions add to it, and take nothing away. Other Python names are
private, with or without an underscore, and so are other routes and tables. The other pages say
what each thing does, and list the keys of other files. A case's keys are the fields of `Case`.

`make api` writes this page. It refuses if something listed has gone, or has changed in a way that
breaks a caller, and a test fails until the page matches the code.

[Commands](#commands) · [Routes](#routes) · [Metrics](#metrics) · [Settings](#settings) ·
[SQL](#sql) · [Python](#python)
"""
# The others serve only our own commands and forms.
_ROUTES = (
    *("POST /v1/traces", "POST /v1/logs", "POST /api/sql"),
    *("GET /healthz", "GET /readyz", "GET /metrics"),
    *("GET /", "GET /runs", "GET /runs/ID", "GET /traces/ID", "GET /releases", "GET /sql"),
    "GET /try",
)
_VARIABLES = (
    *("CONFIG", "DB", "GATE_WEBHOOK", "LLM", "LLM_CACHE", "MASK_KEY", "READ_TOKEN", "SEED"),
    *("SEND_TOKEN", "TARGET_KEY", "TOKEN", "TRIAL"),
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
        "## Metrics\n",
        "Each with its type and its labels. See [what they mean](operations.md#metrics).\n",
        _block("text", "\n".join(_metrics())),
        "## Settings\n",
        "### The collector\n",
        "The keys of its [file](operations.md), and the keywords of `Collector`. The defaults are"
        "\n`Collector`'s; the file's page has those of `serve`.\n",
        _block("pyi", keys_of("tracejury.collector._settings", "Settings")),
        "### An evaluation\n",
        "The keys of [`--config`](evaluation.md#options). The collector takes them too.\n",
        _block("pyi", keys_of("tracejury.evaluator._options", "OptionsFile")),
        "### A red-team run\n",
        "The keywords of [`redteam`](redteam.md), besides those of `evaluate`.\n",
        _block("pyi", keys_of("tracejury.workflows._redteam._options", "Settings")),
        "### A policy\n",
        "The keys of a [gate's policy](gates.md#the-policy).\n",
        _block("pyi", keys_of("tracejury.gate._policy", "Policy")),
        "### A policy's waiver\n",
        _block("pyi", keys_of("tracejury.gate._waivers", "Waiver")),
        "### Environment variables\n",
        "Besides these, `serve` reads each of its options from `TRACEJURY_<OPTION>`, or under its"
        " key above:\n`--weight` from `TRACEJURY_WEIGHT`, or else `TRACEJURY_WEIGHTS`.\n",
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


def _metrics() -> Iterable[str]:
    store = SimpleNamespace(bytes=0, longest_wait=0, unscored={})
    status = Status(store, Running(0, None, None, None, 0, 0, {}, 0, []))
    for each in sorted(Metrics(lambda: status).collect(), key=lambda each: each.name):
        name = f"{each.name}_total" if each.type == "counter" else each.name
        # A family with no samples yet tells its labels in no other way.
        yield "\n    ".join([f"{name} {each.type}", *each._labelnames])


def _tables() -> Iterable[str]:
    with duckdb.connect() as database:
        database.execute(f"{SCHEMA} {VIEWS}")
        for table in sorted(PUBLIC_TABLES):
            columns = database.execute(f"DESCRIBE {table}").fetchall()
            yield "\n    ".join([table, *(f"{name} {kind}" for name, kind, *_ in columns)])
