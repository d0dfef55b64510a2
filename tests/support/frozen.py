"""Files in today's formats, kept so that later versions are tested on them."""

import json
import shutil
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from tests.support.command import tracejury
from tests.support.fleet import awkward, publish, rescore
from tests.support.showcase import EXAMPLES, HONEST, fill
from tracejury import sdk
from tracejury.collector import connect
from tracejury.collector._labels import SET_LABEL, Labelling
from tracejury.collector._of_a_lake import connect_to_lake
from tracejury.governance import Budget, Ledger, SigningKey
from tracejury.store import _unpublished
from tracejury.store._schema import PUBLIC_TABLES

ARCHIVES = Path(__file__).parents[1] / "formats"


def tables_of(source):
    rows = {name: source.sql(f"FROM {name}").to_pylist() for name in PUBLIC_TABLES}
    return json.loads(json.dumps(rows, default=str))


def freeze(name):
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        _store_and_lake()
        _ledger()
        _reports()
        shutil.make_archive(str(ARCHIVES / name), "xztar")


def _store_and_lake():
    fill("store.duckdb")
    with connect("store.duckdb") as store:
        store._ask(SET_LABEL, Labelling(HONEST, "pass", labelled_by="Dana"))
    publish(Path("store.duckdb"), "lake", awkward(), score=True)
    rescore("lake")
    with connect("store.duckdb") as store, connect_to_lake("lake") as lake:
        _unpublished.set_lake(store._store.database, None)
        Path("tables.json").write_text(json.dumps([tables_of(store), tables_of(lake)]))


def _ledger():
    key = SigningKey.generate()
    Path("ledger.pub").write_text(key.public)
    ledger = Ledger("audit", key=key)
    sdk.init(budget=Budget(tool_calls=3, ledger=ledger))
    with sdk.run():
        while sdk.tool(abs)(1):
            pass
    ledger.close()
    sdk.shutdown()


def _reports():
    shutil.copy(EXAMPLES / "refunds.jsonl", ".")
    shutil.copy(EXAMPLES / "governance/credit.yaml", ".")
    written = ["--save-baseline", "baseline.json", "--json", "decision.json", "--format", "json"]
    done = tracejury("eval", "refunds.jsonl", "--governance-profile", "credit.yaml", *written)
    Path("reports.jsonl").write_text(done.stdout)


if __name__ == "__main__":
    freeze(sys.argv[1])
