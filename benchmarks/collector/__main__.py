"""Measure `tracejury serve` beside MLflow, on Linux. Exits with 1 on a miss, and 3 on an error.

CPU time is the user and system time of all of a server's processes. The stores are made in TMPDIR,
which should be on a real disk with 3 GB free.
"""

import argparse
import signal
import sys
from pathlib import Path

from benchmarks.collector.comparisons import Plan, ingest, single_spans, start_up
from benchmarks.collector.large_store import large_store
from benchmarks.collector.measuring import adopt_orphans
from benchmarks.collector.report import Figure, table
from benchmarks.collector.servers import BenchmarkError
from tracejury.trajectory import TracejuryError

_PARTS = {"ingest": ingest, "start": start_up, "single": single_spans, "large": large_store}


def main() -> int:
    options = _options()
    plan = Plan(options.peer, options.size, options.score_seconds)
    adopt_orphans()
    # The servers have process groups of their own, so only our unwinding stops them.
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)
    figures: list[Figure] = []
    try:
        for part in options.part or _PARTS:
            print(f"Measuring: {part}", file=sys.stderr)
            figures.extend(_PARTS[part](plan))
    except (BenchmarkError, TracejuryError, OSError) as error:
        print(f"Could not measure: {error}", file=sys.stderr)
        return 3
    except KeyboardInterrupt:
        return 130
    finally:
        print(table(figures))
    if plan.size < 1 or plan.score_seconds:
        print("This run was shortened. The targets are meant for a full one.")
    return int(any(figure.result == "MISSED" for figure in figures))


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.collector", description=__doc__)
    add = parser.add_argument
    add("--peer", type=Path, metavar="MLFLOW", help="the mlflow command; without it, no ratios")
    add("--part", action="append", choices=_PARTS, help="run only this part; may be repeated")
    add("--size", type=_positive, default=1.0, help="the share of the spans to send, such as 0.1")
    add("--score-seconds", type=_positive, metavar="N", help="score the large store for N s only")
    options = parser.parse_args()
    if sys.platform != "linux":
        parser.error("only Linux accounts for all of a server's processes")
    return options


def _positive(text: str) -> float:
    if not 0 < (number := float(text)) < float("inf"):
        raise argparse.ArgumentTypeError("must be a number above 0")
    return number


if __name__ == "__main__":
    sys.exit(main())
