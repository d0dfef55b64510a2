"""The results that `stats` and `diff` were pointed at: in files, in a store, or as counts."""

import re
from dataclasses import replace
from os.path import lexists
from pathlib import Path

from tracejury.readers._sources import STANDARD_INPUT
from tracejury.scoring._results import Result, read_baseline
from tracejury.store._selection import Selection
from tracejury.trajectory import TracejuryError

_COUNTS = re.compile(r"([0-9]{1,18}) ?/ ?([0-9]{1,18})")
_MOST_COUNTED = 100_000


def counts_in(name: str) -> tuple[int, int] | None:
    """Passes and runs, written as 41/50."""
    found = None if lexists(name) else _COUNTS.fullmatch(name.strip())
    return (int(found[1]), int(found[2])) if found else None


def results_named(name: str, db: Path | None, url: str | None, among: Selection) -> list[Result]:
    """Those of a file or of counts, or else, where a store is given, of a version."""
    if counts := counts_in(name):
        passed, runs = counts
        if not passed <= runs <= _MOST_COUNTED:
            raise TracejuryError(f"{name}: give the passes, then up to {_MOST_COUNTED:,} runs")
        return [Result(verdict="pass")] * passed + [Result(verdict="fail")] * (runs - passed)
    if name == STANDARD_INPUT or lexists(name) or not (db or url):
        return read_baseline(name)
    return stored_results(db, url, replace(among, agent_version=name))


def stored_results(db: Path | None, url: str | None, selection: Selection) -> list[Result]:
    from tracejury.collector import connect  # DuckDB, which files alone do not need.

    with connect(db, url=url) as store:
        results = list(map(Result.of, store.reports(selection)))
    if not results:
        version = selection.agent_version
        raise TracejuryError(
            f"no scored run of version {version} matches" if version else "no scored run matches"
        )
    return results
