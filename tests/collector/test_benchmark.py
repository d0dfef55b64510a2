import os
import re
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(sys.platform != "linux", reason="the benchmark runs only on Linux")
@pytest.mark.stress
def test_the_benchmark_measures_a_real_collector_and_fails_on_a_miss(tmp_path):
    done = subprocess.run(
        [sys.executable, "-m", "benchmarks.collector", "--part=ingest", "--size=0.0001"],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"TMPDIR": str(tmp_path)},
        capture_output=True,
        text=True,
    )

    assert done.returncode == 1, done.stderr
    lines = (re.split(r"  +", line) for line in done.stdout.splitlines())
    rows = {name: cells for name, *cells in lines}
    assert rows["Spans a CPU-second, --no-score"][1:] == [">= 12x", "no peer"]
    assert rows["Spans a CPU-second, scoring"][1:] == [">= 2x", "no peer"]
    # Forty spans cannot pay for the file's fixed blocks.
    assert rows["Bytes a span on disk, --no-score"][1:] == ["<= 700", "MISSED"]
    assert not list(tmp_path.iterdir())
