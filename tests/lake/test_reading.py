"""SQL, the gate and the pages on a lake; and other engines, by the documented layout."""

import json
import re
import zlib
from datetime import UTC, datetime
from pathlib import Path

import duckdb
import pytest

from tests.support.command import tracejury
from tests.support.fleet import publish
from tests.support.markup import page_of
from tests.support.showcase import HIJACKED, client_of, order_run
from tests.support.spans import refund_chat
from tracejury.collector._of_a_lake import connect_to_lake
from tracejury.collector._settings import Settings
from tracejury.readers._inputs import Inputs
from tracejury.trajectory import TracejuryError
from tracejury.workflows._ui import serving_pages

MANUAL = (Path(__file__).parents[2] / "docs/lake.md").read_text(encoding="utf-8")


def ruin_the_first_day(lake):
    files = list(lake.glob("*/period=2025-10-09/*/*.parquet"))
    assert files
    for file in files:
        file.write_text("not Parquet")


def test_earlier_periods_are_not_read(lake):
    ruin_the_first_day(lake)
    later = "SELECT count(*) FROM spans WHERE started_at >= '2025-10-11'"
    with connect_to_lake(str(lake)) as whole:
        with pytest.raises(TracejuryError, match="Parquet"):
            whole.sql("SELECT count(*) FROM spans")
        assert whole.sql(later)[0][0].as_py() == 11
    with connect_to_lake(str(lake), datetime(2025, 10, 11, 12, tzinfo=UTC)) as recent:
        agents = "SELECT list_sort(list(DISTINCT runs.agent)) FROM runs JOIN steps USING (run_id)"
        assert recent.sql(agents)[0][0].as_py() == ["a", "tracker", None]
        assert recent.sql("SELECT count(DISTINCT run_id) FROM scores")[0][0].as_py() == 3


@pytest.mark.parametrize(
    "query",
    ["FROM files_of_spans", "FROM _lake.runs", "FROM read_parquet('*')", "DELETE FROM runs"],
)
def test_the_guards_hold(scored_lake, query):
    with (
        connect_to_lake(str(scored_lake)) as lake,
        pytest.raises(TracejuryError, match=r"no table|not allowed|only one"),
    ):
        lake.sql(query)


def test_another_engine_reads_it_as_the_manual_says(scored_lake, one_machine):
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as engine:
        for table in ("spans", "logs", "runs", "traces"):
            files = f"read_parquet('{scored_lake}/{table}/*/*/*.parquet', hive_partitioning = true)"
            engine.execute(f"CREATE VIEW {table} AS FROM {files}")
        [query] = re.findall(r"```sql\n(CREATE VIEW(?s:.*?))```", MANUAL)
        engine.execute(query)
        found = engine.execute("SELECT run_id, verdict FROM current_runs ORDER BY 1").fetchall()
        assert found == [(each.run_id, each.verdict) for each in one_machine["reports"]]
        assert engine.sql("FROM distinct_spans").shape[0] == len(one_machine["spans"])
        assert engine.sql("FROM distinct_logs").shape[0] == len(one_machine["records"])
        for trace_id, bucket in engine.execute("SELECT trace_id, bucket FROM spans").fetchall():
            assert zlib.crc32(trace_id.encode()) % 2 == bucket


@pytest.mark.acceptance
def test_a_gate_on_recent_runs_judges_unscored_ones_that_have_no_time(tmp_path):
    [chat] = Inputs([refund_chat("I refunded $900 for order 1234.")]).telemetry()
    publish(tmp_path / "store.duckdb", tmp_path / "lake", chat)
    done = tracejury("gate", "--lake", tmp_path / "lake", "--since", "1h")
    assert (done.returncode, "1 of 1 run failed" in done.stdout) == (2, True)


@pytest.mark.acceptance
def test_the_commands_take_a_lake(lake, tmp_path):
    query = "-- All of them.\nSELECT count(*) AS runs FROM runs"
    done = tracejury("sql", query, "--lake", lake, "--since", "2025-10-12", "--format", "json")
    assert json.loads(done.stdout) == {"runs": 3}
    assert tracejury("gate", "--lake", lake, "--agent", "banker").returncode == 2
    assert tracejury("gate", "--lake", lake, "--agent", "job").returncode == 0
    done = tracejury("rescore", "--lake", lake, "--checks", "safety", env={"TZ": "Asia/Tokyo"})
    assert (done.returncode, done.stdout) == (0, "Runs scored again: 13.\n")
    (tmp_path / "own.py").write_text("def loud(run):\n    print('Hello')\n    return 1\n")
    flags = ["--scorer", f"{tmp_path}/own.py:loud", "--workers", 0, "--format", "json"]
    assert json.loads(tracejury("rescore", "--lake", lake, *flags).stdout)["runs"] == 13
    publish(tmp_path / "again.duckdb", lake, order_run("a1" * 16))
    done = tracejury("lake", "compact", lake, "--workers", 0, "--format", "json")
    files = json.loads(done.stdout)
    assert files["files_before"] == files["files_after"] + 1

    assert tracejury("lake", "create", tmp_path / "new", "--period", "hour").returncode == 0
    assert tracejury("sql", query, "--lake", tmp_path / "new").stdout.split()[-1] == "0"
    for code, said, arguments in (
        (3, "cannot be changed", ["lake", "create", lake]),
        (3, "is no lake", ["sql", query, "--lake", tmp_path]),
        (2, "not both", ["sql", query, "--lake", lake, "--db", "x"]),
        (2, "--since alone", ["rescore", "--lake", lake, "--agent", "a"]),
        (2, "give --lake", ["rescore", "--dask", "127.0.0.1:1"]),
    ):
        done = tracejury(*arguments)
        assert (done.returncode, said in done.stderr) == (code, True), done.stderr


@pytest.mark.acceptance
def test_the_pages_show_a_lake_and_change_nothing(scored_lake):
    with (
        serving_pages(None, None, Settings(), lake=str(scored_lake)) as url,
        client_of(url) as site,
    ):
        assert "13" in page_of(site.get("/")).texts(".figure")
        assert len(page_of(site.get("/runs?q=bill&rule=injection.hijacked")).all(".request")) == 1
        run = page_of(site.get(f"/traces/{HIJACKED}"))
        assert (len(run.all(".way li")), "only read" in run.one("#label").text) == (2, True)
        assert len(page_of(site.get(f"/spans?run={HIJACKED}")).all(".span")) == 4
        for path in ("/releases", "/releases?agent=banker", "/sql?q=FROM+unscored"):
            page_of(site.get(path))
        assert "only read" in page_of(site.post(f"/run/label?id={HIJACKED}&label=pass"), 400).text
