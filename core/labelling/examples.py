"""What a model learns from: each product's main photo, its labels, and its part of the split."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.catalogue import Product
from core.errors import RackmatchError
from core.labelling.heads import Head
from core.labelling.split import FIT, TUNE, Split


@dataclass(frozen=True)
class Examples:
    """Rows in the order of the photos' hashes. `targets` is (n, heads), with -1 for no label."""

    heads: tuple[Head, ...]
    split: Split
    digests: list[str]
    targets: np.ndarray
    parts: np.ndarray

    @classmethod
    def of(cls, products: Sequence[Product], heads: tuple[Head, ...], split: Split) -> "Examples":
        products = sorted(products, key=lambda product: (product.photos[0], product.id))
        digests = [product.photos[0] for product in products]
        targets = np.stack([head.targets(products) for head in heads], axis=1)
        parts = split.parts(digests)
        photos = np.unique(digests, return_inverse=True)[1]
        for head, true in zip(heads, targets.T, strict=True):
            # Tuning gives up its photos of a class that would otherwise never be learned.
            unlearned = (parts == TUNE) & (true >= 0) & ~np.isin(true, true[parts == FIT])
            parts[np.isin(photos, photos[unlearned])] = FIT
            if true[parts == FIT].max() < 0:
                raise RackmatchError(
                    f'At {split}, no photo with a label in "{head.name}" is left for training. '
                    "Label more products, or use the split 100:0."
                )
        return cls(heads, split, digests, targets, parts)

    def rows(self, part: int) -> np.ndarray:
        return np.flatnonzero(self.parts == part)
