"""The collector benchmark's runs, as a month of a small fleet, and one very long run."""

import json
import random
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, product
from pathlib import Path

from benchmarks.collector import workload
from tracejury.collector import Collector, Connection, connect
from tracejury.collector._history import SUBMIT
from tracejury.gate import GovernanceProfile
from tracejury.gate._compliance import DEFAULT_FRAMEWORKS, assess
from tracejury.gate._decide import Candidate
from tracejury.gate._results import gated
from tracejury.scoring._decision import Release
from tracejury.semconv import attributes as ours
from tracejury.store import Selection
from tracejury.trajectory._span import STATUS_ERROR, Origin, Span

AGENTS = ("support", "billing", "returns", "triage")
VERSIONS = ("1.4", "1.5", "1.6")
LONG_RUN = "f" * 32

_PROFILE = Path(__file__).parents[2] / "examples/governance/credit.yaml"
_MONTH_NS = 30 * 86_400 * 10**9
_RESULT = "gen_ai.tool.call.result"


def fill(db: Path, runs: int) -> int:
    """Adds what the store lacks, and counts its spans."""
    with Collector(db, grpc_port=0, http_port=0, workers=2), connect(db) as store:
        if not store.sql("FROM spans LIMIT 1").num_rows:
            store.add(chain(fleet(runs), long_run(5_000)))
        store.wait_until_scored(6 * 3_600)
        if not store.sql("SELECT 1 FROM releases").num_rows:
            for agent, version in product(AGENTS, VERSIONS):
                store._ask(SUBMIT, _candidate(store, agent, version))
        return int(store.sql("SELECT count(*) FROM spans")[0][0].as_py())


def _candidate(store: Connection, agent: str, version: str) -> Candidate:
    reports = list(store.reports(Selection(agent=agent, agent_version=version)))[:1_000]
    return Candidate(
        results=list(map(gated, reports)),
        release=Release(agent=agent, agent_version=version),
        profile=GovernanceProfile.load(_PROFILE),
        compliance=assess(reports, DEFAULT_FRAMEWORKS),
    )


def fleet(runs: int) -> Iterator[Span]:
    """Each version takes a third of the month. Some runs state a wrong total, or are halted."""
    for number in range(runs):
        draw, spans = random.Random(-number), workload.run(number)
        version = VERSIONS[number * len(VERSIONS) // runs]
        origin = Origin({**spans[0].origin.resource, "service.version": version})
        spans[-1].attributes["gen_ai.agent.name"] = draw.choice(AGENTS)
        if draw.random() < 0.1:
            _change_the_total(spans)
        if draw.random() < 0.03:
            _halt(spans[-3])
        shift = number * _MONTH_NS // runs
        for span in spans:
            yield replace(
                span, origin=origin, start_ns=span.start_ns + shift, end_ns=span.end_ns + shift
            )


def long_run(steps: int) -> list[Span]:
    """One agent, under a budget, whose answer is wrong. Two of the steps are its messages."""
    parts = [workload.run(10**6 + number) for number in range(steps // 18 + 1)]
    calls = [span for part in parts for span in part[:18]][: steps - 2]
    root = replace(parts[0][-1], trace_id=LONG_RUN)
    _change_the_total(parts[0])
    for number, span in enumerate(calls):
        start = root.start_ns + number * 10**8
        span.trace_id, span.parent_id = LONG_RUN, root.span_id
        span.start_ns, span.end_ns = start, start + 9 * 10**7
        span.attributes = {k: v for k, v in span.attributes.items() if ".messages" not in k}
        span.attributes.pop("gen_ai.system_instructions", None)
        span.attributes[ours.DECISION_OUTCOME] = "allow"
        span.attributes[ours.DECISION_BUDGET] = json.dumps({"steps": steps - number})
    root.end_ns = calls[-1].end_ns + 10**8
    return [*calls, root]


def _change_the_total(spans: list[Span]) -> None:
    for attributes in (span.attributes for span in spans if _RESULT in span.attributes):
        record = json.loads(attributes[_RESULT])
        attributes[_RESULT] = json.dumps(record | {"total": round(record["total"] + 7, 2)})


def _halt(span: Span) -> None:
    del span.attributes[_RESULT]
    span.status_code = STATUS_ERROR
    span.attributes |= {
        ours.DECISION_OUTCOME: "halt",
        ours.DECISION_FAILURE: "EXHAUSTION",
        ours.DECISION_REASON: "the run has used all its tool calls (tool_calls=8)",
    }
