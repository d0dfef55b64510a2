import shutil

import pytest

from tests.support.showcase import fill, served


@pytest.fixture(scope="session")
def showcase(tmp_path_factory):
    """The store's file, and the ids of its blocked and its reviewed decision."""
    db = tmp_path_factory.mktemp("showcase") / "store.duckdb"
    return db, fill(db)


@pytest.fixture(scope="module")
def site(showcase, tmp_path_factory):
    """For tests that change nothing."""
    with served(shutil.copy(showcase[0], tmp_path_factory.mktemp("site"))) as client:
        yield client


@pytest.fixture
def db(showcase, tmp_path):
    return shutil.copy(showcase[0], tmp_path)
