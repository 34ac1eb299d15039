from multiprocessing import Pipe

import numpy as np
import pytest

from core import Box, RackmatchError
from core.arrays import flatten
from core.features import extraction
from core.features.appearance import QUERY
from core.features.extraction import Region
from core.features.windowed import InceptionWindows
from core.features.workers import Worker, receive, send
from core.networks import runtime
from core.photos.photo import Photo, read_photo

WINDOWS = InceptionWindows((0.9,), side=139)


@pytest.fixture(autouse=True)
def with_two_workers(monkeypatch):
    monkeypatch.setattr(runtime, "on_gpu", lambda: True)
    monkeypatch.setattr(extraction, "workers_for", lambda _: 2)


def regions_of(worn, count, left):
    return [Region.of(read_photo(worn["D001"][0]), Box(left, i, 300, 400)) for i in range(count)]


@pytest.mark.parametrize(("extractor", "count"), [(QUERY, 2), (WINDOWS, 9)])
def test_workers_give_the_same_features_in_order(extractor, count, worn, monkeypatch):
    regions = regions_of(worn, count, 1)
    plain = extractor.extract(regions)
    monkeypatch.setattr(type(extractor), "extract", lambda *_: pytest.fail("done in the parent"))
    for found, expected in zip(
        map(flatten, extractor.cached(regions)), map(flatten, plain), strict=True
    ):
        assert found.keys() == expected.keys()
        for name in expected:
            np.testing.assert_allclose(found[name], expected[name], atol=1e-3)


def test_a_dead_workers_share_is_still_done(worn, monkeypatch):
    def dead():
        worker = Worker()
        worker._process.kill()
        return worker

    monkeypatch.setattr(extraction, "Worker", dead)
    found = WINDOWS.cached(regions_of(worn, 5, 2))
    assert [features.boxes[0, 1] for features in found] == [0, 1, 2, 3, 4]


def test_a_photo_that_a_worker_cannot_read_is_named(worn):
    cut = Photo(worn["D001"][0].read_bytes()[:5000], "cut.jpg")
    with pytest.raises(RackmatchError, match=r"cut\.jpg is damaged"):
        list(WINDOWS.cached([Region.of(cut)]))


def test_a_channel_carries_any_layout_and_tells_of_its_end():
    sent = [np.arange(6, dtype=np.float16).reshape(2, 3).T, np.zeros((0, 4), np.int32)]
    near, far = Pipe()
    with near:
        send(near, {"a": 1}, sent)
    with far:
        note, received = receive(far)
        with pytest.raises(EOFError):
            receive(far)
    assert note == {"a": 1}
    for got, expected in zip(received, sent, strict=True):
        np.testing.assert_array_equal(got, expected, strict=True)
