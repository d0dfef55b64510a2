"""A collector seals all that it has into its lake, whatever happens meanwhile."""

import time

import pyarrow.dataset as ds
import pytest

from tests.support.collector import deliver, eventually
from tests.support.fleet import assert_same, awkward, contents, of_the_lake, publish
from tests.support.showcase import fill, order_run
from tracejury.collector import Collector, connect
from tracejury.collector._labels import SET_LABEL, Labelling
from tracejury.collector._of_a_lake import connect_to_lake
from tracejury.lake._files import LakeError, lake_url
from tracejury.lake._layout import Lake, Layout
from tracejury.lake._sealing import Sealer
from tracejury.store import _unpublished
from tracejury.store._deleting import expired
from tracejury.store._store import Store
from tracejury.trajectory import TracejuryError

FREE = {"grpc_port": 0, "http_port": 0}


@pytest.mark.acceptance
def test_a_store_that_joins_a_lake_publishes_all_that_it_has(tmp_path):
    db, lake = tmp_path / "store.duckdb", tmp_path / "lake"
    fill(db)
    with connect(db) as store:
        store.add(awkward())
    with Collector(db, lake=lake, **FREE), connect(db) as store:
        store.wait_until_scored()
        expected = contents(store)
    assert len(expected["table releases"][1]) == 2
    assert_same(of_the_lake(lake), expected)


def test_an_outage_stops_neither_receiving_nor_what_follows_it(tmp_path):
    db, blocked = tmp_path / "store.duckdb", tmp_path / "volume"
    blocked.touch()
    settings = {"lake": blocked / "lake", "lake_every": 0.05, "retention": "0.2s"}
    with Collector(db, **settings, **FREE) as collector, connect(db) as store:
        deliver(collector, order_run("a1" * 16))
        time.sleep(0.5)
        [status] = store._status().collector.outlets
        assert (status.name, status.queued, "volume" in status.last_error) == ("lake", 4, True)
        assert store.sql("FROM spans").num_rows == 3

        blocked.unlink()
        eventually(lambda: not store.sql("FROM spans").num_rows)
    with connect_to_lake(str(blocked / "lake")) as lake:
        assert [each.verdict for each in lake.reports()] == ["pass"]
        assert len(list(lake.spans())) == 3


def test_publishing_that_is_cut_short_is_done_again_and_counts_once(tmp_path):
    db, lake = tmp_path / "store.duckdb", tmp_path / "lake"
    opened = Lake.open(str(lake), create=Layout(buckets=1))
    spans = order_run("a1" * 16) + order_run("a2" * 16, day=1)
    (lake / "spans").mkdir()
    for obstacle in (lake / "spans/period=2025-10-10", lake / "traces"):
        obstacle.touch()
        with pytest.raises(LakeError):
            publish(db, lake, spans, score=True)
        with Store(db) as store:
            assert not store.sweep(expired, time.time())
        obstacle.unlink()
        with connect_to_lake(str(lake)) as reader:
            assert reader.sql("FROM steps").num_rows == 0

    with Store(db) as store:
        Sealer(store.database, opened).seal_some()
        assert store.sweep(expired, time.time()).runs == 2
    assert ds.dataset(lake / "spans", partitioning="hive").count_rows() == 6
    with connect_to_lake(str(lake)) as reader:
        assert reader.sql("FROM steps").num_rows == 8


@pytest.mark.acceptance
def test_a_lake_that_is_gone_is_not_made_again_and_a_new_one_gets_all(tmp_path):
    db, lake = tmp_path / "store.duckdb", tmp_path / "lake"
    with Collector(db, lake=lake, lake_every=0.05, **FREE) as collector, connect(db) as store:
        deliver(collector, order_run("a1" * 16))
        eventually(lambda: not store._status().collector.outlets[0].queued)
        lake.rename(tmp_path / "unmounted")
        eventually(lambda: store._status().collector.outlets[0].last_error)
        assert not (lake / "lake.json").exists()
        Lake.open(str(lake), create=Layout(period="hour", buckets=3))
    with connect_to_lake(str(lake)) as reader:
        assert [each.verdict for each in reader.reports()] == ["pass"]


@pytest.mark.acceptance
def test_a_label_outlasts_its_runs_retention_and_not_its_own_removal(tmp_path):
    db, lake = tmp_path / "store.duckdb", tmp_path / "lake"
    publish(db, lake, order_run("a1" * 16), score=True)
    for labels in ({"Dana": "pass", "Eve": "fail"}, {"Eve": None}):
        with connect(db) as store:
            for name, label in labels.items():
                store._ask(SET_LABEL, Labelling("a1" * 16, label, labelled_by=name))
            assert not store._store.sweep(expired, time.time())
        publish(db, lake)
    assert len(list(lake.glob("traces/*/*/*"))) == 1
    with Store(db) as store:
        assert store.sweep(expired, time.time()).runs == 1
    publish(db, lake)
    with connect_to_lake(str(lake)) as reader:
        assert reader.sql("SELECT labelled_by FROM labels")[0].to_pylist() == ["Dana"]


def test_only_lake_off_lets_retention_drop_what_was_never_published(tmp_path, caplog):
    db = tmp_path / "store.duckdb"
    with Store(db, create=True) as store:
        _unpublished.set_lake(store.database, "s3://gone")
        store.add(order_run("a1" * 16))
    for lake, is_dropped in ((None, False), ("OFF", True)):
        with Collector(db, lake=lake, score=False, **FREE) as collector:
            assert bool(collector._store.sweep(expired, time.time())) is is_dropped
    assert "--lake off" in caplog.text


@pytest.mark.parametrize(
    ("url", "said"),
    [
        ("gs://bucket", "a folder, or s3://"),
        ("s3:///prefix", "a folder, or s3://"),
        ("s3://key:se/cret@bucket", "AWS_ACCESS_KEY_ID"),
        ("s3://bucket?secret_key=cret", "AWS_ACCESS_KEY_ID"),
        ("s3://bucket?endpoint_override=http://me:secret%40host", "AWS_ACCESS_KEY_ID"),
        (" ", "empty"),
    ],
)
def test_a_wrong_address_is_refused_and_not_repeated(url, said):
    with pytest.raises(TracejuryError, match=said) as caught:
        lake_url(url)
    assert "cret" not in str(caught.value)


@pytest.mark.parametrize(("version", "said"), [(2, "upgrade tracejury"), (1, "lacks buckets")])
def test_a_newer_lake_is_refused_and_so_is_half_a_description(tmp_path, version, said):
    (tmp_path / "lake.json").write_text(f'\ufeff{{"format_version": {version}}}\r\n')
    with pytest.raises(TracejuryError, match=said):
        Lake.open(tmp_path.as_uri(), create=Layout())
