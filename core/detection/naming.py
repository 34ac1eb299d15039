"""Which kind an item is, by the parser and by the nouns nearest to its pooled vector."""

from functools import cache

import numpy as np

from core.detection.garment import Garment
from core.detection.vocabulary import shipped
from core.kinds import ANY_KIND, NOUNS, OTHER, PRODUCT_KINDS, Kinds, kinds_in, kinds_named
from core.networks.backbone import BACKBONE
from core.vectors import softmax

NOUN_VECTORS, CLOTHES = "[nouns]", "[clothes]"
STRANGERS = (
    *("sofa", "chair", "table", "lamp", "rug", "vase", "bottle", "toy", "ball", "book", "phone"),
    *("cosmetic", "meal", "animal", "car", "building", "landscape", "flower", "face", "logo"),
)
"""Things of no kind that the parser knows."""
NOUN_SHARPNESS = 0.7
# The parser has seen few packshots, and the nouns know them well.
PACKSHOT_TRUST = 0.3
# A kind is plausible from this share of the likeliest one's probability.
DOUBT = 0.25

_BITS = 1 << np.arange(len(PRODUCT_KINDS))


def kind_chances(pooled: np.ndarray, parsed: np.ndarray | None, trust: float = 1) -> np.ndarray:
    """A probability for each of PRODUCT_KINDS. `trust` is the weight of the parser's own."""
    vectors, kinds = _nouns()
    chances = softmax(NOUN_SHARPNESS * BACKBONE.logit_scale * vectors @ pooled) @ kinds
    if parsed is not None:
        chances = (chances + 0.003) * (np.append(parsed, 0.05) + 0.003) ** trust
    return chances / chances.sum()


def clothes_score(pooled: np.ndarray) -> float:
    """How much nearer the photo is to words for clothes and people than to those for all else."""
    return float(pooled @ shipped()[CLOTHES])


def nearest_noun(pooled: np.ndarray) -> str:
    return [*NOUNS, *STRANGERS][(_nouns()[0] @ pooled).argmax()]


def noun_cosines(pooled: np.ndarray) -> list[np.ndarray]:
    """(n, dim) vectors' cosines with the nouns for things to wear, and with the `STRANGERS`."""
    return np.split(pooled @ _nouns()[0].T, [len(NOUNS)], axis=1)


def kinds_of(garment: Garment) -> Kinds:
    """What it may be, at first sight."""
    if garment.chances is None:
        return kinds_in(garment.name) or ANY_KIND
    return plausible(np.append(garment.chances, 0)) | kinds_named(garment.name)


def likeliest(chances: np.ndarray) -> Kinds:
    return int(_BITS[chances.argmax()])


def plausible(chances: np.ndarray) -> Kinds:
    return int(_BITS @ (chances >= DOUBT * chances.max()))


def among(kinds: Kinds, chances: np.ndarray) -> np.ndarray:
    return chances * (_BITS & kinds != 0)[: len(chances)]


def chance_of(kinds: Kinds, chances: np.ndarray) -> float:
    return float(among(kinds, chances).sum())


@cache
def _nouns() -> tuple[np.ndarray, np.ndarray]:
    """Each noun's vector, and its share in each kind."""
    kinds = np.array([*NOUNS.values(), *[OTHER] * len(STRANGERS)])[:, None] & _BITS != 0
    return shipped()[NOUN_VECTORS].astype(np.float32), kinds / kinds.sum(axis=1, keepdims=True)
