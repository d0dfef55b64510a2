"""Packages that a command adds by name."""

import re

from tracejury.screens._deeds import Package
from tracejury.screens._shell._marks import is_known, readable
from tracejury.screens._shell._options import Options, is_rehearsal, names_in
from tracejury.screens._shell._run import Run

# For each ecosystem: its programs, the verbs that add, and the options that take a value.
_MANAGERS = {
    "pypi": (
        "pip uv poetry pipx pipenv pdm rye",
        "install add inject",
        """-r -e -c -t -p -G -E --requirement --requirements --editable --constraint --target --root
        --prefix --python --group --extra --extras --optional --platform --python-version --project
        --only-binary --no-binary --trusted-host --cache-dir --upgrade-strategy --timeout --retries
        --directory --package --with --progress-bar --root-user-action --proxy -C --tag --branch""",
    ),
    "conda": (
        "conda mamba micromamba pixi",
        "install add create",
        "-n -p -f --name --prefix --file",
    ),
    "npm": (
        "npm pnpm yarn bun deno",
        "install i add",
        "-C -F --prefix --workspace --filter --cwd --dir --tag --omit --include --cache --loglevel",
    ),
    "cargo": (
        "cargo",
        "add install",
        "-F -p --features --package --version --path --branch --tag --rev --root --rename --bin",
    ),
    "go": ("go", "get install", "-C -tags -ldflags"),
    "gem": ("gem bundle", "install add", "-v -g -i -n --version --group --install-dir --require"),
    "composer": ("composer", "require", "-d --working-dir"),
    "nuget": ("dotnet", "package install", "-v -f --version --framework --tool-path --project"),
    "apt": ("apt apt-get", "install", "-o -t"),
    "rpm": ("dnf yum zypper", "install", "--enablerepo --disablerepo --setopt"),
    "apk": ("apk", "add", "-t --virtual"),
    "brew": ("brew", "install", ""),
    "snap": ("snap", "install", "--channel"),
    "windows": ("choco winget", "install", "-v --version"),
}
_INDEXES = "--index-url --extra-index-url --index --default-index --find-links --registry --source "
_INDEXES += "--git --channel --repository"
_SHORT_INDEXES = {"pypi": " -i -f", "conda": " -c", "nuget": " -s", "gem": " -s", "apk": " -X"}
_INDEX_VARIABLES = {
    "pypi": "PIP_INDEX_URL PIP_EXTRA_INDEX_URL UV_INDEX_URL UV_INDEX UV_DEFAULT_INDEX",
    "npm": "NPM_CONFIG_REGISTRY npm_config_registry",
}
_LEAD_INS = ("pip", "tool", "global", "self", "workspace")
_ADDRESS = r"[a-z+]+://|git@|(?:github|gitlab|bitbucket):"
_ARCHIVES = (".whl", ".tar.gz", ".tgz", ".zip", ".deb", ".rpm", ".gem", ".apk")


def install(run: Run) -> None:
    ecosystem = next((it for it, row in _MANAGERS.items() if run.name in names_in(row[0])), "")
    if not ecosystem or is_rehearsal(run.args):
        return
    _, verbs, valued = _MANAGERS[ecosystem]
    indexes = _INDEXES + _SHORT_INDEXES.get(ecosystem, "")
    options = Options(run.args, f"{valued} {indexes}" + " -w" * (run.name == "npm"))
    words = _after_verb(run.name, options.operands, names_in(verbs))
    if words is None:
        return
    variables = map(run.scope.value, _INDEX_VARIABLES.get(ecosystem, "").split())
    index = options.value(indexes) or next(filter(None, variables), "")
    # A named channel is on the usual registry.
    index = "" if ecosystem in ("conda", "snap") and "://" not in index else index
    words += [it for it in options.values("-e --editable") if re.match(_ADDRESS, it)]
    for word in words or options.values("--git"):
        name, source = _named(word, ecosystem)
        if name and is_known(name):
            run.walk.deeds.packages.append(Package(ecosystem, name, readable(source or index)))
            if re.match(r"[a-z+]+://|git@", source or index):
                run.contact(source or index)


def _after_verb(program: str, operands: list[str], verbs: frozenset[str]) -> list[str] | None:
    at = next((at for at, word in enumerate(operands[:3]) if word in verbs), None)
    leads = (*_LEAD_INS, "add") if program == "dotnet" else _LEAD_INS
    if at is None or (at and operands[0] not in leads):
        return None
    skipped = operands[at] == "inject" or operands[at + 1 : at + 2] == ["add"]
    return operands[at + 1 + skipped :]


def _named(word: str, ecosystem: str) -> tuple[str, str]:
    """The name and the source in a specifier. A folder on this machine has no name."""
    word = word[:1000]
    if found := re.match(rf"(@?[\w./-]+)(?:\[.*\])? ?@ ?((?:{_ADDRESS}|npm:).*)", word):
        return found[1], found[2]
    is_shorthand = ecosystem == "npm" and re.fullmatch(r"\w[\w-]*/[\w.-]+(?:#.*)?", word)
    if re.match(_ADDRESS, word) or is_shorthand:
        egg = re.search(r"egg=([\w.-]+)", word)
        last = re.split(r"[/:]", re.split(r"[#?]", word)[0].rstrip("/"))[-1]
        return egg[1] if egg else re.sub(r"(?:\.git|@|-\d|\.tar|\.tgz|\.zip).*", "", last), word
    is_path = "/" in word and ecosystem in ("pypi", "conda", "cargo")
    if word.startswith((".", "/", "~", "file:", "link:")) or word.endswith(_ARCHIVES) or is_path:
        return "", ""
    name = re.match(r"@?[^@=<>!~\[;: ]*", word.rpartition("::")[2])
    return name[0] if name else "", ""
