"""The clothes parser as a detector."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from core.detection import naming
from core.detection.finder import find
from core.detection.garment import Describe, Garment, Mask
from core.detection.items import BACKGROUND, ClothesMap
from core.detection.vocabulary import CLOTH, FinderVocabulary
from core.features import AppearanceFeatures
from core.kinds import KINDS, OTHER, Kinds, kinds_named
from core.photos.box import MIN_SIDE, Box

MIN_SCORE = 0.62
# People who fill less of the frame than this get a second look. From afar, it alone counts.
DISTANT, AFAR = 0.5, 0.15
MAX_OTHER = 0.8
# The parser has only seen photos of clothes, and takes the busy parts of many others for cloth.
# Below these clothes scores a photo has none, or is mainly of a scene, and words find its people.
NO_CLOTHES, MAINLY_SCENERY = 0.04, 0.13
HEAD_ROOM, AFAR_BY_WORDS = 0.3, 0.2
_CLOTH = FinderVocabulary((CLOTH,))
SKIRT, DRESS = KINDS.index("skirt"), KINDS.index("dress")
# The nouns nearest to the whole photo must favour a skirt by this much to rename a dress.
SKIRT_ODDS = 2


@dataclass(frozen=True)
class ClothesParser:
    """The detector for the `kinds` that it was trained on."""

    kinds: Kinds

    def __call__(self, whole: AppearanceFeatures, describe: Describe) -> list[Garment]:
        clothes = ClothesMap(whole)
        if not clothes.is_packshot and (people := _distant_people(clothes)):
            clothes = ClothesMap(
                describe(people), clothes if people.area > AFAR * whole.frame.area else None
            )
        return [item for item in sure_items(clothes) if kinds_named(item.name) & self.kinds]


def sure_items(clothes: ClothesMap) -> list[Garment]:
    if naming.clothes_score(clothes.view.pooled) < NO_CLOTHES:
        return []
    items = _by_silhouette(clothes) if clothes.is_packshot else clothes.items
    by_nouns = naming.kind_chances(clothes.view.pooled, None)
    if not clothes.shows_a_body and naming.chance_of(OTHER, by_nouns) > MAX_OTHER:
        return []
    if by_nouns[SKIRT] > SKIRT_ODDS * by_nouns[DRESS]:
        items = _with_a_skirt(items)
    return [i for i in items if i.score > MIN_SCORE and min(i.box.width, i.box.height) >= MIN_SIDE]


def _with_a_skirt(items: list[Garment]) -> list[Garment]:
    """The parser's training set calls most long skirts dresses."""
    if sum(item.name in ("dress", "skirt") for item in items) > 1:
        return items
    return [_as_a_skirt(item) if item.name == "dress" else item for item in items]


def _as_a_skirt(dress: Garment) -> Garment:
    chances = np.array(dress.chances)
    chances[[SKIRT, DRESS]] += 0.8 * chances[DRESS] * np.array([1, -1])
    return replace(dress, name="skirt", chances=chances)


def _distant_people(clothes: ClothesMap) -> Box | None:
    view, rough = clothes.view, (clothes.chances[..., BACKGROUND] < 0.5).view(np.uint8)
    shown = cv2.morphologyEx(rough, cv2.MORPH_OPEN, np.ones((2, 2), np.uint8))
    boxes = []
    if clothes.items and shown.any():
        boxes.append(Mask(shown.astype(np.float32), view.frame).box())
    if naming.clothes_score(view.pooled) < MAINLY_SCENERY and (named := find(view, _CLOTH)):
        worn = Box.holding(garment.box for garment in named)
        box = worn.grown(HEAD_ROOM).inside((view.frame.right, view.frame.bottom))
        if box.area < AFAR_BY_WORDS * view.frame.area:
            boxes.append(box)
    box = min(boxes, key=lambda box: box.area, default=view.frame)
    is_distant = box.area < DISTANT * view.frame.area
    return box if is_distant and min(box.width, box.height) >= MIN_SIDE else None


def _by_silhouette(clothes: ClothesMap) -> list[Garment]:
    """A packshot shows one thing, unless the backdrop lies between those that were found."""
    view, items = clothes.view, clothes.items
    count, shapes = cv2.connectedComponents(view.foreground)

    def shape_of(item: Garment) -> int:
        cover = np.bincount(shapes.ravel(), item.mask.over(view.frame, len(shapes)).ravel(), count)
        return int(np.append(0, cover[1:]).argmax())

    if len({shape_of(item) for item in items if item.score > MIN_SCORE}) > 1 or not items:
        return items
    parsed = np.average([i.chances for i in items], 0, [i.mask.area for i in items])
    chances = naming.kind_chances(view.pooled, parsed, naming.PACKSHOT_TRUST)[: len(KINDS)]
    mask = Mask(
        np.maximum(view.foreground, items[0].mask.over(view.frame, len(shapes))), view.frame
    )
    score = float(clothes.worn[clothes.worn > 0.5].mean())
    return [Garment(KINDS[chances.argmax()], mask.box(), score, mask, parsed)]
