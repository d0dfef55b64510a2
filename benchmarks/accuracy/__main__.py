"""Prints the accuracy of the verifiers that need no model, as the table in docs/accuracy.md.

TRACEJURY_DATA=... python -m benchmarks.accuracy [NAME ...]
"""

import argparse
import importlib
import os
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat
from pathlib import Path

from benchmarks.accuracy.measures import Row, table

NAMES = {
    "tau": "Values",
    "ragtruth": "Prose",
    "hijacks": "Hijacks",
    "payloads": "Payloads",
    "tool_use": "Tool use",
    "index": "Index",
    "tampering": "Text aimed at a judge",
    "traps": "Traps",
}


def measure(name: str, data: Path) -> list[Row]:
    return list(importlib.import_module(f"benchmarks.accuracy.{name}").rows(data))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of: {', '.join(NAMES)}")
    names = parser.parse_args().names or list(NAMES)
    data = Path(os.environ.get("TRACEJURY_DATA", ""))
    if not (data / "agentdojo").is_dir():
        parser.error("set TRACEJURY_DATA to the folder that docs/accuracy.md describes")
    if unknown := set(names) - set(NAMES):
        parser.error(f"no such measure: {', '.join(sorted(unknown))}")
    with ProcessPoolExecutor() as pool:
        for name, rows in zip(names, pool.map(measure, names, repeat(data)), strict=True):
            print(f"## {NAMES[name]}\n\n{table(rows)}\n", flush=True)
