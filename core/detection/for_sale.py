"""Which item of a catalogue photo is for sale, and describing just that."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_

import numpy as np

from core.catalogue.keys import key_of
from core.detection import naming
from core.detection.choice import prominence
from core.detection.garment import Garment
from core.detection.items import ClothesMap
from core.detection.masking import ItemFeatures, isolate, unparsed
from core.detection.parser import MAX_OTHER, sure_items
from core.features import PRODUCT, QUERY, AppearanceFeatures, Extractor, Region
from core.features.appearance import MAX_THUMBNAIL_SIDE
from core.jobs import Progress, tracked
from core.kinds import OTHER, Kinds, near

MAX_ITEMS = 3
# An item this prominent, beside the most prominent one, may be the one for sale.
RIVAL = 0.55
MIN_CHANCE = 0.3
# An item whose box fills this much of the view needs no closer look.
CLOSE_ENOUGH = 0.8
PHOTOS_PER_ROUND = 8192
CLOSER_STAGE = "Indexing the garments in worn photos"

Run = Callable[
    [Extractor[AppearanceFeatures], Sequence[Region], Progress], Iterator[AppearanceFeatures]
]
"""Does what `Extractor.cached` does, perhaps elsewhere."""


@dataclass(frozen=True)
class CataloguePhoto:
    """A photo of a product that is `said` to be of these kinds, or of none."""

    region: Region
    said: Kinds

    @property
    def key(self) -> int:
        """Its place in `Listing.row_keys`."""
        return key_of(self.region.digest) ^ self.said


@dataclass(frozen=True)
class PhotoFeatures:
    """The whole photo's `pooled` vector, and each item in it that may be the product."""

    key: int
    pooled: np.ndarray
    items: Sequence[ItemFeatures]

    @property
    def kinds(self) -> Kinds:
        return reduce(or_, (item.kinds for item in self.items))


def items_for_sale(whole: AppearanceFeatures, said: Kinds) -> list[Garment]:
    """The likeliest first. There are none if the photo is best taken whole, as a packshot is."""
    clothes = ClothesMap(whole)
    items = [] if clothes.is_packshot else sure_items(clothes)
    if said:
        items = _of_kinds(items, said) or _of_kinds(items, near(said))
    weights = [prominence(item, whole) for item in items]
    order = np.argsort(weights)[::-1][:MAX_ITEMS]
    return [items[i] for i in order if weights[i] >= RIVAL * max(weights)]


def describe_photos(
    photos: Sequence[CataloguePhoto], stage: str, progress: Progress, run: Run | None = None
) -> Iterator[PhotoFeatures]:
    """Each round gives its packshots first, and then the photos that need a closer look."""
    run = run or (lambda extractor, regions, progress: extractor.cached(regions, progress))
    for start in range(0, len(photos), PHOTOS_PER_ROUND):
        some, waiting = photos[start : start + PHOTOS_PER_ROUND], []
        wholes = run(PRODUCT, [photo.region for photo in some], progress)
        for done, (photo, whole) in enumerate(zip(some, wholes, strict=True), start + 1):
            progress(stage, done, len(photos))
            garments = items_for_sale(whole, photo.said)
            if _need_a_closer_look(garments, whole):
                waiting.append((photo, whole.pooled, garments))
            else:
                items = [_item(whole, garment, photo.said) for garment in garments]
                yield PhotoFeatures(
                    photo.key, whole.pooled, items or [_taken_whole(whole, photo.said)]
                )
        regions = [replace(photo.region, box=g.box) for photo, _, each in waiting for g in each]
        crops = run(QUERY, regions, progress)
        for photo, pooled, garments in tracked(waiting, len(waiting), CLOSER_STAGE, progress):
            items = [_item(next(crops), garment, photo.said) for garment in garments]
            yield PhotoFeatures(photo.key, pooled, items)
        next(crops, None)


def _of_kinds(items: list[Garment], kinds: Kinds) -> list[Garment]:
    return [
        i
        for i in items
        if i.chances is not None and naming.chance_of(kinds, i.chances) > MIN_CHANCE
    ]


def _need_a_closer_look(garments: list[Garment], whole: AppearanceFeatures) -> bool:
    is_thumbnail = max(whole.whole.width, whole.whole.height) <= MAX_THUMBNAIL_SIDE
    return not is_thumbnail and any(g.box.area < CLOSE_ENOUGH * whole.frame.area for g in garments)


def _taken_whole(whole: AppearanceFeatures, said: Kinds) -> ItemFeatures:
    if not said:
        return isolate(whole)
    # A "table top" or a "water pump" is no garment, whatever its last noun.
    is_other = naming.chance_of(OTHER, naming.kind_chances(whole.pooled, None)) > MAX_OTHER
    return unparsed(whole, said, said | OTHER * is_other)


def _item(view: AppearanceFeatures, garment: Garment, said: Kinds) -> ItemFeatures:
    item = isolate(view, garment=garment)
    return replace(item, kind=said, kinds=said) if said else item
