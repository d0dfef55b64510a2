import re
import signal
import subprocess
import sys
import threading

import pytest

from tests.support.collector import agent_run
from tracejury.store._database import Share
from tracejury.store._guard import check
from tracejury.store._schema import PUBLIC_TABLES
from tracejury.store._store import Store
from tracejury.trajectory import TracejuryError


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with Store(tmp_path_factory.mktemp("query") / "store.duckdb", create=True) as opened:
        opened.add(agent_run())
        yield opened


@pytest.mark.parametrize(
    "query",
    [
        "SELECT * FROM SPANS; -- all of them",
        "FROM main.spans",
        'WITH "My Spans" AS (FROM spans) FROM "my spans"',
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3) FROM n",
        "SELECT key FROM spans, json_each(attributes)",
        "SELECT unnest([1, 2]) UNION SELECT * FROM range(3)",
        "SELECT 1, 1 FROM spans WHERE started_at < now() - INTERVAL 1 DAY",
        "SELECT * FROM spans a JOIN spans b ON a.parent_id = b.span_id",
        "SELECT {'type': 'BASE_TABLE'}, '{}'::JSON, 1::DECIMAL(4, 1), CAST('a' AS ENUM('a'))",
        "SELECT rank() OVER (ORDER BY name) FROM spans",
        "PIVOT spans ON operation IN ('tool') USING count(*) GROUP BY service",
        "WITH a AS (SELECT 1), b AS (FROM a) SELECT (FROM b) UNION FROM (FROM a)",
        "WITH spans AS (FROM spans) FROM spans",
        "SELECT '" + "(" * 200 + "' -- " + "(" * 200,
        "DESCRIBE runs",
        "SUMMARIZE spans",
    ],
)
def test_a_reading_query_is_answered(store, query):
    assert store.sql(query).num_rows > 0


def test_only_the_public_tables_are_listed(store):
    assert store.sql("SHOW TABLES")["name"].to_pylist() == list(PUBLIC_TABLES)


@pytest.mark.parametrize(
    "query",
    [
        "",
        "DELETE FROM _store.spans",
        "COMMIT; DELETE FROM _store.spans",
        "SELECT 1; SELECT 2",
        "SELECT 1\0; DELETE FROM _store.spans",
        "WITH gone AS (DELETE FROM _store.spans RETURNING *) FROM gone",
        "WITH one AS (SELECT 1) DELETE FROM _store.spans",
        "DROP VIEW spans",
        "SET memory_limit = '1MB'",
        "COPY spans TO '{db}.tmp/out.csv'",
        "ATTACH '{db}.tmp/other.duckdb'",
        "EXPLAIN ANALYZE DELETE FROM _store.spans",
        "FROM checkpoint()",
        "FROM _store.pending",
        "DESCRIBE _store.spans",
        "SHOW TABLES FROM _store",
        "FROM information_schema.columns",
        "FROM (WITH duckdb_tables AS (SELECT 1) SELECT 2), duckdb_tables",
        "WITH pg_settings AS (FROM pg_settings) FROM pg_settings",
        "WITH a AS (FROM pg_settings), pg_settings AS (SELECT 1) FROM a",
        "WITH RECURSIVE pg_settings AS (FROM pg_settings UNION FROM pg_settings) FROM pg_settings",
        "SELECT current_setting('temp_directory')",
        "SELECT getenv('HOME')",
        "SELECT pg_sleep(1)",
        "SELECT __internal_decompress_string(1::UBIGINT)",
        "FROM '{db}'",
        "DESCRIBE '{db}'",
        "SUMMARIZE '{db}'",
        "FROM read_blob('{db}')",
        "FROM system.main.READ_BLOB('{db}')",
        "SUMMARIZE FROM read_blob('{db}')",
        "FROM range((SELECT size FROM read_blob('{db}')))",
        "FROM query('FROM read_blob(''{db}'')')",
        "SELECT json_serialize_plan('FROM read_csv(''{db}'')')",
        "SELECT ('FROM read_csv(''{db}'')').json_serialize_plan()",
        'FROM (WITH "{db}" AS (SELECT 1) SELECT 2), "{db}"',
    ],
)
def test_anything_else_is_refused_before_it_runs(store, query):
    with pytest.raises(TracejuryError, match=r"is allowed|not allowed|no table|not text"):
        store.sql(query.format(db=store.database.path))
    assert store.sql("FROM spans").num_rows == 3


