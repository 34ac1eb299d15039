"""Pooled vectors in 96 bytes each, which FAISS scans for a query's likely best matches."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np

from core.catalogue.array_files import load_arrays, save_arrays
from core.catalogue.keys import KeyFinder, Keys
from core.index.projection import rotation
from core.index.rows import Vectors

DIMENSIONS = 384
# A code has 4 bits for each pair of dimensions. This many leading directions are each paired with
# a trailing one, and so have the 4 bits nearly to themselves.
LEADING = 128
MAX_LISTS = 256
PHOTOS_PER_LIST = 64
PROBED_SHARE = 1 / 3
MIN_PROBED_PHOTOS = 250_000
TRAINING_PHOTOS = MAX_LISTS * PHOTOS_PER_LIST


@dataclass(frozen=True)
class AnnIndex:
    """Never changed once made. Entry i stands for the photo `keys[i]`.

    It covers the rows of one store, whose PCA has the name `basis`, up to the number `last_row`.
    """

    codes: Any
    keys: Keys
    kinds: np.ndarray
    mean: np.ndarray
    photo_axes: np.ndarray
    query_axes: np.ndarray
    basis: str
    last_row: int
    trained_at: int
    """How many photos it had when it was trained."""

    @classmethod
    def trained(cls, vectors: Vectors, basis: str, photos: int) -> Self:
        """An empty index for vectors like these."""
        import faiss

        sample = _searched(vectors)
        mean, (photo_axes, query_axes) = sample.mean(axis=0), _axes(sample)
        lists = max(len(sample) // PHOTOS_PER_LIST, 1)
        codes = faiss.index_factory(
            DIMENSIONS, f"IVF{lists},PQ{DIMENSIONS // 2}x4fsr", faiss.METRIC_INNER_PRODUCT
        )
        codes.cp.spherical, codes.quantizer.metric_type = False, faiss.METRIC_L2
        codes.cp.min_points_per_centroid = codes.pq.cp.min_points_per_centroid = 1
        codes.train((sample - mean) @ photo_axes)
        keys, kinds = np.zeros(0, np.int64), vectors.kinds[:0].copy()
        return cls(codes, keys, kinds, mean, photo_axes, query_axes, basis, 0, photos)

    def grown(self, keys: Keys, batches: Iterable[Vectors], last_row: int) -> Self:
        """A copy that also has these photos, whose vectors come in batches."""
        import faiss

        codes = faiss.deserialize_index(faiss.serialize_index(self.codes))
        # A photo joins the list of its nearest centre, while a query ranks the lists by product.
        codes.quantizer.metric_type = faiss.METRIC_L2
        kinds = [self.kinds]
        for batch in batches:
            codes.add((_searched(batch) - self.mean) @ self.photo_axes)
            kinds.append(batch.kinds.copy())
        codes.quantizer.metric_type = faiss.METRIC_INNER_PRODUCT
        keys = np.concatenate([self.keys, keys])
        return replace(self, codes=codes, keys=keys, kinds=np.concatenate(kinds), last_row=last_row)

    @cached_property
    def finder(self) -> KeyFinder:
        return KeyFinder(self.keys)

    def search(self, vector: np.ndarray, count: int, bitmap: np.ndarray, *, whole: bool) -> Keys:
        """About the best photos among the entries whose bit is set, lowest bit first.

        Unless `whole`, only the more promising lists of a very large index are scanned.
        """
        import faiss

        selector = faiss.IDSelectorBitmap(bitmap)
        share = 1 if whole else max(PROBED_SHARE, min(MIN_PROBED_PHOTOS / len(self.keys), 1))
        probes = math.ceil(self.codes.nlist * share)
        options = faiss.SearchParametersIVF(nprobe=probes, sel=selector)
        query = (vector.astype(np.float32) @ self.query_axes)[None]
        _, (entries,) = self.codes.search(query, count, params=options)
        return self.keys[entries[entries >= 0]]

    def save(self, path: Path) -> None:
        import faiss

        arrays = {each.name: getattr(self, each.name) for each in fields(self)}
        save_arrays(path, arrays | {"codes": faiss.serialize_index(self.codes)})


def load_ann(path: Path) -> AnnIndex | None:
    """None if the file is missing or damaged."""
    if (arrays := load_arrays(path)) is None:
        return None
    import faiss

    values: dict[str, Any] = {k: v if v.ndim else v.item() for k, v in arrays.items()}
    return AnnIndex(**values | {"codes": faiss.deserialize_index(arrays["codes"])})


def _searched(vectors: Vectors) -> np.ndarray:
    """One code serves the search for a garment, and that for a whole photo."""
    return (vectors.pooled + vectors.garments) / 2


def _axes(sample: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Two (dim, DIMENSIONS) maps, for photos and queries, that together keep inner products.

    They put the codes' precision where it moves a score most. Above all, every query is long in
    the direction that all photos share, so the photos' small spread there is stretched.
    """
    energy, axes = np.linalg.eigh(sample.T.astype(np.float64) @ sample / len(sample))
    energy, axes = energy[::-1][:DIMENSIONS], axes[:, ::-1][:, :DIMENSIONS]
    stretch = ((np.abs(energy) + 1e-6) / ((sample @ axes).var(axis=0) + 1e-6)) ** 0.25
    mixing = np.zeros((DIMENSIONS, DIMENSIONS))
    for start, end in pairwise([0, LEADING, DIMENSIONS - LEADING, DIMENSIONS]):
        mixing[start:end, start:end] = rotation(end - start)
    firsts = np.arange(DIMENSIONS // 2)
    mixing = mixing[:, np.column_stack([firsts, DIMENSIONS - 1 - firsts]).ravel()]
    photo_axes, query_axes = axes * stretch @ mixing, axes / stretch @ mixing
    return photo_axes.astype(np.float32), query_axes.astype(np.float32)
