"""A photo's features as the bytes that the index keeps: under 19 KB for each item in it."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import or_

import numpy as np

from core.detection.for_sale import PhotoFeatures
from core.detection.masking import ItemFeatures
from core.features.appearance import cell_boxes
from core.features.colour import BINS
from core.index.projection import DIMENSIONS, Projection
from core.kinds import Kinds
from core.networks.backbone import BACKBONE
from core.photos import Box
from core.vectors import unit

POOLED_SCALE = 2**15 - 1

# The 16 levels that round a normal variable with the least squared error (Lloyd-Max).
_UPPER = np.array([0.128, 0.388, 0.657, 0.942, 1.256, 1.618, 2.069, 2.733], np.float32)
_LEVELS = np.concatenate([-_UPPER[::-1], _UPPER])
_EDGES = (_LEVELS[1:] + _LEVELS[:-1]) / 2
# Both of a byte's levels as one 64-bit word, so that decoding is a single look-up.
_PAIRS = _LEVELS[np.stack(np.divmod(np.arange(256), 16), axis=1)].view(np.uint64).ravel()
_PATCH_BYTES = DIMENSIONS // 2 + 1


_LOOK = [("garment", "<i2", BACKBONE.width), ("colour", "u1", BINS), ("items", "<u2")]
_VECTORS = np.dtype([*_LOOK, ("pooled", "<i2", BACKBONE.width), ("kinds", "<u2", 2)])
_LOOK_BYTES = np.dtype(_LOOK).itemsize
# Its kind and kinds, its number of patches, whether its look follows, its frame.
_ITEM = struct.Struct("<3H?4i")


@dataclass(frozen=True)
class Vectors:
    """Some photos' vectors, one record each."""

    records: np.ndarray

    @classmethod
    def of(cls, rows: Sequence[bytes]) -> "Vectors":
        return cls(np.frombuffer(b"".join(rows), _VECTORS))

    @cached_property
    def pooled(self) -> np.ndarray:
        """(n, dim), of the whole photos."""
        return self.records["pooled"] * np.float32(1 / POOLED_SCALE)

    @cached_property
    def garments(self) -> np.ndarray:
        """(n, dim) unit vectors of what is for sale in them."""
        return unit(self.records["garment"])

    @cached_property
    def any_item(self) -> np.ndarray:
        """The same, but a photo's mean of several items is lengthened to fit each like its own."""
        return self.records["garment"] * np.float32(1 / POOLED_SCALE)

    @cached_property
    def colours(self) -> np.ndarray:
        """(n, bins). Those of several items are lengthened as in `any_item`."""
        return unit(self.records["colour"]) * np.sqrt(self.records["items"])[:, None]

    @property
    def kinds(self) -> np.ndarray:
        """(n, 2): the likeliest kinds of each photo's items, and all the plausible ones."""
        return self.records["kinds"]


@dataclass(frozen=True)
class StoredItem:
    """(n, dimensions) unit `patches`, and their (n,) `cells` in a grid over `frame`.

    `look` is a record with its pooled vector and its colour, unless it is its photo's only item.
    """

    patches: np.ndarray
    cells: np.ndarray
    frame: Box
    kind: Kinds
    kinds: Kinds
    look: np.ndarray | None

    @property
    def boxes(self) -> np.ndarray:
        """(n, 4): where in the photo its patches lie."""
        return cell_boxes(self.frame)[self.cells]


def encode_vectors(photo: PhotoFeatures) -> bytes:
    """Pooled vectors take 16 bits a dimension, and the colour's direction takes 8."""
    kinds = reduce(or_, (item.kind for item in photo.items)), photo.kinds
    pooled = np.rint(POOLED_SCALE * photo.pooled)
    return np.array((*_look(photo.items), pooled, kinds), _VECTORS).tobytes()


def encode_items(photo: PhotoFeatures, project: Projection) -> bytes:
    """For each patch of each item, its projection in 4 bits a dimension, and its cell."""
    parts, has_look = [], len(photo.items) > 1
    for item in photo.items:
        codes = np.searchsorted(_EDGES, project(item.patches) * DIMENSIONS**0.5)
        packed = np.column_stack([16 * codes[:, ::2] + codes[:, 1::2], item.cells])
        parts.append(_ITEM.pack(item.kind, item.kinds, len(packed), has_look, *item.frame))
        parts.append(np.array(_look([item]), _LOOK).tobytes() * has_look)
        parts.append(packed.astype(np.uint8).tobytes())
    return b"".join(parts)


def decode_items(row: bytes) -> list[StoredItem]:
    items, start = [], 0
    while start < len(row):
        kind, kinds, count, has_look, *frame = _ITEM.unpack_from(row, start)
        look = np.frombuffer(row, _LOOK, 1, start + _ITEM.size) if has_look else None
        start += _ITEM.size + has_look * _LOOK_BYTES
        packed = np.frombuffer(row, np.uint8, count * _PATCH_BYTES, start).reshape(count, -1)
        patches = _PAIRS.take(packed[:, :-1]).view(np.float32)
        patches *= np.einsum("ij,ij->i", patches, patches)[:, None] ** -0.5
        items.append(StoredItem(patches, packed[:, -1], Box(*frame), kind, kinds, look))
        start += packed.size
    return items


def of_kinds(items: list[StoredItem], kinds: Kinds) -> list[StoredItem]:
    """Those of a photo's items that may be of these kinds, or else all of them."""
    return [item for item in items if item.kinds & kinds] or items


def looks_of(items: Sequence[StoredItem], records: np.ndarray) -> Vectors:
    """The records of the items' photos, but with each item's own garment vector and colour."""
    records = records.copy()
    for i, item in enumerate(items):
        if item.look is not None:
            records[["garment", "colour", "items"]][i] = item.look[0]
    return Vectors(records)


def _look(items: Sequence[ItemFeatures]) -> tuple[np.ndarray, np.ndarray, int]:
    pooled = np.mean([item.pooled for item in items], axis=0)
    colour = np.sum([item.colours[-1] for item in items], axis=0)
    scaled = POOLED_SCALE * pooled / (pooled @ pooled), 255 * colour / colour.max()
    return np.rint(scaled[0]), np.rint(scaled[1]), len(items)