def test_no_macro_of_duckdbs_leads_round_the_guard(store):
    with store.database.reading() as cursor:
        macros = cursor.execute(
            "SELECT function_name, macro_definition FROM duckdb_functions() "
            "WHERE function_type = 'macro'"
        ).fetchall()
        leading_out = [name for name, body in macros if refusal(cursor, f"SELECT {body}")]
        assert "pg_sleep" in leading_out
        assert [name for name in leading_out if not refusal(cursor, f'SELECT "{name}"()')] == []


def refusal(cursor, query):
    try:
        return check(cursor, query)
    except TracejuryError as error:
        return re.search("not allowed|no table", str(error))


def test_the_lock_outlives_attempts_on_the_file(store):
    path = store.database.path
    with pytest.raises(TracejuryError):
        store.sql(f"FROM read_blob('{path}')")
    with pytest.raises(TracejuryError, match="already open"):
        Store(path)

    script = f"import duckdb; duckdb.connect({str(path)!r}, read_only=True)"
    other = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "Could not set lock" in other.stderr


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("SELEC 1", "syntax error"),
        ("SELECT nme FROM spans", "nme"),
        ("FROM run", "the tables are claims"),
        ("SELECT if(range < 900000, '1', 'x')::INT FROM range(1000000)", "Conversion Error"),
        ("SELECT " + "(SELECT " * 300 + "1" + ")" * 300, "limit of 100 brackets"),
        ("SELECT " + "NOT " * 5000 + "true", "depth"),
        ("SELECT 1" + " " * 100_000, "limit of 100,000 characters"),
        ("SELECT repeat('x', 100000)::INT", "^Conversion Error.{,1000}$"),
    ],
    ids=["syntax", "column", "table", "midway", "brackets", "nesting", "length", "long value"],
)
def test_a_mistake_gets_one_line_with_its_cause(store, query, cause):
    with pytest.raises(TracejuryError, match=cause) as caught:
        store.sql(query)
    assert "\n" not in str(caught.value)


def test_a_query_that_never_ends_is_stopped_and_writing_goes_on(tmp_path):
    with Store(tmp_path / "store.duckdb", create=True) as store:
        with pytest.raises(TracejuryError, match=r"limit of 0\.2 s"):
            store.sql("SELECT sum(hash(range)) FROM range(1000000000000)", time_limit=0.2)
        assert store.add(agent_run()) == 3


def test_a_query_that_cannot_be_stopped_is_left_behind(tmp_path):
    script = """
import pathlib
from tracejury.store import _query
from tracejury.store._store import Store

_query._SECONDS_TO_STOP = 0.1
with Store(pathlib.Path("store.duckdb"), create=True) as store:
    for time_limit in (0.3, 3, 30):  # On a busy machine it may be stopped before it starts.
        try:
            query = "SELECT jaro_similarity(repeat('ab', 4000000), repeat('ba', 4000000))"
            store.sql(query, time_limit=time_limit)
        except _query.QueryStuckError:
            print("stuck", store.sql("FROM spans").num_rows)
            break
        except _query.TracejuryError:
            pass
"""
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, timeout=120
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, "stuck 0\n", "")


def test_running_out_of_memory_is_a_plain_error(tmp_path):
    with Store(tmp_path / "store.duckdb", create=True, share=Share(memory=64 * 10**6)) as store:
        with pytest.raises(TracejuryError, match="more memory than the store may use"):
            store.sql("SELECT list(range) FROM range(1000000000)")
        assert store.add(agent_run()) == 3


def test_an_endless_result_is_refused(store):
    with pytest.raises(TracejuryError, match="limit of 1 MiB"):
        store.sql("FROM range(1000000000000)", result_limit=2**20)


@pytest.fixture
def ctrl_c_soon():
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    press = threading.Timer(0.2, signal.pthread_kill, (threading.get_ident(), signal.SIGINT))
    press.start()
    yield
    press.cancel()
    signal.signal(signal.SIGINT, before)


def test_ctrl_c_stops_a_query_and_the_store_goes_on(store, ctrl_c_soon):
    with pytest.raises(KeyboardInterrupt):
        store.sql("SELECT sum(hash(range)) FROM range(1e15::BIGINT)", time_limit=3600)
    assert store.sql("FROM runs").num_rows == 0


def test_a_query_that_comes_after_closing_is_refused_before_it_reaches_duckdb(tmp_path):
    with Store(tmp_path / "store.duckdb", create=True) as store:
        pass
    with pytest.raises(TracejuryError, match="the store is closed"):
        store.sql("SELECT 1")
