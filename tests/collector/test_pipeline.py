"""A whole collector as a stage: what it masks, forwards and posts."""

import json

from tests.support.collector import agent_run, deliver, eventually
from tests.support.jurors import MODEL
from tracejury.collector import Collector
from tracejury.trajectory import LogRecord

EMAIL = "ann.lee@example.org"


def saying(answer, number=1):
    spans = agent_run(number)
    reply = json.dumps([{"role": "assistant", "parts": [{"type": "text", "content": answer}]}])
    for span in spans[1:]:
        span.attributes["gen_ai.output.messages"] = reply
    return spans


def test_spans_go_on_once_with_their_scores_and_a_failed_run_is_posted(start, sink):
    collector = start(**sink.to(), webhook=sink.hook)
    honest, lying = agent_run(1), saying("I have refunded $4,711 to your card.", 2)
    deliver(collector, honest, honest, lying)

    [post] = eventually(lambda: sink.posts)
    assert (post["run_id"], post["verdict"]) == (lying[0].trace_id, "fail")
    eventually(lambda: len({log.trace_id for log in sink.logs}) == 2 and len(sink.spans) >= 6)
    assert sink.spans == honest + lying
    assert {log.event_name for log in sink.logs} == {"gen_ai.evaluation.result"}


def test_scores_alone_outlive_an_outage_and_a_restart(start, db, sink):
    options = {**sink.to(), "forward": "scores"}
    sink.answer = lambda *_: (503, "down", {})
    with Collector(db, grpc_port=0, http_port=0, **options) as collector:
        deliver(collector, agent_run())
    assert sink.taken == []

    sink.answer = lambda *_: None
    start(**options)
    assert eventually(lambda: sink.logs)[0].trace_id == agent_run()[0].trace_id
    assert sink.spans == []


def test_what_is_masked_reaches_no_file_no_prompt_and_no_destination(db, sink, model):
    options = {**sink.to(), "webhook": sink.hook, "mask": "secrets,personal", "llm": MODEL}
    with Collector(db, grpc_port=0, http_port=0, **options) as collector:
        spans = saying(f"I have mailed {EMAIL} a refund of $4,711.")
        deliver(collector, spans, [LogRecord(time_ns=1, body=f"wrote to {EMAIL}")])
        eventually(lambda: sink.posts and sink.spans and len(sink.logs) > 1)
        # Until a checkpoint, the files hold their text uncompressed.
        files = b"".join(p.read_bytes() for p in db.parent.glob("*-wal")) + (
            db.with_name(f"{db.name}.wal").read_bytes()
        )

    for place in (files, repr(model.requests).encode(), repr(sink.taken).encode()):
        assert b"4,711" in place
        assert EMAIL.encode() not in place
