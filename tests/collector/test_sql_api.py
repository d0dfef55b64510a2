import csv
import io
import json
import re
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.support.collector import agent_run
from tracejury.collector import _sql_api, connect
from tracejury.collector._sql_api import answer
from tracejury.store._store import Store
from tracejury.trajectory import TracejuryError

READERS = {
    "json": lambda body: json.loads(body)["rows"],
    "csv": lambda body: list(csv.reader(io.StringIO(body.decode())))[1:],
    "arrow": lambda body: rows_of(pa.ipc.open_stream(body).read_all()),
    "parquet": lambda body: rows_of(pq.read_table(io.BytesIO(body))),
}


def rows_of(table):
    return [list(row) for row in zip(*(each.to_pylist() for each in table.columns), strict=True)]


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    path = tmp_path_factory.mktemp("api") / "store.duckdb"
    with connect(path, create=True) as filled:
        filled.add(agent_run())
        filled.wait_until_scored()
    with Store(path) as opened:
        yield opened


@pytest.fixture
def ask(store):
    def ask(query, form):
        body = json.dumps({"query": query, "format": form}).encode()
        return READERS[form](bytes(answer(store, body, "*/*").body))

    return ask


def test_the_manuals_request_gets_the_manuals_answer(store):
    page = (Path(__file__).parents[2] / "docs" / "sql.md").read_text(encoding="utf-8")
    [(body, shown)] = re.findall(r"--json '(.*)'\n```\n\n```json\n(.*\n)", page)
    assert bytes(answer(store, body.encode(), "").body).decode() == shown


@pytest.mark.parametrize(
    ("accept", "form", "media_type"),
    [
        ("text/html, */*", "json", "application/json"),
        ("image/png, Text/CSV;q=0.9, application/json", "csv", "text/csv"),
        ("application/vnd.apache.arrow.stream", "arrow", "application/vnd.apache.arrow.stream"),
        ("application/vnd.apache.parquet", "parquet", "application/vnd.apache.parquet"),
    ],
)
def test_the_accept_header_picks_the_format(store, accept, form, media_type):
    response = answer(store, b'{"query": "SELECT agent AS a, verdict AS a FROM runs"}', accept)
    assert response.media_type == media_type
    assert READERS[form](bytes(response.body)) == [["support", "pass"]]


@pytest.mark.parametrize("form", READERS)
def test_a_result_may_have_no_rows(ask, form):
    assert ask("SELECT *, INTERVAL 1 DAY FROM spans WHERE false", form) == []


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("'{\"n\": 123456789012345678901234567890}'::JSON", {"n": 123456789012345678901234567890}),
        ("'[NaN]'::JSON", ["nan"]),
        ("0.12345678901234567891::DECIMAL(21, 20)", "0.12345678901234567891"),
        (f"{2**127 - 1}::HUGEINT", 2**127 - 1),
        (f"{2**128 - 1}::UHUGEINT", str(2**128 - 1)),
        ("['101'::BIT]", "[101]"),
        ("'12:00:00+02'::TIMETZ", "12:00:00+02"),
        ("'-infinity'::DATE", "-infinity"),
        ("'infinity'::TIMESTAMP", "infinity"),
        ("MAP {1: [union_value(a := 2)]}", [[1, [2]]]),
        (
            "{'a': [1, 2]::INT[2], 'b': 'x'::ENUM('x'), 'c': NULL}",
            {"a": [1, 2], "b": "x", "c": None},
        ),
    ],
)
def test_json_loses_nothing_of_a_type_that_it_lacks(ask, expression, value):
    assert ask(f"SELECT {expression}", "json") == [[value]]


def test_parquet_has_text_for_a_type_that_it_lacks(ask):
    query = """SELECT INTERVAL 90 SECOND, [INTERVAL 1 DAY], union_value(a := 2), struct_pack(),
        NULL::INTERVAL, '{"a":1}'::JSON, MAP {1: 2}"""
    assert ask(query, "parquet") == [
        ["P0M0DT90S", '["P0M1DT0S"]', "2", "{}", None, '{"a":1}', [(1, 2)]]
    ]


def test_large_rows_all_come_in_order(ask):
    query = "SELECT range, repeat('x', 500000), MAP {range: [range]} FROM range(20)"
    assert ask(query, "json") == [[n, "x" * 500_000, [[n, [n]]]] for n in range(20)]


@pytest.mark.parametrize("form", READERS)
def test_the_limit_on_a_result_holds_in_every_format(ask, monkeypatch, form):
    monkeypatch.setattr(_sql_api, "RESULT_LIMIT", 2**20)
    with pytest.raises(TracejuryError, match="limit of 1 MiB"):
        ask("FROM range(1000000000000)", form)


@pytest.mark.parametrize("form", ["json", "csv"])
def test_text_is_measured_as_it_is_sent(ask, monkeypatch, form):
    monkeypatch.setattr(_sql_api, "RESULT_LIMIT", 2**20)
    controls = "SELECT repeat(chr(1), 1000) FROM range(300)"
    assert len(ask(controls, "arrow")) == 300
    with pytest.raises(TracejuryError, match="limit of 1 MiB"):
        ask(controls, form)
    with pytest.raises(TracejuryError, match="a row is over the limit"):
        ask("SELECT list(true) FROM range(200000)", form)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"SELECT 1", "not a valid query"),
        (b"{}", "query: Field required"),
        (b'{"query": "SELECT 1", "format": "xml"}', "'parquet'"),
        (b'{"query": "DROP VIEW runs"}', "only one SELECT"),
    ],
)
def test_a_bad_request_is_told_why(store, body, cause):
    with pytest.raises(TracejuryError, match=cause):
        answer(store, body, "")
