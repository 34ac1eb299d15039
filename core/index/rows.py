"""A photo's features as the bytes that the index keeps: at most 16 KB."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from core.features import AppearanceFeatures
from core.features.colour import BINS
from core.index.projection import DIMENSIONS, Projection
from core.networks.backbone import BACKBONE
from core.vectors import unit

POOLED_BYTES = 2 * BACKBONE.width
POOLED_SCALE = 2**15 - 1

# The 16 levels that round a normal variable with the least squared error (Lloyd-Max).
_UPPER = np.array([0.128, 0.388, 0.657, 0.942, 1.256, 1.618, 2.069, 2.733], np.float32)
_LEVELS = np.concatenate([-_UPPER[::-1], _UPPER])
_EDGES = (_LEVELS[1:] + _LEVELS[:-1]) / 2
# Both of a byte's levels as one 64-bit word, so that decoding is a single look-up.
_PAIRS = _LEVELS[np.stack(np.divmod(np.arange(256), 16), axis=1)].view(np.uint64).ravel()
_PATCH_BYTES = DIMENSIONS // 2 + 1


@dataclass(frozen=True)
class Vectors:
    """Some photos' (n, dim) pooled and (n, bins) colour vectors, as a matrix of their bytes."""

    encoded: np.ndarray

    @classmethod
    def of(cls, rows: Sequence[bytes]) -> "Vectors":
        return cls(np.frombuffer(b"".join(rows), np.uint8).reshape(-1, POOLED_BYTES + BINS))

    @cached_property
    def pooled(self) -> np.ndarray:
        return self.encoded[:, :POOLED_BYTES].view("<i2") * np.float32(1 / POOLED_SCALE)

    @cached_property
    def colours(self) -> np.ndarray:
        return unit(self.encoded[:, POOLED_BYTES:])


@dataclass(frozen=True)
class Patches:
    """One photo's (n, dimensions) unit patches, and their (n,) cells in the grid."""

    vectors: np.ndarray
    cells: np.ndarray


def encode_vectors(pooled: np.ndarray, colour: np.ndarray) -> bytes:
    """The pooled vector in 16 bits, then the colour's direction in 8."""
    direction = np.rint(255 * colour / colour.max()).astype(np.uint8)
    return np.rint(POOLED_SCALE * pooled).astype("<i2").tobytes() + direction.tobytes()


def encode_patches(features: AppearanceFeatures, project: Projection) -> bytes:
    """For each patch, its projection in 4 bits a dimension, and its cell."""
    codes = np.searchsorted(_EDGES, project(features.patches) * DIMENSIONS**0.5)
    packed = 16 * codes[:, ::2] + codes[:, 1::2]
    return np.column_stack([packed, features.cells]).astype(np.uint8).tobytes()


def decode_patches(rows: Sequence[bytes]) -> list[Patches]:
    packed = np.frombuffer(b"".join(rows), np.uint8).reshape(-1, _PATCH_BYTES)
    patches, cells = _PAIRS.take(packed[:, :-1]).view(np.float32), packed[:, -1]
    patches *= np.einsum("ij,ij->i", patches, patches)[:, None] ** -0.5
    ends = np.cumsum([0, *map(len, rows)]) // _PATCH_BYTES
    return [Patches(patches[a:b], cells[a:b]) for a, b in pairwise(ends.tolist())]
