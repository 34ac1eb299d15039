"""Giving a gallery photo whose colour the source does not say to the colourway that it shows."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from core.catalogue import Catalogue
from core.catalogue.stored import StoredProduct
from core.features.colour import colour_signature
from core.photos import Photo
from core.photos.foreground import foreground
from core.sources.changes import Accepted
from core.sources.staging import StagedPhoto

SIDE = 128


def place_galleries(accepted: Sequence[Accepted], catalogue: Catalogue | None) -> list[Accepted]:
    """A photo stays where an earlier import put it, unless its style has a new colourway."""
    placed, styles = list(accepted), defaultdict(list)
    for position, each in enumerate(accepted):
        if each.gallery and each.photos:
            styles[each.entry.alias].append(position)
    for positions in styles.values():
        colourways = [accepted[position] for position in positions]
        for photo, owner in _owners(colourways, _stored_photos(colourways, catalogue)):
            each = placed[positions[owner]]
            placed[positions[owner]] = replace(each, photos=(*each.photos, photo))
    return placed


def garment_colour(photo: Photo) -> np.ndarray:
    """Of what is not backdrop, and most of all of the middle."""
    pixels = photo.fitted(SIDE)
    middle = np.outer(*(np.hanning(side) for side in pixels.shape[:2]))
    return colour_signature(pixels, foreground(pixels) * middle + 1e-9)


def _owners(
    colourways: Sequence[Accepted], stored: Sequence[Sequence[str]]
) -> list[tuple[StagedPhoto, int]]:
    colour = cache(lambda photo: garment_colour(photo.read()))
    earlier = {digest: i for i, digests in enumerate(stored) for digest in digests if all(stored)}
    own = {photo.digest for each in colourways for photo in each.photos}

    def owner(photo: StagedPhoto) -> int:
        if photo.digest in earlier:
            return earlier[photo.digest]
        likeness = [max(colour(photo) @ colour(p) for p in each.photos) for each in colourways]
        return int(np.argmax(likeness))

    return [(photo, owner(photo)) for photo in colourways[0].gallery if photo.digest not in own]


def _stored_photos(
    colourways: Sequence[Accepted], catalogue: Catalogue | None
) -> list[Sequence[str]]:
    if catalogue is None:
        return []
    with catalogue.reading() as db:
        products = [StoredProduct.read(db, each.entry.id) for each in colourways]
    return [product.photos if product else () for product in products]
