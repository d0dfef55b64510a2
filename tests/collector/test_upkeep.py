"""Deletion, retention and backup."""

import gc
import json
import random
import shutil
import threading
import time
from contextlib import suppress
from dataclasses import replace
from types import SimpleNamespace

import httpx
import pytest

from tests.support.collector import agent_run, deliver, eventually, send
from tests.support.command import tracejury
from tests.support.spans import NOW_NS, Trace
from tracejury.collector import _upkeep, connect
from tracejury.collector._direct import Direct
from tracejury.evaluator import evaluate
from tracejury.store import Selection
from tracejury.store._backup import pieces, write_copy
from tracejury.store._deleting import expired
from tracejury.store._schema import PUBLIC_TABLES, TABLES
from tracejury.store._store import Store
from tracejury.trajectory import LogRecord, TracejuryError, Trajectory, rebuild

TRACES = "SELECT DISTINCT trace_id FROM spans ORDER BY 1"


def trace_of(number):
    return agent_run(number)[0].trace_id


def note(number=None):
    return LogRecord(trace_id=number and trace_of(number), time_ns=1, body=f"note {number}")


def turn(number, conversation, result, answer="Ok."):
    trace = Trace(f"{number:032x}", NOW_NS + number * 10**9)
    root = trace.agent(
        "a", asked="Hi", answered=answer, extra={"gen_ai.conversation.id": conversation}
    )
    trace.tool(root, "lookup", {}, result)
    return trace.spans


def tables_with(store, text):
    with store.database.reading() as cursor:
        rows = {table: cursor.execute(f"FROM _store.{table}").fetchall() for table in TABLES}
    return {table for table, found in rows.items() if text in repr(found)}


def test_a_deleted_run_leaves_no_row_and_can_be_sent_again(start, db):
    collector = start()
    deliver(collector, agent_run(1) + agent_run(2), [note(1), note(2)])
    assert tables_with(collector._store, trace_of(1)) >= {"spans", "logs", "runs", "claims"}

    done = tracejury("delete", trace_of(1), "--db", db, "--format", "json")
    assert json.loads(done.stdout) == {"runs": 1, "spans": 3, "logs": 1}
    assert tables_with(collector._store, trace_of(1)) == set()
    assert collector.rows("SELECT run_id FROM runs") == [(trace_of(2),)]

    deliver(collector, agent_run(1))
    assert len(collector.rows("FROM runs")) == 2


@pytest.mark.parametrize("is_saved", [False, True])
def test_a_deleted_turn_leaves_the_history_and_evidence_of_later_turns_at_once(db, is_saved):
    spans = turn(1, "c", "ZX4711 is on Elm Street") + turn(2, "c", "fine", "Yours is ZX4711.")
    with Store(db, create=True) as store:
        client = Direct(store)
        client.add(spans)
        for run in rebuild(spans) if is_saved else ():
            client.save(run, evaluate(run))
        client.wait_until_scored()
        assert list(client.reports())[1].claims[0].evidence

        client.delete(Selection([f"{1:032x}"]))
        assert tables_with(store, "Elm Street") == set()
        assert [report.claims[0].evidence for report in client.reports()] == [[]]
        client.wait_until_scored()
        assert [report.verdict == "pass" for report in client.reports()] == [is_saved]


def test_a_masked_conversation_is_deleted_by_its_plain_id(start):
    collector = start(mask="personal")
    deliver(collector, turn(1, "ann@example.org", "a"))
    assert collector.client.delete(Selection(conversation_id="ann@example.org")).runs == 1


def test_a_trace_does_not_expire_while_runs_join_it_to_a_young_one(db):
    with Store(db, create=True) as store:
        store.add(agent_run(1) + agent_run(2))
        moment = time.time()
        store.add(agent_run(3))
        for name, numbers in {"a": (1, 2), "b": (2, 3)}.items():
            run = Trajectory(run_id=name, trace_ids=list(map(trace_of, numbers)))
            store.save(run, evaluate(run))

        assert not store.sweep(expired, moment)


def test_a_reader_that_hangs_up_leaves_no_transaction_open(start):
    collector = start(score=False)
    filler = {"filler": "x" * 20_000}
    send(collector, [replace(agent_run(n)[0], attributes=filler) for n in range(2_000)])
    with httpx.stream(
        "POST", f"{collector.http_url}/api/spans", json={}, trust_env=False
    ) as answer:
        next(answer.iter_raw())
    collector.client.delete(Selection([trace_of(1)]))

    def is_checkpointed():
        with suppress(TracejuryError):
            collector._store.database.checkpoint()
        log = collector.db.with_name(f"{collector.db.name}.wal")
        return not log.exists() or log.stat().st_size < 10_000

    gc.disable()
    try:
        eventually(is_checkpointed, 10)
    finally:
        gc.enable()


@pytest.mark.parametrize("score", [True, False])
def test_a_conversation_is_deleted_whether_or_not_it_was_scored(start, db, score):
    collector = start(score=score)
    send(collector, turn(1, "mine", "a") + turn(2, "mine", "b") + turn(3, "theirs", "c"))
    if score:
        collector.client.wait_until_scored()

    assert tracejury("delete", "--conversation", "mine", "--db", db).returncode == 0
    assert collector.rows(TRACES) == [(f"{3:032x}",)]


