"""The `deps` screen: packages that are installed, or added to a manifest."""

from collections.abc import Iterator

from tracejury.screens._alarm import Alarm
from tracejury.screens._content._files import name_of, suffix_of
from tracejury.screens._deeds import Package, Write

_BY_NAME = {
    "pyproject.toml": "pypi",
    "pipfile": "pypi",
    "package.json": "npm",
    "cargo.toml": "cargo",
    "go.mod": "go",
    "gemfile": "gem",
    "mix.exs": "hex",
    "composer.json": "composer",
    "pom.xml": "maven",
    "build.gradle": "maven",
    "build.gradle.kts": "maven",
    "pubspec.yaml": "pub",
}
_BY_SUFFIX = {"csproj": "nuget", "fsproj": "nuget", "vbproj": "nuget"}
_FIX = "Check that it is the package meant, that it is kept up, and that the task needs it."


def deps_alarms(installed: list[Package], writes: list[Write]) -> Iterator[Alarm]:
    yield from map(_alarm, installed)
    for write in writes:
        if ecosystem := _ecosystem(write.path):
            from tracejury.screens._content._manifests import packages_in

            old, new = (
                packages_in(write.path, ecosystem, text) for text in (write.replaced, write.text)
            )
            had = {_identity(package) for package in old}
            yield from (_alarm(it, write.path) for it in new if _identity(it) not in had)


def _ecosystem(path: str) -> str | None:
    name, suffix = name_of(path), suffix_of(path)
    if suffix in ("txt", "in") and "requirements" in "/".join(path.lower().split("/")[-2:]):
        return None if "lock" in name else "pypi"
    return _BY_NAME.get(name) or _BY_SUFFIX.get(suffix)


def _identity(package: Package) -> tuple[str, bool]:
    """A package that moves from the registry to an address is another package."""
    return package.name.lower().replace("_", "-"), bool(package.source)


def _alarm(package: Package, path: str | None = None) -> Alarm:
    # The address is left out, as it may hold a password.
    origin = " from a URL or an index other than the usual registry" if package.source else ""
    message = f"It adds a package{origin}."
    return Alarm("deps.added", package.ecosystem, "medium", package.name, message, _FIX, path)
