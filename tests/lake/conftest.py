import shutil

import pytest

from tests.support.fleet import awkward, of_one_machine, publish, rescore, sprayed


@pytest.fixture(scope="session")
def one_machine(tmp_path_factory):
    return of_one_machine(tmp_path_factory.mktemp("one") / "store.duckdb", awkward())


@pytest.fixture(scope="session")
def scored_lake(tmp_path_factory):
    """Two collectors have each scored the halves that they got, and then it was rescored."""
    folder = tmp_path_factory.mktemp("fleet")
    for number, share in enumerate(sprayed(awkward())):
        publish(folder / f"{number}.duckdb", folder / "lake", share, score=True)
    assert rescore(folder / "lake").runs == 13
    return folder / "lake"


@pytest.fixture
def lake(scored_lake, tmp_path):
    return shutil.copytree(scored_lake, tmp_path / "lake")
