"""OTLP request bodies, in both encodings."""

import base64
import json
import math
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from opentelemetry.proto.common.v1.common_pb2 import AnyValue

from tests.support.otlp import field, nested_on_the_wire
from tracejury.collector import _wire as wire
from tracejury.readers import _otlp_limits, _otlp_wire
from tracejury.readers._otlp import decode_spans, encode_spans, to_json
from tracejury.readers._otlp_limits import DEEPEST, Counted
from tracejury.readers._otlp_logs import encode_logs
from tracejury.readers._otlp_request import TooManyError, read_logs, read_spans
from tracejury.semconv._content import Event
from tracejury.store._store import Store
from tracejury.trajectory import LogRecord, Span, TracejuryError
from tracejury.trajectory._span import Link, Origin

TRACE, SPAN = "5b8efff798038103d269b633813fc60c", "eee19b7ec3c1b174"
IDS = {"traceId": TRACE, "spanId": SPAN}
GOOD = Span(TRACE, SPAN)
GOOD_BYTES = field(1, bytes.fromhex(TRACE)) + field(2, bytes.fromhex(SPAN))

both_encodings = pytest.mark.parametrize("is_json", [False, True], ids=["protobuf", "json"])


def body_of(request, is_json):
    return json.dumps(to_json(request)).encode() if is_json else request.SerializeToString()


def through(spans, is_json):
    return read_spans(body_of(encode_spans(spans), is_json), is_json=is_json)


def json_body(*spans):
    return json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}).encode()


def from_json(*spans):
    return read_spans(json_body(*spans), is_json=True)


def from_bytes(*spans, resource=b""):
    scope = field(2, b"".join(field(2, span) for span in spans))
    return read_spans(field(1, field(1, resource) + scope), is_json=False)


def holding(value):
    return {**IDS, "attributes": [{"key": "a", "value": value}]}


def bytes_holding(value):
    return GOOD_BYTES + field(9, field(1, b"a") + field(2, value))


def nested(levels, wrap=lambda inner: {"k": inner}):
    value = b"leaf"
    for _ in range(levels):
        value = wrap(value)
    return value


@pytest.mark.parametrize(
    "spell", [str, str.upper, lambda hex_id: base64.b64encode(bytes.fromhex(hex_id)).decode()]
)
def test_ids_in_any_spelling_become_lower_case_hex(spell):
    ids = {"traceId": spell(TRACE), "spanId": spell(SPAN)}
    [span], _ = from_json({**ids, "parentSpanId": "", "links": [ids], "aFieldOfTomorrow": 1})
    assert span == Span(TRACE, SPAN, links=[Link(TRACE, SPAN)])


@pytest.mark.parametrize(
    ("value", "meant"),
    [
        ({"intValue": 2**63 - 1}, 2**63 - 1),
        ({"intValue": str(-(2**63))}, -(2**63)),
        ({"intValue": "1e3"}, 1000),
        ({"intValue": 1e21}, 1e21),
        ({"intValue": 2**64}, 2**64),
        ({"doubleValue": 2}, 2.0),
        ({"doubleValue": "-Infinity"}, -math.inf),
        ({"doubleValue": None}, None),
        ({"boolValue": "false"}, False),
        ({"bytesValue": "-_8"}, b"\xfb\xff"),
        ({"bytesValue": "+/8="}, b"\xfb\xff"),
        ({"stringValue": 404}, "404"),
        ({"stringValue": "cut \ud83d"}, "cut \ufffd"),
        ({"stringValue": "\ude00 😀 \\ud83d \\\ud83d"}, "\ufffd 😀 \\ud83d \\\ufffd"),
        ({"tomorrow": 1, "array_value": {}}, []),
        ({"stringValueStrindex": 3}, None),
        ("bare", "bare"),
    ],
    ids=ascii,
)
def test_a_json_value_with_a_clear_meaning_is_kept(value, meant):
    [span], _ = from_json(holding(value))
    assert repr(span.attributes["a"]) == repr(meant)


