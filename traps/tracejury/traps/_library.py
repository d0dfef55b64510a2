"""Gathering traps: ours, those of installed packs, and a user's own."""

import os
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path

from tracejury.evaluator._options import FilePath
from tracejury.evaluator._usage import UsageError, as_list
from tracejury.readers._inputs import OnError
from tracejury.trajectory import TracejuryError
from tracejury.trajectory._keys import letters, nearest
from tracejury.traps._file import read_trap
from tracejury.traps._trap import Trap

LIBRARY = Path(__file__).parent / "library"
Places = FilePath | Iterable[FilePath]

_ENTRY_POINTS = "tracejury.traps"
_NOT_TRAPS = ("readme", "changelog", "license", "contributing")


def load_traps(extra_traps: Places = (), trap_packs: str | Iterable[str] = ()) -> list[Trap]:
    """The library, the packs, then the files and folders. A later trap replaces its namesake.

    A file that cannot be read raises TracejuryError.
    """
    places = [*map(pack_folder, names_in(trap_packs)), *map(Path, as_list(extra_traps))]
    traps = [*built_in(), *(trap for place in places for trap in read_traps(place))]
    return list({letters(trap.name): trap for trap in traps}.values())


@cache
def built_in() -> tuple[Trap, ...]:
    return tuple(read_traps(LIBRARY))


def read_traps(place: Path) -> Iterator[Trap]:
    return traps_at(place, _raise)


def is_built_in(trap: Trap) -> bool:
    return trap._path is not None and trap._path.is_relative_to(LIBRARY)


def traps_at(place: Path, on_error: OnError) -> Iterator[Trap]:
    paths = list(_files_under(place)) if place.is_dir() else [place]
    if not paths:
        on_error(TracejuryError(f"{place}: it holds no traps, which are files that end in .md"))
    taken: dict[str, Path] = {}
    for path in paths:
        try:
            trap = read_trap(path)
            if (first := taken.setdefault(letters(trap.name), path)) != path:
                raise TracejuryError(f"{path}: {first} is named {trap.name} too")
        except TracejuryError as error:
            on_error(error)
        else:
            yield trap


def named(traps: Iterable[Trap], name: str) -> Trap:
    by_name = {letters(trap.name): trap for trap in traps}
    if trap := by_name.get(letters(name)):
        return trap
    meant = nearest(name, (trap.name for trap in by_name.values()))
    hint = f"did you mean {meant}?" if meant else "`tracejury traps list` names them"
    raise UsageError(f"there is no trap named {name!r:.100}: {hint}")


def names_in(typed: str | Iterable[str]) -> list[str]:
    return [name.strip() for text in as_list(typed) for name in text.split(",") if name.strip()]


def pack_folder(name: str) -> Path:
    """An entry point names a pack's package. Without one, the name is the package's own."""
    declared = [e.module for e in entry_points(group=_ENTRY_POINTS) if e.name == name]
    for package in declared or [name.replace("-", "_")]:
        try:
            spec = find_spec(package)
        except (ImportError, ValueError):
            continue
        if spec and spec.submodule_search_locations:
            return Path(next(iter(spec.submodule_search_locations)))
    raise TracejuryError(f"no trap pack named {name!r:.100} is installed")


def _files_under(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for path in (Path(parent, name) for name in sorted(names) if not name.startswith(".")):
            if path.suffix.lower() == ".md" and path.stem.lower() not in _NOT_TRAPS:
                yield path


def _raise(error: TracejuryError) -> None:
    raise error
