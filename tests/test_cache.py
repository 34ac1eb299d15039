import shutil

import diskcache
import numpy as np
import pytest

from core import cache
from core.arrays import Arrays

ARRAYS = {"large": np.arange(20_000, dtype=np.float32).reshape(100, 200).T}


@pytest.fixture(autouse=True)
def features(tmp_path, monkeypatch):
    monkeypatch.setenv("RACKMATCH_CACHE", str(tmp_path))
    cache.save("key", ARRAYS)
    return tmp_path / "features"


def test_arrays_come_back_equal_and_are_not_computed_again():
    before = cache.usage()
    found = cache.cached("key", Arrays, lambda: pytest.fail("computed again"))
    np.testing.assert_array_equal(found["large"], ARRAYS["large"])
    assert cache.usage().hits == before.hits + 1


def test_a_value_of_another_kind_is_a_miss():
    assert cache.cached("key", int, lambda: 7) == cache.load("key", int) == 7


def test_a_flipped_byte_is_a_miss(features):
    (path,) = features.rglob("*.val")
    data = bytearray(path.read_bytes())
    data[-9] ^= 1
    path.write_bytes(data)
    assert cache.load("key", Arrays) is None


def test_a_pickled_row_is_never_unpickled(features):
    diskcache.Cache(features).set("planted", FailsWhenUnpickled())
    assert cache.load("planted", Arrays) is None


def test_a_deleted_cache_starts_again(features):
    shutil.rmtree(features)
    assert cache.load("key", Arrays) is None
    cache.save("key", ARRAYS)
    assert cache.holds("key")


def test_a_garbled_database_starts_again(tmp_path, monkeypatch):
    (tmp_path / "other" / "features").mkdir(parents=True)
    (tmp_path / "other" / "features" / "cache.db").write_bytes(b"garbage" * 1000)
    monkeypatch.setenv("RACKMATCH_CACHE", str(tmp_path / "other"))
    cache.cached("key", Arrays, lambda: ARRAYS)
    assert cache.holds("key")


def test_clear_empties_it():
    cache.clear()
    assert cache.usage().entries == 0


class FailsWhenUnpickled:
    def __reduce__(self):
        return pytest.fail, ("unpickled",)
