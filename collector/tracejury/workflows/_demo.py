"""The whole road on example agents: a collector here, the agents in a process of their own."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from tracejury.collector import Collector, connect
from tracejury.evaluator._options import Options
from tracejury.scoring import Report
from tracejury.store import Selection
from tracejury.trajectory import TracejuryError, Trajectory

QUERIES = (
    "SELECT agent, verdict, score, tool_calls, input_tokens, cost_usd FROM runs",
    "SELECT rule, severity, step, message FROM findings",
    "SELECT name, status, count(*) AS calls FROM steps WHERE kind = 'tool' GROUP BY ALL",
)
_PATIENCE = 600


@dataclass(frozen=True, slots=True)
class Example:
    title: str
    trajectory: Trajectory
    report: Report


def run_demo(db: Path, **options: Unpack[Options]) -> list[Example]:
    with Collector(db, grpc_port=0, http_port=0, **options) as collector:
        titles = _run_agents(collector.grpc_address)
        with connect(db) as store:
            store.wait_until_scored(_PATIENCE)
            selection = Selection(list(titles))
            trajectories = list(store.trajectories(selection))
            reports = {report.run_id: report for report in store.reports(selection)}
    if len(trajectories) != len(titles):
        raise TracejuryError("the example agents' spans did not reach the collector")
    return [Example(titles[run.run_id], run, reports[run.run_id]) for run in trajectories]


def _run_agents(address: str) -> dict[str, str]:
    # The user's own OTel settings must not send the examples anywhere else, or sample them away.
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("OTEL_", "TRACEJURY_"))}
    environment |= {
        "OTEL_EXPORTER_OTLP_ENDPOINT": f"http://{address}",
        "OTEL_EXPORTER_OTLP_PROTOCOL": "grpc",
        "no_grpc_proxy": address.rpartition(":")[0],
    }
    agents = subprocess.run(
        [sys.executable, "-P", "-m", "tracejury.workflows._demo_agents"],
        env=environment,
        capture_output=True,
        text=True,
        timeout=_PATIENCE,
    )
    if agents.returncode:
        raise TracejuryError(f"the example agents failed: {agents.stderr[-500:]}")
    return {run_id: title for title, run_id in map(json.loads, agents.stdout.splitlines())}
