"""Turn tau-bench runs into chat input, one run a line, each with its expected calls as a case.

python benchmarks/tau_to_chat.py "$TRACEJURY_DATA/tau_bench/gpt-4o-airline.jsonl.gz" > runs.jsonl
"""

import argparse
import gzip
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any


def chats(path: Path) -> Iterator[dict[str, Any]]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        for run in map(json.loads, lines):
            expected = [
                {"tool_name": action["name"], "arguments": action["kwargs"]}
                for action in run["info"]["task"]["actions"]
            ]
            yield {
                "id": f"task-{run['task_id']}-trial-{run['trial']}",
                "messages": run["traj"],
                "case": {"case_id": f"task-{run['task_id']}", "expected_tool_calls": expected},
            }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path, help="tau-bench runs, as gzipped JSON Lines")
    for chat in chats(parser.parse_args().runs):
        print(json.dumps(chat))
