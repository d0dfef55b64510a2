import csv
import io
import json
import sys
from dataclasses import replace

import pyarrow.parquet as pq
import pytest
from rich.console import Console

from tests.support.collector import agent_run
from tracejury.cli import main
from tracejury.collector import Collector, connect
from tracejury.writers._table import write_table

HOSTILE = "=cmd() \x1b[2J [red]:smile: \u202e\x9b\nforged row"


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    path = tmp_path_factory.mktemp("sql") / "tracejury.duckdb"
    with connect(path, create=True) as store:
        store.add([*agent_run(), replace(agent_run(2)[-1], name=HOSTILE, attributes={})])
        store.wait_until_scored()
    return path


@pytest.fixture
def sql(db, monkeypatch, capsys):
    """Runs the command in the store's folder, and gives what it printed."""
    monkeypatch.chdir(db.parent)

    def run(*arguments, code=0):
        monkeypatch.setattr(sys, "argv", ["tracejury", "sql", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        printed = capsys.readouterr()
        assert stopped.value.code == code, printed.err
        return printed.err if code else printed.out

    return run


def test_a_piped_table_has_a_line_a_row_and_cuts_nothing(sql):
    printed = sql("SELECT verdict, input_tokens, NULL AS no, repeat('x', 900) AS long FROM runs")

    assert printed.splitlines()[::2] == [
        "verdict  input_tokens  no    long",
        "pass              113  NULL  " + "x" * 900,
    ]


def test_json_has_one_object_a_line_whatever_the_types(sql):
    printed = sql(
        """SELECT arguments, started_at, sum(2) OVER () AS total, 1.5 AS a, 2 AS a,
                  'nan'::DOUBLE AS nan, 'a'::BLOB AS raw, INTERVAL 90 SECOND AS span,
                  TIMESTAMPTZ '2024-01-01 01:00+01' AS zoned, make_timestamp_ns(1) AS fine
           FROM steps WHERE kind = 'tool'""",
        "--format=JSON",
    )

    assert json.loads(printed) == {
        "arguments": {"order_id": "A1001"},
        "started_at": "2023-11-14T22:13:21.010000",
        "total": 2,
        "a": 1.5,
        "a_1": 2,
        "nan": "nan",
        "raw": "YQ==",
        "span": "P0M0DT90S",
        "zoned": "2024-01-01T00:00:00+00:00",
        "fine": "1970-01-01 00:00:00.000000001",
    }


@pytest.mark.parametrize("form", ["table", "json", "csv"])
def test_a_file_gets_what_a_pipe_would(sql, tmp_path, form):
    for query in ("FROM steps ORDER BY step", "FROM steps WHERE false"):
        assert sql(query, "--format", form, "--output", tmp_path / "out") == ""
        assert (tmp_path / "out").read_text() == sql(query, "--format", form)


def test_parquet_goes_to_a_file_and_not_to_a_terminal(sql, tmp_path, monkeypatch):
    sql("SELECT verdict, input_tokens FROM runs", "--format=parquet", "-o", tmp_path / "out")
    assert pq.read_table(tmp_path / "out").to_pylist() == [{"verdict": "pass", "input_tokens": 113}]

    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert "not for a terminal" in sql("FROM runs", "--format=parquet", code=2)


def test_a_result_that_fails_midway_leaves_the_file_as_it_was(sql, tmp_path):
    (tmp_path / "out").write_text("before")
    query = "SELECT [make_timestamp_ns(1)] AS fine"

    assert "column fine" in sql(query, "--format=csv", "-o", tmp_path / "out", code=3)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["before"]


@pytest.mark.parametrize("suffix", ["", ".wal"])
def test_the_store_is_never_the_output(sql, db, suffix):
    assert "a store" in sql("FROM runs WHERE false", "--format=json", "-o", f"{db}{suffix}", code=3)
    assert sql("SELECT verdict FROM runs", "--format=csv") == "verdict\npass\n"


def test_hostile_text_stays_text(sql, db):
    query = "SELECT name, -1 AS number FROM spans WHERE operation IS NULL"
    table, as_json, as_csv = (sql(query, "--format", each) for each in ("table", "json", "csv"))
    screen = Console(file=io.StringIO(), force_terminal=True, color_system=None, width=120)
    with connect(db) as store:
        write_table(store.sql(query), screen)

    for printed in (table, as_json, as_csv, screen.file.getvalue()):
        assert set(printed).isdisjoint("\x1b\x9b\u202e")
        assert "[red]:smile:" in printed
    assert len(table.splitlines()) == 3
    assert json.loads(as_json)["name"] == HOSTILE
    _, (name, number) = csv.reader(io.StringIO(as_csv))
    assert (name[:7], number) == ("'=cmd()", "-1")


def test_the_answer_is_the_same_through_a_collector(sql, db):
    query = "SELECT * FROM runs JOIN steps USING (run_id) ORDER BY step", "--format=json"
    direct = sql(*query)
    with Collector(db, grpc_port=0, http_port=0) as collector:
        assert sql(*query) == sql(*query, "--url", collector.http_url) == direct != ""


def test_the_environment_names_the_file(sql, db, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TRACEJURY_DB", str(db))

    assert sql("SELECT verdict FROM runs", "--format=csv") == "verdict\npass\n"


def test_a_missing_file_is_an_error_and_is_not_made(sql, tmp_path):
    printed = sql("SELECT 1", "--db", tmp_path / "new" / "typo.duckdb", code=3)

    assert "typo.duckdb: no such store" in printed
    assert list(tmp_path.iterdir()) == []


def test_a_bad_query_is_one_line(sql):
    [line] = sql("SELECT verdikt FROM runs", code=3).splitlines()

    assert "verdikt" in line
