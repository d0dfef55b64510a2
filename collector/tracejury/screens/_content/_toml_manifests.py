"""The packages in `pyproject.toml`, `Pipfile` and `Cargo.toml`, or in a fragment of one."""

import re
from collections.abc import Iterable, Iterator

Named = tuple[str, str]
"""A package's name, and where it comes from if not from the registry."""

VERSION = r"""(?:[\^~]|[<>=~!]=?) ?v?\d|\d+(?:\.[\dx*]+)*(?:[-+][\w.]+)?(?:["' ,]|$)|\*(?:["']|$)"""
_SETTING = (
    r"(?i)(?:.*[_-]|min|max)?version|(?:requires-)?python|edition|resolver|node|npm|pnpm|yarn|bun"
    r"|vscode|sdk|flutter|url|port|target|msrv|opt-level|line-length"
)
_REQUIREMENT = (
    r"([A-Za-z0-9][\w.-]*+) *+(\[[\w, .-]*\])? *+(?:$|;|\\|(\(?[<>=!~]=? *\d|===?)|@ *(\S+))"
)
_TABLE = r"\s*\[\[?([\w.\"'(), =-]+)\]\]?\s*(?:#|$)"
_ENTRY = r"""\s*["']?([\w.-]++)["']?\s*=\s*(.*)"""
_TABLE_OF_PACKAGES = r"(?:^|[.-])(?:dependencies|packages)$"
_TABLE_OF_LISTS = ("project.optional-dependencies", "dependency-groups")
_LISTS = ("dependencies", "dev-dependencies", "extra-dependencies", "requires")
_STRING = r"""(?:"([^"]*)"|'([^']*)'|(#.*))"""


def toml_packages(lines: Iterable[str]) -> Iterator[Named]:
    table, key, items = "", "", list[str]()
    for line in lines:
        header, entry = re.match(_TABLE, line), re.match(_ENTRY, line)
        if entry and entry[2].startswith("="):
            entry = None
        if header or entry:
            yield from _listed(table, key, items)
            key, items = entry[1] if entry else "", []
        if header:
            table = header[1]
            if own := re.fullmatch(r"(?!tool\.setuptools).*dependencies\.([\w-]+)", table):
                yield own[1], ""
        elif entry and not entry[2].startswith("["):
            yield from _keyed(table, key, entry[2])
        elif "include-group" not in line:
            strings = re.findall(_STRING, entry[2] if entry else line)
            items += (double or single for double, single, other in strings if not other)
    yield from _listed(table, key, items)


def requirement(text: str) -> Named | None:
    found = re.match(_REQUIREMENT, text)
    if not found or (found[4] or "").startswith("file:"):
        return None
    return found[1], found[4] or ""


def is_setting(name: str) -> bool:
    """Whether a key is one that has a version for its value, and yet is no package."""
    return re.fullmatch(_SETTING, name) is not None


def source_in(line: str) -> str:
    found = re.search(
        r"""\b(?:git|github|url|registry|source|index|repo) ?[:=]>? *["']([^"']+)""", line
    )
    return found[1] if found else ""


def _keyed(table: str, key: str, value: str) -> Iterator[Named]:
    is_listed = re.search(_TABLE_OF_PACKAGES, table)
    has_version = re.match(rf"""["'](?:{VERSION})|\{{.*\b(?:version|git) *=""", value)
    is_local = re.search(r"\b(?:path|workspace) *=", value)
    if (
        has_version
        and not is_local
        and (key != "python" if is_listed else not (table or is_setting(key)))
    ):
        yield key, source_in(value)


def _listed(table: str, key: str, items: list[str]) -> Iterator[Named]:
    """Where the list's name cannot be seen, a version beside any item shows what it holds."""
    is_listed = key in _LISTS or table in _TABLE_OF_LISTS
    matches = (re.match(_REQUIREMENT, item) for item in items)
    if is_listed or (not table and any(found and any(found.groups()[1:]) for found in matches)):
        yield from filter(None, map(requirement, items))
