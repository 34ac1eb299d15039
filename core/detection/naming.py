"""Which kind an item is, by the parser and by the nouns nearest to its pooled vector."""

from functools import cache

import numpy as np

from core.detection.garment import Garment
from core.detection.vocabulary import shipped
from core.kinds import ANY_KIND, NOUNS, OTHER, PRODUCT_KINDS, Kinds, kinds_in, kinds_named, near
from core.networks.backbone import BACKBONE
from core.vectors import softmax

NOUN_VECTORS, CLOTHES = "[nouns]", "[clothes]"
STRANGERS = (
    *("sofa", "chair", "table", "lamp", "rug", "vase", "bottle", "toy", "ball", "book", "phone"),
    *("cosmetic", "meal", "animal", "car", "building", "landscape", "flower", "face", "logo"),
)
"""Things of no kind that the parser knows."""
NOUN_SHARPNESS = 0.7
MIN_CLOTHES = 0.04
# The parser has seen few packshots, and the nouns know them well.
PACKSHOT_TRUST = 0.3
# Shares of the likeliest kind's probability, from which a near kind and any other are plausible.
NEAR_DOUBT, FAR_DOUBT = 0.01, 0.2

_BITS = 1 << np.arange(len(PRODUCT_KINDS))


def kind_chances(pooled: np.ndarray, parsed: np.ndarray | None, trust: float = 1) -> np.ndarray:
    """A probability for each of PRODUCT_KINDS. `trust` is the weight of the parser's own."""
    vectors, kinds = _nouns()
    chances = softmax(NOUN_SHARPNESS * BACKBONE.logit_scale * vectors @ pooled) @ kinds
    if parsed is not None:
        chances = (chances + 0.003) * (np.append(parsed, 0.05) + 0.003) ** trust
    return chances / chances.sum()


def shows_clothes(pooled: np.ndarray) -> bool:
    """The parser has only seen photos with clothes in them, and finds some in most others too."""
    return bool(pooled @ shipped()[CLOTHES] > MIN_CLOTHES)


def nearest_noun(pooled: np.ndarray) -> str:
    return [*NOUNS, *STRANGERS][(_nouns()[0] @ pooled).argmax()]


def kinds_of(garment: Garment) -> Kinds:
    """What it may be, at first sight."""
    if garment.chances is None:
        return kinds_in(garment.name) or ANY_KIND
    return plausible(np.append(garment.chances, 0)) | kinds_named(garment.name)


def likeliest(chances: np.ndarray) -> Kinds:
    return int(_BITS[chances.argmax()])


def plausible(chances: np.ndarray) -> Kinds:
    doubts = np.where(_BITS & near(likeliest(chances)), NEAR_DOUBT, FAR_DOUBT)
    return int(_BITS @ (chances >= doubts * chances.max()))


def chance_of(kinds: Kinds, chances: np.ndarray) -> float:
    return float(chances @ (_BITS & kinds != 0)[: len(chances)])


@cache
def _nouns() -> tuple[np.ndarray, np.ndarray]:
    """Each noun's vector, and its share in each kind."""
    kinds = np.array([*NOUNS.values(), *[OTHER] * len(STRANGERS)])[:, None] & _BITS != 0
    return shipped()[NOUN_VECTORS].astype(np.float32), kinds / kinds.sum(axis=1, keepdims=True)
