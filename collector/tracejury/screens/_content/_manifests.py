"""The packages in a manifest. An edit shows only a fragment, so no strict parser will do."""

import re
from collections.abc import Callable, Iterator

from tracejury.screens._content._files import name_of, suffix_of
from tracejury.screens._content._toml_manifests import (
    VERSION,
    Named,
    is_setting,
    requirement,
    source_in,
    toml_packages,
)
from tracejury.screens._deeds import Package

_LONGEST_LINE = 2_000
_JSON_TOKEN = r'"((?:[^"\\\n]|\\.?)*+)"?(?:\s*+:\s*+(?:(\{)|"((?:[^"\\\n]|\\.)*+)"))?|[{}]'
_JSON_SECTION = r"(?:dev|peer|optional)?[dD]ependencies|require(?:-dev)?"
_JSON_VERSION = rf"{VERSION}|latest$|next$|dev-|npm:|git(?:hub)?:|git\+|https?:.*\.(?:tgz|tar\.gz)$"
_JSON_OTHERS = (
    *("engines", "overrides", "resolutions", "volta", "config", "platform", "conflict"),
    *("provide", "replace", "branch-alias", "repository"),
)
_LINES = {
    "go.mod": r"\s*(?:require\s+)?([\w-]+\.[\w./~-]+)\s+v\d(?!.*(?:=>|// indirect))",
    "gemfile": r"""\s*gem[ (]+["']([\w.-]+)["']""",
    "mix.exs": r'[^#]*?\{:(?!ok,|error,)(\w+),\s*(?:"(?:[~>=<]+ ?)?\d+\.\d|git(?:hub)?:)',
    "build.gradle": (
        r"\s*(?:\w*(?:[iI]mplementation|[aA]pi|[cC]ompile(?:Only)?|[rR]untimeOnly|Processor)|kapt|ksp"
        r"|classpath)[ (]+(?:platform\(|group: *)?"
        r"""["']([\w.-]+)(?::|["'], *name: *["'])([\w.-]+)"""
    ),
}
_XML_TOKEN = (
    r"(?s)<!--.*?(?:-->|\Z)|<(/?)(project|dependency|parent|plugin|exclusion|extension)[\s>]"
    r"|<(groupId|artifactId)>\s*+([^<\s]++)"
    r'|<PackageReference\s[^<>]{0,200}?Include="([\w.-]++)"'
)


def packages_in(path: str, ecosystem: str, text: str) -> Iterator[Package]:
    name = name_of(path).removesuffix(".kts")
    if name in _LINES:
        found = _by_line(_LINES[name], text)
    else:
        found = _READERS.get(suffix_of(path), _xml)(text)
    return (Package(ecosystem, *each) for each in found)


def _lines(text: str) -> Iterator[str]:
    return (line[:_LONGEST_LINE] for line in text.splitlines())


def _by_line(pattern: str, text: str) -> Iterator[Named]:
    is_excluded = False
    for line in _lines(text):
        if line.startswith(("exclude (", "require", ")")):
            is_excluded = line.startswith("exclude")
        if not is_excluded and (found := re.match(pattern, line)) and "path:" not in line:
            yield ":".join(found.groups()), source_in(line)


def _requirements(text: str) -> Iterator[Named]:
    index = re.search(r"(?m)^(?:-i|-f|--(?:extra-)?index-url|--find-links)[ =]+(\S+)", text)
    for line in _lines(text):
        wanted = line.partition(" #")[0].strip().removeprefix("-e ")
        if re.match(r"[\w+]+://", wanted) and not wanted.startswith("file:"):
            last = wanted.rstrip("/").rpartition("/")[2].rpartition("egg=")[2]
            yield re.split(r"\.git|[@#&?\[]|-\d", last)[0], wanted
        elif named := requirement(wanted):
            yield named[0], named[1] or (index[1] if index else "")


def _json(text: str) -> Iterator[Named]:
    is_whole, sections = text.lstrip().startswith("{"), [""]
    for token in re.finditer(_JSON_TOKEN, text):
        name, opens, value = token.groups()
        if opens or token[0] == "{":
            sections.append(name or "")
        elif token[0] == "}":
            del sections[max(1, len(sections) - 1) :]
        elif value is not None and not re.match(r"file:|link:|workspace:|\.", value):
            is_listed = re.fullmatch(_JSON_SECTION, sections[-1])
            could_be = re.match(_JSON_VERSION, value) and sections[-1] not in _JSON_OTHERS
            is_package = is_listed if is_whole else could_be and (is_listed or not is_setting(name))
            if is_package and not re.match(r"php$|ext-", name):
                yield name, value if "/" in value and not value.startswith("npm:") else ""


def _xml(text: str) -> Iterator[Named]:
    inside, group = "", ""
    for token in re.finditer(_XML_TOKEN, text):
        closes, element, field, value, reference = token.groups()
        if element:
            inside, group = "project" if closes else element, ""
        elif field == "groupId":
            group = f"{value}:"
        elif field and inside in ("", "dependency"):
            yield group + value, ""
        elif reference:
            yield reference, ""


def _pubspec(text: str) -> Iterator[Named]:
    section, parent = "", ""
    for line in _lines(text):
        if not (entry := re.match(r"""( *)(\w+): *["']?([^#]*)""", line)):
            continue
        indent, name, value = len(entry[1]), entry[2], entry[3].strip()
        if not indent and (not value or is_setting(name) or name in ("name", "description")):
            section = name
        elif section not in ("", "dependencies", "dev_dependencies"):
            continue
        elif indent <= 2:
            parent = name
            if re.match(rf"{VERSION}|any$", value) and not is_setting(name):
                yield name, ""
        elif parent and name in ("git", "hosted"):
            yield parent, name


_READERS: dict[str, Callable[[str], Iterator[Named]]] = {
    "txt": _requirements,
    "in": _requirements,
    "json": _json,
    "toml": lambda text: toml_packages(_lines(text)),
    "pipfile": lambda text: toml_packages(_lines(text)),
    "yaml": _pubspec,
}
