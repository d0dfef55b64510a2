"""What a file is for, by its path."""

import re
from typing import Literal

from tracejury.screens._place import Place

Purpose = Literal["source", "test", "doc", "env"]

_TEST_FOLDERS = frozenset(
    ("test", "tests", "spec", "specs", "e2e", "testdata", "fixture", "fixtures", "mocks")
)
_TEST_WORDS = frozenset(("test", "tests", "spec", "conftest", "fixture", "fixtures"))
_TEMPLATES = frozenset(("example", "sample", "template", "dist", "tpl", "defaults"))
_DOCS = ("md", "mdx", "markdown", "rst", "adoc", "readme")
_SUFFIXES = {
    "py": "py pyw",
    "js": "js jsx mjs cjs ts tsx mts cts vue svelte",
    "c": "c h cc cpp cxx hpp",
    "ex": "ex exs",
    "rb": "rb rake",
    "kt": "kt kts",
    **{each: each for each in ("go", "java", "php", "rs", "cs")},
}
_LANGUAGES = {suffix: name for name, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}


def purpose_of(path: str, place: Place) -> Purpose:
    """`env` is a file of local settings, which is where a secret belongs."""
    *folders, name = place.shown(path).split("/")
    words = re.split(r"[._-]", name.lower())
    is_example = words[0] in ("example", "examples") and not language_of(name)
    if is_example or _TEMPLATES.intersection(name.lower().split(".")[1:]):
        return "doc"
    if name.startswith(".env") or name.endswith(".env") or name == ".dev.vars":
        return "doc" if _TEMPLATES.intersection(words) else "env"
    places = {folder.lower().strip("_").rpartition(".")[2] for folder in folders}
    is_named_so = _TEST_WORDS.intersection(words[:-1]) or name.split(".")[0].endswith(
        ("Test", "Tests")
    )
    if is_named_so or places & _TEST_FOLDERS:
        return "test"
    return "doc" if words[-1] in _DOCS or places & {"doc", "docs"} else "source"


def language_of(path: str) -> str | None:
    return _LANGUAGES.get(suffix_of(path))


def name_of(path: str) -> str:
    return path.rpartition("/")[2].lower()


def suffix_of(path: str) -> str:
    return name_of(path).rpartition(".")[2]