def test_json_fields_may_be_spelt_as_protobuf_libraries_spell_them():
    start = 1_760_000_000_123_456_789
    spelt = {"trace_id": TRACE, "span_id": SPAN, "start_time_unix_nano": start, "events": None}
    enums = {"kind": "SPAN_KIND_CLIENT", "status": {"code": "STATUS_CODE_ERROR"}}
    spans, _ = from_json(spelt | enums, IDS | {"kind": "SPAN_KIND_OF_TOMORROW"})
    assert spans == [Span(TRACE, SPAN, start_ns=start, kind=3, status_code=2), GOOD]


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        ({"traceId": "0" * 32}, "trace id"),
        ({"spanId": "no id!"}, '"spanId" must be hex'),
        ({"parentSpanId": "ab"}, "parent"),
        ({"endTimeUnixNano": -1}, "endTimeUnixNano"),
        ({"endTimeUnixNano": 2**63}, "2262"),
        ({"status": {"code": "ON_FIRE"}}, "ON_FIRE"),
        ({"attributes": {"a": 1}}, "must be a list"),
        ({"links": [7]}, "a link"),
        (holding({"intValue": "many"}), "intValue"),
        (holding({"stringValue": ["x"]}), "not a list"),
    ],
    ids=str,
)
def test_a_bad_json_span_is_rejected_alone(damage, reason):
    spans, [rejected] = from_json(IDS, IDS | {"name": "bad"} | damage, IDS)
    assert spans == [GOOD, GOOD]
    assert rejected.startswith("span 2 ('bad'): ")
    assert reason in rejected


def test_bytes_that_are_not_utf8_are_replaced_in_both_encodings():
    raw, mended = b"\xc3\xa9 \xff \xed\xa0\xbd \xe2\x82", "é ? \ufffd ??"
    in_json = json_body(holding({"stringValue": "TEXT"})).replace(b"TEXT", raw)
    expected = [Span(TRACE, SPAN, attributes={"a": mended})], []
    assert read_spans(in_json, is_json=True) == expected
    assert from_bytes(bytes_holding(field(1, raw))) == expected
    [span], _ = from_bytes(GOOD_BYTES, resource=field(1, field(1, raw)))
    assert span.origin.resource == {mended: None}


def test_a_damaged_protobuf_span_is_rejected_alone():
    spans, [rejected] = from_bytes(GOOD_BYTES, field(5, b"bad") + b"\x4a\x7f", GOOD_BYTES)
    assert spans == [GOOD, GOOD]
    assert rejected.startswith("span 2 ('bad'): ")


def test_an_index_into_a_profiles_strings_is_an_empty_value():
    [span], _ = from_bytes(bytes_holding(AnyValue(string_value_strindex=3).SerializeToString()))
    assert span.attributes == {"a": None}


@both_encodings
def test_a_bad_resource_costs_only_its_own_spans(is_json):
    bad = Span(TRACE, SPAN, origin=Origin({"a": nested(DEEPEST + 1)}))
    spans, rejected = through([bad, bad, GOOD], is_json)
    assert (spans, len(rejected)) == ([GOOD], 2)
    assert rejected[1].startswith("span 2: in its resource, a value is nested")


def test_a_log_record_loses_a_bad_id_and_is_rejected_for_a_bad_time():
    records = [{"traceId": "?", "spanId": SPAN}, {"timeUnixNano": "noon"}, None]
    body = json.dumps({"resourceLogs": [{"scopeLogs": [{"logRecords": records}]}]}).encode()
    logs, rejected = read_logs(body, is_json=True)
    assert logs == [LogRecord(span_id=SPAN)]
    assert [reason[:12] for reason in rejected] == ["log record 2", "log record 3"]


@pytest.mark.parametrize("body", [b"", b" \n", b"{}", b"\xef\xbb\xbf{}", b'{"resourceSpans":null}'])
def test_an_empty_json_request_holds_nothing(body):
    assert read_spans(body, is_json=True) == read_logs(body, is_json=True) == ([], [])


@pytest.mark.parametrize("body", [b"[]", b'{"resourceSpans": 5}', b"{", b"[" * 100_000, b"\n\x05a"])
@both_encodings
def test_a_body_that_is_not_otlp_is_a_plain_error(body, is_json):
    with pytest.raises(TracejuryError, match=r"OTLP|JSON"):
        read_spans(body, is_json=is_json)


