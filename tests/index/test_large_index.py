"""The paths of a large catalogue, at small thresholds and on made-up features."""

import sqlite3
from collections import Counter
from contextlib import closing

import numpy as np
import pytest

from core import Catalogue, cache, import_products, similar
from core.catalogue.listing import Listing
from core.catalogue.store import Change
from core.detection.for_sale import PhotoFeatures
from core.detection.masking import isolate
from core.features.appearance import SWATCH, Appearance, AppearanceFeatures
from core.index.ann import load_ann
from core.index.index import Index
from core.index.rows import Vectors, decode_items, looks_of
from core.index.store import Pca
from core.methods.match import Match
from core.methods.method import Query
from core.methods.pooled import Pooled
from core.methods.results import top_hits
from core.photos.photo import Photo, to_jpeg
from core.searching.engine import Engine
from core.vectors import top_k, unit

AXES = np.random.default_rng(0).normal(size=(40, 768)) / np.arange(1, 41)[:, None] ** 0.5


def photo(number):
    return Photo(to_jpeg(np.random.default_rng(number).integers(0, 256, (16, 16, 3), np.uint8)))


def features(digest, patches=3):
    rng = np.random.default_rng(int(digest[:12], 16))
    return AppearanceFeatures(
        pooled=unit(3 * AXES[0] + rng.normal(size=40) @ AXES),
        layers=np.zeros((3, 768)),
        patches=unit(rng.normal(size=(patches, 40)) @ AXES),
        cells=np.arange(patches, dtype=np.uint8),
        boxes=np.zeros((patches, 4), np.int32),
        clothes=np.tile(9.0 * (np.arange(18) == 13), (2, 2, 1)),
        swatches=rng.integers(0, 256, (1, 1, 1, 3), np.uint8).repeat(SWATCH, 1).repeat(SWATCH, 2),
        foreground=np.ones((SWATCH, SWATCH), np.uint8),
        edges=np.array([[0, 0, 16, 16]] * 2),
    )


@pytest.fixture(autouse=True)
def extracted(monkeypatch):
    """How often each photo has been through the network. The cache keeps nothing."""
    counts = Counter()

    def cached(self, regions, progress=None):
        for region in regions:
            counts[region.digest] += 1
            yield features(region.digest)

    monkeypatch.setattr(Appearance, "cached", cached)
    monkeypatch.setattr("core.detection.naming.kind_chances", lambda *_: np.eye(13)[-1])
    monkeypatch.setattr("os.fsync", lambda file: None)
    monkeypatch.setattr("core.catalogue.revisions.LARGE", 50)
    monkeypatch.setattr("core.index.index.MAX_PHOTOS_TO_SCAN", 300)
    monkeypatch.setattr("core.index.index.MAX_UNINDEXED_PHOTOS", 10)
    for module in ("index.index", "workflows.importing"):
        monkeypatch.setattr(f"core.{module}.MAX_PHOTOS_TO_REFIT", 20)
    for module in ("index", "pending"):
        monkeypatch.setattr(f"core.index.{module}.SAMPLE_PHOTOS", 8)
    return counts


def add(catalogue, numbers):
    catalogue.apply(Change(f"P{n}", [photo(n)], fields={"shelf": n % 50}) for n in numbers)


@pytest.fixture
def large(tmp_path):
    catalogue = Catalogue.create(tmp_path / "large")
    add(catalogue, range(500))
    Index(catalogue).update()
    return catalogue


def assert_finds_the_best(catalogue, where=None, *, exact=False):
    """Against a plain product with every vector, for a photo's vector and for one unlike any."""
    (index := Index(catalogue)).update()
    products = catalogue.products
    stage, allowed = index.over(products), products.matching(where)
    assert (stage.ann is None) == exact
    pooled = np.array([features(digest).pooled for digest in products.photos])
    for vector in (pooled[-1], np.random.default_rng(1).normal(size=768) / 28):
        scores = np.where(allowed[products.owners], pooled @ vector, -np.inf)
        expected = np.sort(scores[np.isfinite(scores)])[::-1][:12]
        found = stage.nearest(vector, allowed, 12)
        for values in (scores[found.photos], found.scores, found.vectors.pooled @ vector):
            np.testing.assert_allclose(values, expected, atol=1e-4)
        stored = index.vectors(stage.keys[found.photos])
        np.testing.assert_array_equal(stored.colours, found.vectors.colours)


def stored_rows(catalogue):
    return len(Index(catalogue).store.keys())


def test_the_best_photos_are_found_as_a_catalogue_grows_and_shrinks(large, extracted):
    assert_finds_the_best(large)
    assert_finds_the_best(large, {"shelf": "7"})
    extracted.clear()
    large.remove("P499", "P7")
    large.add("twin", [photo(57), photo(498)], fields={"shelf": "7"})
    add(large, [600])
    assert_finds_the_best(large)
    assert_finds_the_best(large, {"shelf": "7"})
    add(large, [*range(601, 620), 499])
    assert_finds_the_best(large)
    assert len(load_ann(next(large.folder.glob("index/*.faiss.npz"))).keys) == 520
    assert list(extracted.values()) == [1] * 20

    large.remove(*(f"P{n}" for n in range(100, 250)))
    assert_finds_the_best(large)
    assert stored_rows(large) == 369
    large.remove(*(f"P{n}" for n in range(250, 330)))
    assert_finds_the_best(large, exact=True)
    assert (stored_rows(large), list(large.folder.glob("index/*.faiss.npz"))) == (289, [])


