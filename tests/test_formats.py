"""What an earlier release wrote opens whole. `make formats NAME=...` keeps today's files."""

import json
import tarfile

import pyarrow.parquet as pq
import pytest

from tests.support.command import tracejury
from tests.support.fleet import publish, rescore
from tests.support.frozen import ARCHIVES, tables_of
from tests.support.showcase import order_run
from tracejury.collector import connect
from tracejury.collector._of_a_lake import connect_to_lake
from tracejury.governance import verify_ledger
from tracejury.lake._layout import Layout
from tracejury.lake._tables import schema_of

pytestmark = pytest.mark.acceptance
RELEASES = sorted(each.name for each in ARCHIVES.glob("*.tar.xz"))
assert RELEASES


@pytest.fixture(params=RELEASES)
def old(request, tmp_path):
    with tarfile.open(ARCHIVES / request.param) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


def assert_whole(source, then):
    """A table may have gained columns since."""
    now = tables_of(source)
    for table, rows in then.items():
        found = [{name: row[name] for name in rows[0]} for row in now[table]]
        assert sorted(map(repr, found)) == sorted(map(repr, rows)), table
    runs = sorted(row["run_id"] for row in then["runs"])
    for read in (source.reports, source.trajectories):
        assert sorted(each.run_id for each in read()) == runs
    assert len(list(source.spans())) == len(then["spans"])


def test_a_store_and_a_lake_open_whole_and_go_on(old):
    of_the_store, of_the_lake = json.loads((old / "tables.json").read_text())
    with connect(old / "store.duckdb") as store, connect_to_lake(str(old / "lake")) as lake:
        assert_whole(store, of_the_store)
        assert_whole(lake, of_the_lake)
    publish(old / "store.duckdb", old / "lake", order_run("e1" * 16), score=True)
    assert rescore(old / "lake").failures == {}
    with connect_to_lake(str(old / "lake")) as lake:
        assert len(list(lake.reports())) == len(of_the_lake["runs"]) + 1


def test_the_columns_of_a_lake_change_only_with_its_format(old):
    """They are derived from the store's, and an older compactor would drop one that it lacks."""
    version = json.loads((old / "lake/lake.json").read_text())["format_version"]
    files = [each.relative_to(old / "lake") for each in (old / "lake").rglob("*.parquet")]
    is_same = all(pq.read_schema(old / "lake" / it) == schema_of(it.parts[0]) for it in files)
    assert files
    assert is_same or Layout().format_version > version


def test_a_ledger_verifies_and_replays(old):
    assert verify_ledger(old / "audit", (old / "ledger.pub").read_text()).status == "verified"
    assert tracejury("audit", "replay", old / "audit", "--key", old / "ledger.pub").returncode == 0


@pytest.mark.parametrize("name", ["reports.jsonl", "baseline.json", "decision.json"])
def test_results_are_read_back(old, name):
    done = tracejury("stats", old / name, "--format", "json")
    assert json.loads(done.stdout)["runs"] == len((old / "refunds.jsonl").read_text().splitlines())