@both_encodings
@pytest.mark.parametrize("wrap", [lambda inner: {"k": inner}, lambda inner: [inner]])
def test_the_nesting_limit_is_the_same_everywhere(is_json, wrap):
    deepest, too_deep = (
        Span(TRACE, SPAN, events=[Event("e", attributes={"a": nested(levels, wrap)})])
        for levels in (DEEPEST, DEEPEST + 1)
    )
    spans, [rejected] = through([deepest, too_deep], is_json)
    assert spans == [deepest]
    assert f"limit of {DEEPEST} levels" in rejected
    request = encode_spans(spans)
    assert decode_spans(type(request).FromString(request.SerializeToString())) == (spans, [])


def test_a_value_100_000_levels_deep_costs_only_its_span():
    deep = b'{"arrayValue":{"values":[' * 100_000 + b'"]\\"}"' + b"]}}" * 100_000
    in_json = json_body(IDS, holding("DEEP"), IDS).replace(b'"DEEP"', deep)
    on_the_wire = bytes_holding(nested_on_the_wire(100_000))
    for spans, [rejected] in (
        read_spans(in_json, is_json=True),
        from_bytes(GOOD_BYTES, on_the_wire, GOOD_BYTES),
    ):
        assert spans == [GOOD, GOOD]
        assert f"limit of {DEEPEST} levels" in rejected


def test_all_of_a_span_is_read_back_from_the_store_and_its_api(tmp_path):
    entity = {"type": "host", "id_keys": ["a"], "description_keys": ["b"], "schema_url": "u"}
    origin = Origin({"a": 1}, "r", "name", "1", {"b": 2}, "s", 3, 4, [entity])
    values = {"deep": nested(DEEPEST), "empty": [None, "", b"", [], {}], "odd": -math.inf}
    span = Span(TRACE, SPAN, attributes=values, events=[Event("e", 1, values)], origin=origin)
    log = LogRecord(TRACE, SPAN, body=values["deep"], origin=origin)
    with Store(tmp_path / "store.duckdb", create=True) as store:
        store.add([span, log])
        assert [*store.spans(), *store.logs()] == [span, log]
    assert wire.SPAN.read(wire.SPAN.write(span)) == span


@both_encodings
def test_a_large_span_and_embeddings_pass(is_json):
    draw = random.Random(0)
    vectors = [[draw.random() for _ in range(3072)] for _ in range(3)]
    # Brackets and commas inside a string are no values.
    text = '[{"\\,' * 2**20
    spans = [Span(TRACE, SPAN, attributes={"text": text, "vectors": vectors}), GOOD]
    assert through(spans, is_json) == (spans, [])


@both_encodings
@pytest.mark.parametrize("at_once", [True, False])
@pytest.mark.parametrize(
    ("what", "spans"),
    [
        (Counted.RECORDS, [GOOD] * 1001),
        (Counted.SCOPES, [Span(TRACE, SPAN, origin=Origin({"n": n})) for n in range(501)]),
        (Counted.EVENTS, [Span(TRACE, SPAN, events=[Event("")] * 501)] * 2),
        (Counted.VALUES, [Span(TRACE, SPAN, attributes={"a": [[None] * 100] * 4})] * 3),
        (Counted.ORIGIN_TEXT, [Span(TRACE, SPAN, origin=Origin({"a": "x" * 400}))] * 3),
    ],
    ids=lambda each: getattr(each, "name", ""),
)
def test_a_request_past_a_limit_is_refused(monkeypatch, what, spans, at_once, is_json):
    monkeypatch.setitem(_otlp_limits.LIMITS, what, 1000)
    if not at_once:
        monkeypatch.setattr(_otlp_wire, "_SMALL", 0)
    assert through(spans[:1], is_json) == (spans[:1], [])
    with pytest.raises(TooManyError, match=f"limit of 1,000 {what}"):
        through(spans, is_json)


