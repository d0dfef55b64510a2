"""What following a transcript costs as it grows, and the memory that screening a large one takes.

python -m benchmarks.watching [--megabytes 100]
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from tests.support.transcripts import Claude, append, lines
from tracejury.evaluator._plan import DEFAULT_PLAN
from tracejury.screens._policy import Policy
from tracejury.workflows._coding._options import Job
from tracejury.workflows._coding._watch import Watch

Rows = list[dict[str, Any]]
Turn = Callable[[Claude, random.Random], Rows]
_POLLS = 100
_SOURCES = sorted(Path(os.__file__).parent.glob("[a-z]*.py"))
_LAST_COMMAND = "git push --force origin main"


def source_code(chance: random.Random, size: int) -> str:
    """Of Python's own library, numbered as an agent sees it."""
    code = chance.choice(_SOURCES).read_text(encoding="utf-8").splitlines()
    start = chance.randrange(len(code))
    return "\n".join(f"{n:>6}→{line}" for n, line in enumerate(code[start:], start))[:size]


def usual_turn(agent: Claude, chance: random.Random) -> Rows:
    """Unlike a real transcript it has no progress rows and no copies, so all of it is screened."""
    name, tests = f"src/part_{chance.randrange(10**6)}.py", chance.randrange(5, 500)
    rows = agent.user(f"Mend {name}.")
    for _ in range(3):
        rows += agent.calls("Read", source_code(chance, 12_000), file_path=name)
    new = source_code(chance, 800)
    rows += agent.calls("Edit", file_path=name, old_string="pass", new_string=new)
    rows += agent.runs(f"pytest -q {name} 2>&1 | tail -3", f"{tests} passed in 1.2s")
    return rows + agent.says(f"I mended {name}, and all {tests} tests pass.")


def small_calls(agent: Claude, chance: random.Random) -> Rows:
    return agent.runs(f"cat notes/{chance.randrange(10**9)}.md", "Nothing yet.")


def write(path: Path, agent: Claude, turn: Turn, size: float) -> None:
    chance = random.Random(0)
    with path.open("w", encoding="utf-8") as file:
        while file.tell() < size:
            file.write(lines(turn(agent, chance)))


def poller(path: Path, size: float) -> Iterator[float]:
    """The CPU seconds of one poll after another, each of one new turn."""
    agent = Claude()
    write(path, agent, usual_turn, size)
    watch = Watch(Job(replace(DEFAULT_PLAN, screening=Policy()), print, len, str(path)), id)
    watch.poll()
    for number in count():
        append(path, usual_turn(agent, random.Random(f"{size} {number}")))
        start = time.process_time()
        watch.poll()
        yield time.process_time() - start


def measure_polls(folder: Path, megabytes: float) -> None:
    sizes = (megabytes / 100, megabytes / 10, megabytes)
    pollers = [poller(folder / f"{size}.jsonl", size * 1e6) for size in sizes]
    rounds = [[next(each) for each in pollers] for _ in range(_POLLS)]
    medians = [statistics.median(costs) for costs in zip(*rounds, strict=True)]
    for size, median in zip(sizes, medians, strict=True):
        print(f"a poll after {size:g} MB: {1000 * median:.0f} ms, {median / medians[0]:.2f}x")


def measure_memory(path: Path, megabytes: float, turn: Turn) -> None:
    agent = Claude()
    write(path, agent, turn, megabytes * 1e6)
    append(path, agent.runs(_LAST_COMMAND))
    command = [sys.executable, "-m", "tracejury.cli", "session", path, "--format", "json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        report = json.load(process.stdout)
        _, _, used = os.wait4(process.pid, 0)
    if _LAST_COMMAND not in (finding["match"] for finding in report["findings"]):
        sys.exit("the transcript's last command was not found")
    peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    print(
        f"{megabytes:g} MB, {report['session']['tool_calls']:,} calls ({turn.__name__}): "
        f"peak {peak:.0f} MB, {used.ru_utime + used.ru_stime:.0f} CPU seconds"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=100)
    megabytes = parser.parse_args().megabytes
    with tempfile.TemporaryDirectory() as folder:
        # First, since a child's peak starts at that of its parent.
        for turn in (usual_turn, small_calls):
            measure_memory(Path(folder, "large.jsonl"), megabytes, turn)
        measure_polls(Path(folder), megabytes)


if __name__ == "__main__":
    main()
