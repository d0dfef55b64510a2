import gzip
import sqlite3
from contextlib import closing
from pathlib import Path

import duckdb
import pytest

from tests.support.collector import agent_run
from tests.support.command import tracejury
from tracejury.collector import connect
from tracejury.store._schema import FORMAT_VERSION
from tracejury.store._store import Store
from tracejury.trajectory import TracejuryError, rebuild


def test_a_newer_format_is_refused(tmp_path):
    path = tmp_path / "store.duckdb"
    with Store(path, create=True):
        pass
    with duckdb.connect(path) as connection:
        connection.execute("UPDATE _store.format SET version = version + 1")

    with pytest.raises(TracejuryError, match=rf"has store format {FORMAT_VERSION + 1}.*upgrade"):
        Store(path, create=True)


def _other_duckdb(path):
    with duckdb.connect(path) as connection:
        connection.execute("CREATE TABLE spans AS SELECT 1 AS mine")


def _sqlite(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("CREATE TABLE spans (mine)")


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("other.duckdb", _other_duckdb),
        ("other.db", _sqlite),
        ("runs.csv", lambda path: path.write_text("a,b\n1,2\n")),
        ("empty.duckdb", lambda path: path.touch()),
    ],
)
def test_a_foreign_file_is_refused_and_left_as_it_was(tmp_path, name, make):
    path = tmp_path / name
    make(path)
    before = path.read_bytes()

    with pytest.raises(TracejuryError, match="is not a tracejury store"):
        Store(path, create=True)
    assert path.read_bytes() == before


def test_a_cut_off_file_gets_one_line(tmp_path):
    path = tmp_path / "store.duckdb"
    with Store(path, create=True):
        pass
    path.write_bytes(path.read_bytes()[:5000])

    with pytest.raises(TracejuryError, match=r"\A[^\n]*cannot be opened[^\n]*\Z"):
        Store(path)


@pytest.mark.parametrize("name", ["spans.duckdb", "main.db", "it's here/:memory:", "runs.json"])
def test_any_file_name_will_do(tmp_path, name):
    with Store(tmp_path / name, create=True) as store:
        store.add(agent_run())
    with Store(tmp_path / name) as store:
        assert store.sql("FROM spans").num_rows == 3


def test_duckdb_itself_fetches_times_without_pytz(tmp_path):
    with Store(tmp_path / "store.duckdb", create=True) as store:
        store.add(agent_run())
    with duckdb.connect(tmp_path / "store.duckdb", read_only=True) as connection:
        [(start,)] = connection.execute("SELECT min(started_at) FROM spans").fetchall()
    assert start.isoformat() == "2023-11-14T22:13:21"


@pytest.mark.parametrize("version", [2, 3, 4])
def test_a_store_of_an_earlier_format_opens_whole(tmp_path, version):
    path = tmp_path / "store.duckdb"
    path.write_bytes(
        gzip.decompress((Path(__file__).parent / f"formats/{version}.gz").read_bytes())
    )

    with connect(path) as store:
        store.add(agent_run(2))
        store.wait_until_scored()
        assert list(store.trajectories()) == rebuild(agent_run(1) + agent_run(2))
        assert [report.verdict for report in store.reports()] == ["pass"] * 2
        assert store.sql("FROM releases, labels").num_rows == 0


def test_a_store_of_the_first_format_opens_whole(tmp_path):
    """It holds a scored run, a run that waits for a scorer, and a log record of no trace."""
    path = tmp_path / "store.duckdb"
    path.write_bytes(gzip.decompress((Path(__file__).parent / "formats/1.gz").read_bytes()))

    with connect(path) as store:
        [stored], [rebuilt] = store.trajectories(), rebuild(agent_run(1))
        assert stored == rebuilt.model_copy(update={"root_span": None})
        assert [report.verdict for report in store.reports()] == ["pass"]
        assert len(list(store.logs())) == 1
        store.add(agent_run(2) + agent_run(3))
        store.wait_until_scored()
        assert len(list(store.spans())) == 9
        assert [report.verdict for report in store.reports()] == ["pass"] * 3
        store.backup(tmp_path / "copy")
    with connect(tmp_path / "copy") as copy:
        assert list(copy.trajectories()) == [stored, *rebuild(agent_run(2) + agent_run(3))]
    assert "Runs scored again: 3" in tracejury("rescore", "--workers", 0, "--db", path).stdout