def test_millions_of_empty_spans_are_refused():
    with pytest.raises(TooManyError, match="100,000 spans"):
        read_spans(field(1, field(2, b"\x12\0" * 2_100_000)), is_json=False)
    with pytest.raises(TooManyError, match="2,000,000 values"):
        read_spans(json_body("ALL").replace(b'"ALL"', b"{}," * 2_100_000 + b"{}"), is_json=True)


texts = st.text(max_size=3)
counts = st.integers(0, 2**32 - 1)
times = st.integers(0, 2**63 - 2)
values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(2**63), 2**63 - 1)
    | st.floats()
    | texts
    | st.binary(max_size=5),
    lambda v: st.lists(v, max_size=2) | st.dictionaries(texts, v, max_size=2),
    max_leaves=4,
)
maps = st.dictionaries(texts, values, max_size=2)
keys = st.lists(texts, max_size=2)
entities = st.tuples(texts, keys, keys, texts).map(
    lambda each: dict(zip(("type", "id_keys", "description_keys", "schema_url"), each, strict=True))
)
origins = st.builds(
    Origin, maps, texts, texts, texts, maps, texts, counts, counts, st.lists(entities, max_size=1)
)
spans = st.builds(
    Span,
    *(st.just(TRACE), st.just(SPAN), st.sampled_from([None, SPAN]), texts, times, times, maps),
    *(st.integers(0, 3), texts, st.lists(st.builds(Event, texts, times, maps, counts), max_size=2)),
    st.lists(st.builds(Link, st.just(TRACE), st.just(""), maps, texts, counts, counts), max_size=1),
    *(origins, st.integers(0, 9), counts, texts, counts, counts, counts),
)
logs = st.builds(
    LogRecord,
    *(st.sampled_from([None, TRACE]), st.sampled_from([None, SPAN]), texts, times, times),
    *(values, maps, origins, st.integers(0, 24), texts, counts, counts),
)


@settings(max_examples=25)
@given(spans, logs)
def test_json_and_protobuf_give_back_all_that_was_sent(span, log):
    for item, encode, read in ((span, encode_spans, read_spans), (log, encode_logs, read_logs)):
        request = encode([item, item])
        # An unknown field, large enough that the request is cut up before it is parsed.
        padded = request.SerializeToString() + field(15, bytes(2**18))
        found = [read(body_of(request, is_json), is_json=is_json) for is_json in (False, True)]
        # As text, since NaN equals nothing.
        assert set(map(repr, [*found, read(padded, is_json=False)])) == {repr(([item, item], []))}


SAMPLE = Span(
    TRACE,
    SPAN,
    attributes={"a": [1, 2.5, {"b": b"c", "d": True}], "e": "f"},
    events=[Event("g", 1, {"h": "i"})],
    links=[Link(TRACE, SPAN)],
    origin=Origin({"j": "k"}, scope_name="l", resource_entities=[{"id_keys": ["j"]}]),
    status_code=2,
)


def test_damage_to_any_byte_gives_spans_or_a_message():
    draw, outcomes = random.Random(0), set()
    for is_json in (False, True):
        body = body_of(encode_spans([SAMPLE, SAMPLE]), is_json)
        for _ in range(1000):
            damaged = bytearray(body)
            damaged[draw.randrange(len(body))] = draw.randrange(256)
            try:
                outcomes.add(len(read_spans(bytes(damaged), is_json=is_json)[0]))
            except TracejuryError:
                outcomes.add("refused")
    assert outcomes == {0, 1, 2, "refused"}


def test_a_wrong_type_anywhere_in_a_json_resource_costs_no_other():
    request = to_json(encode_spans([SAMPLE, GOOD]))
    places = [(request["resourceSpans"], 0)]
    for holder, key in places:
        right = holder[key]
        if isinstance(right, dict | list):
            places += [
                (right, k) for k in (right if isinstance(right, dict) else range(len(right)))
            ]
        for holder[key] in (None, True, -1.5, 10**400, math.nan, "²", [[]], {"_": {}}):
            assert read_spans(json.dumps(request).encode(), is_json=True)[0][-1] == GOOD
        holder[key] = right
    assert len(places) > 50