def test_deleting_needs_a_name_and_says_when_it_finds_nothing(db):
    with connect(db, create=True) as store:
        store.add(agent_run())
        with pytest.raises(TracejuryError, match="name the runs"):
            store.delete(Selection())

    assert tracejury("delete", "--db", db).returncode != 0
    assert "nothing is stored under nobody" in tracejury("delete", "nobody", "--db", db).stderr
    with connect(db) as store:
        assert len(list(store.spans())) == 3


def test_a_trace_expires_by_when_it_last_gained_something(db):
    with Store(db, create=True) as store:
        store.add([*agent_run(1), *agent_run(2)[:2], note(1), note()])
        moment = time.time()
        store.add(agent_run(2)[2:])
        gone = store.sweep(expired, moment)

        assert (gone.spans, gone.logs) == (3, 2)
        assert [span.trace_id for span in store.spans()] == [trace_of(2)] * 3


def test_a_collector_deletes_what_is_past_its_retention(start):
    collector = start(retention="1s")
    assert send(collector, agent_run()).status_code == 200
    assert collector.rows(TRACES) == [(trace_of(1),)]

    eventually(lambda: not collector.rows(TRACES))
    assert [collector.rows(f"FROM {table}") for table in PUBLIC_TABLES] == [[]] * len(PUBLIC_TABLES)


def test_only_traces_with_no_agent_activity_are_dropped(start):
    collector = start(drop_non_agent=True, idle_timeout=0.03)
    plain = replace(agent_run(2)[-1], attributes={"http.route": "/"})
    beneath = replace(plain, trace_id=trace_of(1), span_id="ab" * 8, parent_id=plain.span_id)
    send(collector, [plain, beneath, *agent_run(1)])

    eventually(lambda: collector.rows(TRACES) == [(trace_of(1),)])
    assert collector.rows("SELECT count(*) FROM spans") == [(4,)]


def test_a_backup_is_a_whole_store_with_its_work_still_queued(start, db, tmp_path):
    collector = start(idle_timeout=600)
    deliver(collector, agent_run(1), [note(1)])
    send(collector, agent_run(2)[:2])
    eventually(lambda: len(collector.rows("FROM runs")) == 2)

    assert tracejury("backup", tmp_path / "copy", "--db", db).returncode == 0
    with connect(tmp_path / "copy") as copy:
        for table in PUBLIC_TABLES:
            assert copy.sql(f"FROM {table}") == collector.client.sql(f"FROM {table}")
        assert list(copy.trajectories()) == list(collector.client.trajectories())
        copy.add(agent_run(2))
        copy.wait_until_scored()
        assert [report.verdict for report in copy.reports()] == ["pass", "pass"]
    assert "exists already" in tracejury("backup", tmp_path / "copy", "--db", db).stderr


def test_a_backup_under_load_is_of_one_moment(start, tmp_path):
    collector, done, acknowledged = start(), threading.Event(), []

    def load():
        while not done.is_set():
            send(collector, agent_run(len(acknowledged))).raise_for_status()
            acknowledged.append(True)

    (sender := threading.Thread(target=load)).start()
    try:
        before = eventually(lambda: len(acknowledged) > 20 and len(acknowledged))
        collector.client.backup(tmp_path / "copy")
    finally:
        done.set()
        sender.join()
    with connect(tmp_path / "copy") as copy:
        copy.wait_until_scored()
        runs = len(list(copy.reports()))
        assert len(list(copy.spans())) == 3 * runs >= 3 * before


def test_a_backup_that_is_cut_short_leaves_no_file(db, tmp_path):
    (folder := tmp_path / "backups").mkdir()
    with Store(db, create=True) as store:
        store.add(agent_run())
        with pytest.raises(TracejuryError, match="cut short"):
            write_copy(list(pieces(store.database))[:-1], folder / "copy")
    assert list(folder.iterdir()) == []


def test_a_full_disk_takes_spans_again_once_some_are_deleted(start, db, monkeypatch):
    def usage(_):
        used = sum(file.stat().st_size for file in db.parent.glob(f"{db.name}*") if file.is_file())
        return SimpleNamespace(free=45 * 2**20 - used)

    def is_taken(number):
        filler = {"filler": random.Random(number).randbytes(2**21).hex()}
        return send(collector, [replace(agent_run(number)[0], attributes=filler)]).is_success

    monkeypatch.setattr(shutil, "disk_usage", usage)
    monkeypatch.setattr(_upkeep, "_MAKE_ROOM_EVERY", 0.05)
    collector = start(score=False)
    sent = 0
    while is_taken(sent) or time.sleep(0.5) or is_taken(sent):
        sent += 1
    assert 2 < sent < 10

    collector.client.delete(Selection([trace_of(number) for number in range(sent)]))
    eventually(lambda: is_taken(sent), 10)


def test_deleting_names_the_ids_that_it_did_not_find(db):
    with connect(db, create=True) as store:
        store.add(agent_run(1))

    done = tracejury("delete", trace_of(1), "nobody", "--db", db)

    assert (done.returncode, done.stderr) == (0, "tracejury: nothing was stored under 'nobody'\n")
    assert "spans: 3" in done.stdout
