"""Claude Code, Codex and Gemini CLI, sending their OTLP to a collector."""

import pytest

from tests.support.agent_otlp import (
    ADDRESS,
    LOGS,
    SESSION,
    claude_bash,
    claude_event,
    claude_logs,
    claude_spans,
    codex_spans,
    gemini_logs,
    gemini_spans,
)
from tests.support.collector import deliver, eventually, send_by_grpc
from tracejury.collector import connect
from tracejury.readers._inputs import Inputs
from tracejury.readers._otlp import encode_spans
from tracejury.readers._otlp_logs import encode_logs
from tracejury.store import Selection
from tracejury.workflows._importing import import_files

RUN = f"otlp-{SESSION}"
DANGEROUS = "rm -rf ~"
COUNTS = "SELECT (SELECT count(*) FROM spans), (SELECT count(*) FROM steps), count(*) FROM runs"


def test_each_agents_dangerous_command_is_a_finding(start):
    collector = start(idle_timeout=0.05)
    for agent, logs in LOGS.items():
        records = logs(DANGEROUS)
        for record in records:
            key = "conversation.id" if agent == "codex" else "session.id"
            record.attributes[key] = agent
        send_by_grpc(collector, records)
    deliver(collector, codex_spans())
    found = collector.rows("SELECT run_id FROM findings WHERE rule = 'command.dangerous'")
    assert sorted(found) == [(f"otlp-{agent}",) for agent in LOGS]
    assert collector.rows("SELECT verdict FROM runs") == [("fail",)] * 3


def test_a_session_is_one_run_however_it_comes_and_is_scored_again_as_it_grows(start):
    collector = start(idle_timeout=0.05)
    records = claude_logs()
    deliver(collector, records[3:], claude_spans(), records[:3], records)
    eventually(lambda: all(run.complete for run in collector.client.trajectories()))
    assert collector.rows("SELECT run_id, input_tokens FROM runs") == [(RUN, 1000)]
    assert collector.rows("SELECT count(*) FROM steps") == [(4,)]
    assert collector.rows("SELECT * FROM findings WHERE severity = 'critical'") == []

    odd = claude_event("tool_result", 8, tool_input=b"\xff", duration_ms="NaN", tool_name=[1])
    deliver(collector, [odd, claude_bash(9, DANGEROUS, "toolu_2")])
    assert collector.rows("SELECT run_id, verdict FROM runs") == [(RUN, "fail")]
    assert collector.rows("SELECT count(*) FROM steps") == [(6,)]


@pytest.mark.acceptance
def test_a_masked_export_changes_nothing_when_it_is_imported_again(start, db, tmp_path):
    collector = start(idle_timeout=0.05, mask="secrets,personal")
    command = f"git config user.email {ADDRESS}"
    deliver(collector, gemini_logs(command), gemini_spans(command))
    spans, logs = list(collector.client.spans()), list(collector.client.logs())
    assert len(logs) == len(gemini_logs())
    assert ADDRESS not in repr([spans, logs])

    before = collector.rows(COUNTS)
    files = [tmp_path / "traces.pb", tmp_path / "logs.pb"]
    for path, request in zip(files, [encode_spans(spans), encode_logs(logs)], strict=True):
        path.write_bytes(request.SerializeToString())
    import_files(Inputs(files), db, None, score=True)
    assert collector.rows(COUNTS) == before == [(10, 4, 1)]


def test_deleting_the_run_deletes_its_events(db):
    with connect(db, create=True) as store:
        store.add(gemini_logs())
        store.wait_until_scored()
        deleted = store.delete(Selection([RUN]))
        assert (deleted.runs, deleted.spans, deleted.logs) == (1, 3, len(gemini_logs()))
