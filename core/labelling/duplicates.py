"""Listings that may show the same product."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from core.catalogue import Catalogue, Product
from core.jobs import Progress, silent, tracked

MIN_COSINE = 0.985
AXES = 48
AXES_SAMPLE = 2000
BLOCK = 512
DISTINCT = "distinct_listings"


@dataclass(frozen=True)
class Duplicate:
    first: Product
    second: Product
    cosine: float

    @property
    def same_photo(self) -> bool:
        return self.first.photos[0] == self.second.photos[0]

    def as_json(self) -> dict[str, object]:
        ids = {"first": self.first.id, "second": self.second.id}
        return ids | {"cosine": round(self.cosine, 4), "same_photo": self.same_photo}


@dataclass(frozen=True)
class ClosePairs:
    pairs: np.ndarray
    cosines: np.ndarray


def close_pairs(
    vectors: np.ndarray, least: float = MIN_COSINE, progress: Progress = silent
) -> ClosePairs:
    """Each unit vector with its nearest, where their cosine is `least` or more: (n, 2) and (n,).

    No distance grows under a projection, so pairs are first ruled out on a few principal axes, and
    nothing is lost.
    """
    sample = vectors[:: len(vectors) // AXES_SAMPLE + 1]
    centre = sample.mean(axis=0)
    axes = np.linalg.eigh((sample - centre).T @ (sample - centre))[1][:, ::-1][:, :AXES]
    points = vectors @ axes - centre @ axes
    order = np.argsort(points[:, 0])
    points, reach = points[order], np.sqrt(2 - 2 * least) + 1e-2
    # One product of these two gives p·q - |q|²/2, which is (|p|² - distance²) / 2.
    halves = (points**2).sum(axis=1) / 2
    left, right = np.c_[points, -np.ones_like(halves)], np.c_[points, halves]
    found: dict[tuple[int, int], float] = {}
    starts = range(0, len(points), BLOCK)
    for start in tracked(starts, len(starts), "Comparing listings", progress):
        block = slice(start, start + BLOCK)
        low, high = np.searchsorted(points[:, 0], points[block, 0][[0, -1]] + [-reach, reach])
        near = left[block] @ right[low:high].T >= (halves[block] - reach**2 / 2)[:, None]
        for one, row in zip(order[block].tolist(), near, strict=True):
            others = order[low:high][row]
            if len(others := others[others != one]):
                cosines = vectors[others] @ vectors[one]
                if cosines.max() >= least:
                    other = int(others[cosines.argmax()])
                    found[min(one, other), max(one, other)] = min(float(cosines.max()), 1)
    pairs = sorted(found, key=lambda pair: (-found[pair], pair))
    return ClosePairs(np.array(pairs, int).reshape(-1, 2), np.array([found[p] for p in pairs]))


def still_open(catalogue: Catalogue, pairs: Iterable[Duplicate]) -> list[Duplicate]:
    """Leaves out colourways of one style, pairs told apart, and products no longer on sale."""
    on_sale = {product.id for product in catalogue.products}
    apart = {frozenset(pair) for pair in catalogue.setting(DISTINCT, [])}
    return [
        pair
        for pair in pairs
        if (ids := {pair.first.id, pair.second.id}) <= on_sale
        and ids not in apart
        and (pair.same_photo or pair.first.style != pair.second.style)
    ]


def tell_apart(catalogue: Catalogue, pair: Duplicate) -> None:
    """Records the user's word that these are two products."""
    known = catalogue.setting(DISTINCT, [])
    catalogue.save_setting(DISTINCT, [*known, [pair.first.id, pair.second.id]])
