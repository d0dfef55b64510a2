"""The CPU time of each page at a million spans, on Linux. Exits with 1 on a miss.

Making the store takes most of an hour on two cores, since every run is really scored.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.collector.measuring import adopt_orphans
from benchmarks.collector.servers import Tracejury
from benchmarks.pages.fleet import fill
from benchmarks.pages.measuring import LIMIT, Ui, in_the_browser, page_costs, pages_of, serving


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.pages", description=__doc__)
    parser.add_argument("--store", type=Path, help="keep the store here, or use the one that is")
    parser.add_argument("--runs", type=int, default=50_000, help="of 20 spans each")
    options = parser.parse_args()
    adopt_orphans()
    with tempfile.TemporaryDirectory() as folder:
        db = (options.store or Path(folder, "store.duckdb")).absolute()
        spans = fill(db, options.runs)
        pages = pages_of(db)
        with serving(Tracejury(), db) as url:
            served = page_costs(url, pages)
            loads = in_the_browser(url, pages)
        with serving(Ui(), db) as url:
            alone = page_costs(url, pages)
    print(f"CPU-seconds a page at {spans:,} spans: the mean, and the first time it is asked for")
    print(f"{'':42}{'serve':>14}{'ui':>14}")
    for name in pages:
        costs = (f"{it[name].mean:8.2f}{it[name].first:6.2f}" for it in (served, alone))
        is_missed = max(served[name].mean, alone[name].mean) >= LIMIT
        print(f"{name:42}{''.join(costs)}{'  MISSED' * is_missed}")
    for name, seconds in loads.items():
        print(f"Seconds in Chromium, {name}: {seconds:.2f}")
    return int(max(cost.mean for each in (served, alone) for cost in each.values()) >= LIMIT)


if __name__ == "__main__":
    sys.exit(main())