def test_damage_costs_the_network_only_the_rows_that_it_hit(large, extracted):
    extracted.clear()
    with closing(sqlite3.connect(Index(large).path)) as db, db:
        db.execute("UPDATE photos SET start = 0 WHERE number = 5")
        db.execute("DELETE FROM photos WHERE number = 6")
    (file,) = large.folder.glob("index/*.faiss.npz")
    file.write_bytes(file.read_bytes()[:-9000] + bytes(9001))
    assert_finds_the_best(large)
    assert sum(extracted.values()) == 2


def test_a_search_gives_as_many_products_as_were_asked_for(large):
    large.add("many", [photo(n) for n in range(100)])
    query, everything = features(photo(300).digest, patches=196), np.ones(501, bool)
    engine = Engine.of(large)
    for method in (Match(), Pooled()):
        for top in (1, 400, 9999):
            scores = engine.fitted(method).score(Query(query, everything, top)).scores
            hits = top_hits(large.products, scores, everything, top)
            assert (hits[0].product, len(set(hits))) == ("P300", min(top, 501))
    some = Listing(large.products.products[:200])
    assert np.isfinite(
        engine.fitted(Match(), some).score(Query(query, everything[:200])).scores
    ).all()


def test_similar_products_come_from_the_index_and_from_main_photos_only(large, extracted):
    large.add("twin", [photo(9), photo(5)], fields={"shelf": "7"})
    extracted.clear()
    mains = np.array([features(product.photos[0]).pooled for product in large.products])
    expected = np.sort(np.delete(mains @ mains[5], 5))[::-1][:10]
    found = similar(large, product="P5")
    assert [hit.score for hit in found] == pytest.approx(expected, abs=1e-4)
    assert Engine.of(large).main_photos(large.products).ann is not None
    assert not extracted
    assert similar(large, product="P9", where={"shelf": "7"})[0].product == "twin"


def test_the_sample_does_not_depend_on_the_order_of_products(large):
    forwards, backwards = large.products, Listing(reversed(large.products.products))
    first, second = (
        [products.photos[i] for i in products.row_finder.distinct()[:9]]
        for products in (forwards, backwards)
    )
    assert first == second
    assert len(set(first)) == 9


def test_a_large_import_outlives_the_cache_and_an_interruption(tmp_path, extracted):
    (source := tmp_path / "source").mkdir()
    for number in range(100):
        (source / f"{number}.jpg").write_bytes(photo(number).data)

    def interrupt(stage, done, total):
        if (stage, done) == ("Indexing products", 66):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        import_products(source, tmp_path / "shop", progress=interrupt)
    extracted.clear()
    catalogue = import_products(source, tmp_path / "shop").catalogue
    assert list(extracted.values()) == [1] * (100 - 64)
    assert not list(cache.folder().glob("imports/*.sqlite*"))
    assert_finds_the_best(catalogue, exact=True)

    extracted.clear()
    (source / "new.jpg").write_bytes(photo(100).data)
    assert import_products(source, catalogue).products == 101
    assert list(extracted) == [photo(100).digest]


def test_a_removed_photos_room_is_used_again(tmp_path):
    catalogue = Catalogue.create(tmp_path / "small")
    add(catalogue, range(30))
    index = Index(catalogue)
    index.update()
    size = index.store.rows_path.stat().st_size
    catalogue.remove("P3", "P9")
    index.update()
    add(catalogue, [40, 41])
    assert_finds_the_best(catalogue, exact=True)
    assert index.store.rows_path.stat().st_size == size


def test_a_row_keeps_each_item_in_under_19_kilobytes():
    items = [isolate(features(digits * 32, patches=196)) for digits in ("ab", "cd")]
    for count in (1, 2):
        photo = PhotoFeatures(0, items[1].pooled, items[:count])
        pca = Pca.fit(np.zeros(1, np.int64), [photo])
        _, vectors, patches = pca.row(photo)
        assert len(vectors) + len(patches) < 19_000 * count
        decoded = decode_items(patches)
        looks = looks_of(decoded, Vectors.of([vectors] * count).records)
        assert looks.pooled @ photo.pooled == pytest.approx(1, abs=1e-3)
        for i, (stored, item) in enumerate(zip(decoded, photo.items, strict=True)):
            assert np.sum(stored.patches * pca.projection(item.patches), axis=1).min() > 0.97
            assert (stored.cells.tolist(), stored.kinds) == (list(range(196)), item.kinds)
            assert looks.colours[i] @ item.colours[0] == pytest.approx(1, abs=1e-3)
            assert looks.garments[i] @ item.pooled == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("count", [1, 7, 50, 99])
def test_the_best_few_are_those_of_a_stable_sort(count):
    scores = np.random.default_rng(0).integers(0, 9, 50)
    assert top_k(scores, count).tolist() == np.argsort(-scores, kind="stable")[:count].tolist()


def test_pages_of_a_large_catalogue_neither_repeat_nor_skip(tmp_path):
    add(catalogue := Catalogue.create(tmp_path / "shop"), range(400))
    products, match = catalogue.products, Engine.of(catalogue).fitted(Match())
    everything, asked = products.matching(None), features("f" * 64)

    def first(top):
        return top_k(match.score(Query(asked, everything, top)).scores, top).tolist()

    assert first(300)[:140] == first(140)
    assert first(140)[:10] == first(10)
