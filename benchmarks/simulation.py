"""A large catalogue, simulated from the indexed features of real ones.

A product's pooled vector is a real one, drawn towards the mean and given noise with the real
vectors' covariance. The whole then has the real mean and covariance. Its colour and patches are the
real photo's own. It has no photo file, and is written straight into the catalogue and the index.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from core import Catalogue
from core.catalogue import database
from core.catalogue.keys import key_of
from core.catalogue.stored import encode_variants
from core.catalogue.variants import Variant
from core.detection.for_sale import CataloguePhoto, PhotoFeatures, describe_photos
from core.features.extraction import Region
from core.index.index import Index
from core.index.rows import encode_items, encode_vectors
from core.index.store import SAMPLE_PHOTOS, Pca, Row
from core.jobs import silent
from core.vectors import unit

LIKENESS = 0.8
BATCH = 10_000
CATEGORIES, BRANDS = 10, 1000
SIZES, TAGS = ("XS", "S", "M", "L", "XL"), ("new", "sale", "organic", "petite")


def simulated(real: Sequence[Catalogue], folder: Path, count: int) -> Catalogue:
    """The listing's snapshot and the FAISS index are left for the first use to make."""
    rng, catalogue = np.random.default_rng(0), Catalogue.create(folder)
    photos = [rng.bytes(32).hex() for _ in range(count)]
    with database.transaction(folder / database.FILE_NAME, write=True) as db:
        db.executemany("INSERT INTO products VALUES (?, ?, ?, 0, ?)", map(_product, range(count)))
        rows = ((f"S{number:07}", photo) for number, photo in enumerate(photos))
        db.executemany("INSERT INTO photos VALUES (?, 0, ?)", rows)
        database.save_setting(db, "revision", "simulated")
    regions = [Region.stored(each, photo) for each in real for photo in each.products.photos]
    regions.sort(key=lambda region: region.digest)
    seeds = list(describe_photos([CataloguePhoto(region, 0) for region in regions], "", silent))
    keys = np.array([key_of(photo) for photo in photos])
    pca = Pca.fit(np.sort(keys)[:SAMPLE_PHOTOS], seeds[:SAMPLE_PHOTOS])
    store = Index(catalogue).store
    store.path.parent.mkdir()
    store.create()
    store.reset(pca)
    store.add(_rows(keys.tolist(), seeds, pca, rng), BATCH)
    return catalogue


def _product(number: int) -> tuple[str, ...]:
    fields = {
        "category": f"category {number % CATEGORIES}",
        "brand": f"brand {number % BRANDS}",
        "style": f"style {number // 3}",
        "tags": ", ".join(tag for bit, tag in enumerate(TAGS) if number * 7 >> bit & 1),
        "link": f"https://shop.example/products/{number}",
    }
    offers = ((f"{10 + (number + i) % 190}.99", str((number // 7 + i) % 4)) for i in range(3))
    variants = [
        Variant({"size": SIZES[(number + i) % len(SIZES)], "price": price, "stock": stock})
        for i, (price, stock) in enumerate(offers)
    ]
    details = json.dumps({"variants": encode_variants(variants)})
    return f"S{number:07}", f"Simulated garment number {number}", json.dumps(fields), details


def _rows(keys: list[int], seeds: list, pca: Pca, rng: np.random.Generator) -> Iterator[Row]:
    pooled = np.array([seed.pooled for seed in seeds])
    mean = pooled.mean(axis=0)
    _, spreads, axes = np.linalg.svd((pooled - mean) / len(pooled) ** 0.5, full_matrices=False)
    mixing = (1 - LIKENESS**2) ** 0.5 * spreads[:, None] * axes
    patches = [encode_items(seed, pca.projection) for seed in seeds]
    for start in range(0, len(keys), BATCH):
        batch = keys[start : start + BATCH]
        likes = rng.integers(len(seeds), size=len(batch))
        noise = rng.standard_normal((len(batch), len(mixing)), np.float32) @ mixing
        vectors = unit(mean + LIKENESS * (pooled[likes] - mean) + noise)
        for key, like, vector in zip(batch, likes, vectors, strict=True):
            photo = PhotoFeatures(key, vector, [replace(seeds[like].items[0], pooled=vector)])
            yield key, encode_vectors(photo), patches[like]
