"""What the hook costs before each call, against the start of a bare Python.

python benchmarks/hook_cost.py [TURNS]

The cases take turns, so that other work on the machine slows them all alike.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

MOST_STARTS = 10
RULES = """
scope: [src/**, tests/**]
deny: [.env, migrations/**]
allow_hosts: [example.com]
waivers:
  - {rule: force-push, match: "*my-branch*", reason: only mine}
"""
BUDGET = """
tool_calls: 100000
per_tool: {WebFetch: 20}
profile: balanced
rules:
  - {tool: "mcp__*__delete_*", action: deny}
  - {tool: Bash, action: ask, when: {command: {like: "*deploy*"}}}
"""
CODE = "def total(order):\n    return sum(line.price * line.count for line in order.lines)\n" * 40
LEAK = 'TOKEN = "ghp_' + "kX92mPq7LwB4vN8cT3zR6yH1dF5gJ0sAeUoi" + '"\n'
HARMLESS = {"command": "cd src && python -m pytest -q 2>&1 | tail -20"}
CALLS = {
    "harmless command": ("Bash", HARMLESS, 0),
    "refused command": (
        "Bash",
        {"command": "git add -A && git push --force origin main | tail -3"},
        2,
    ),
    "file write": ("Write", {"file_path": "src/orders.py", "content": CODE}, 0),
    "refused write": ("Write", {"file_path": "src/orders.py", "content": CODE + LEAK}, 2),
}


def cases(folder):
    (folder / "rules.yaml").write_text(RULES)
    (folder / "budget.yaml").write_text(BUDGET)
    hook = [str(Path(sys.executable).with_name("tracejury")), "hook"]
    rules, budget = ["--rules", "rules.yaml"], ["--budget", "budget.yaml"]
    yield "python -c pass", [sys.executable, "-c", "pass"], {}, 0
    for name, (tool, arguments, code) in CALLS.items():
        sent = {"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": arguments}
        for flags in ([], rules, budget, rules + budget):
            yield " ".join([name, *flags[::2]]), hook + flags, sent, code
    result = {"tool_name": "Bash", "tool_input": HARMLESS, "tool_response": {"stdout": CODE}}
    yield "a result --budget", hook + budget, result | {"hook_event_name": "PostToolUse"}, 0


def cost(command, sent, code, folder):
    """Milliseconds of wall time and of CPU time, its child's included."""
    environment = os.environ | {"HOME": str(folder), "XDG_STATE_HOME": str(folder / "state")}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    (folder / "sent.json").write_text(json.dumps(sent | {"cwd": str(folder)}))
    with (folder / "sent.json").open() as stdin, (folder / "said").open("w") as said:
        start = time.perf_counter()
        process = subprocess.Popen(
            command, stdin=stdin, stdout=said, stderr=said, cwd=folder, env=environment
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    text = (folder / "said").read_text()
    if process.returncode != code or "could not" in text or (text and not code):
        sys.exit(f"{command} exited with {process.returncode}: {text}")
    return wall * 1e3, (usage.ru_utime + usage.ru_stime) * 1e3


def main(turns):
    costs = {}
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(turns + 1):
            for name, command, sent, code in cases(Path(folder)):
                session = {"session_id": os.urandom(8).hex() if code or "result" in name else name}
                costs.setdefault(name, []).append(cost(command, sent | session, code, Path(folder)))
    # The first turn writes the bytecode.
    medians = {name: list(map(median, zip(*it[1:], strict=True))) for name, it in costs.items()}
    bare_wall, bare_cpu = medians["python -c pass"]
    print(f"{'':<36}{'wall ms':>8}{'times':>7}{'CPU ms':>8}{'times':>7}")
    for name, (wall, cpu) in medians.items():
        print(f"{name:<36}{wall:8.1f}{wall / bare_wall:7.1f}{cpu:8.1f}{cpu / bare_cpu:7.1f}")
    return max(cpu for _, cpu in medians.values()) <= MOST_STARTS * bare_cpu


if __name__ == "__main__":
    sys.exit(not main(int(sys.argv[1]) if sys.argv[1:] else 40))
