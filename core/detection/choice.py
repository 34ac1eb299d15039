"""Finding a photo's items with the detectors that a catalogue's words call for."""

from dataclasses import dataclass

from core.detection import naming
from core.detection.finder import WordFinder
from core.detection.garment import Describe, Detector, Garment
from core.detection.parser import ClothesParser
from core.detection.vocabulary import JEWELLERY, FinderVocabulary
from core.features import AppearanceFeatures
from core.kinds import OTHER, Kinds, kinds_named, near
from core.photos import Box

MAX_GARMENTS = 24
# Someone who frames an item leaves its top and its hem in the photo.
EDGE, CUT_OFF = 0.015, 0.4
# These are in a photo by the way, more often than not.
INCIDENTAL = {"shoes": 0.6, "belt": 0.6, "glasses": 0.7}
# The nouns nearest to the whole photo say what it is of. One that they pass over counts less.
UNNAMED = 0.25


@dataclass(frozen=True)
class Detection:
    """The garments, the one that was searched with first. `box` is None for the whole photo."""

    garments: tuple[Garment, ...] = ()
    box: Box | None = None


def detect(
    whole: AppearanceFeatures, vocabulary: FinderVocabulary, describe: Describe, sold: Kinds = 0
) -> list[Garment]:
    """The most prominent first. Where it is `sold`, jewellery in a close-up is found too."""
    detectors: list[Detector] = [ClothesParser(vocabulary.parsed)] if vocabulary.parsed else []
    detectors += [WordFinder(vocabulary.own)] if vocabulary.own else []
    found = [garment for detector in detectors for garment in detector(whole, describe)]
    noun = naming.nearest_noun(whole.pooled)
    if noun in JEWELLERY and sold & OTHER and not vocabulary.own:
        found += WordFinder(FinderVocabulary(((noun,),)))(whole, describe)[:1]
    return sorted(found, key=lambda garment: -prominence(garment, whole))[:MAX_GARMENTS]


def prominence(garment: Garment, whole: AppearanceFeatures) -> float:
    """How much the photo seems to be of this item, from 0 to 1."""
    photo = whole.whole
    room = min(garment.box.top - photo.top, photo.bottom - garment.box.bottom)
    framing = (CUT_OFF if room < EDGE * photo.height else 1) * INCIDENTAL.get(garment.name, 1)
    kinds = OTHER if garment.chances is None else near(kinds_named(garment.name))
    named = max(naming.chance_of(kinds, naming.kind_chances(whole.pooled, None)), UNNAMED)
    return (named * garment.mask.area / photo.area) ** 0.5 * garment.score * framing
