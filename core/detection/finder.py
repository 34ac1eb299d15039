"""The word finder: from the patches of one SigLIP pass to boxes round what words name."""

from dataclasses import dataclass

import cv2
import numpy as np

from core.detection.garment import Describe, Garment, Mask
from core.detection.vocabulary import FinderVocabulary, backdrop_logits
from core.features import AppearanceFeatures
from core.photos.box import MIN_SIDE, Box
from core.vectors import sigmoid, unit

# In standard deviations of a word's score.
LEAD_OVER_SCENERY = 1.8
MIN_PRESENCE = 0.22
MIN_WEIGHT, CLEAR_WEIGHT, SCRAP = 0.001, 0.03, 0.15
# A share of the frame's area.
SMALL = 0.1
CLOSER_LOOK = 1.5
# Neighbouring pieces this alike are one garment that two words fit, as with the halves of a dress.
SAME_CLOTH, SAME_COLOUR = 0.5, 25
TRIMMED_SHARE = 0.02


@dataclass(frozen=True)
class WordFinder:
    """The detector for a shop's own words."""

    vocabulary: FinderVocabulary

    def __call__(self, whole: AppearanceFeatures, describe: Describe) -> list[Garment]:
        garments = find(whole, self.vocabulary)
        if garments and _is_small(garments[0], whole.frame):
            window, others = _around(garments, whole.frame)
            if closer := find(describe(window), self.vocabulary):
                return [*closer, *others]
        return garments


def _presence(patches: np.ndarray, vocabulary: FinderVocabulary) -> tuple[np.ndarray, np.ndarray]:
    """How surely each patch shows a wanted thing, and (n_patches, n_kinds) scores for its kind."""
    patches = patches.astype(np.float32)
    kinds, body, scenery = vocabulary.scores(patches)
    typical = np.stack([kind.mean(axis=1) for kind in kinds], axis=1)
    best = np.stack([kind.max(axis=1) for kind in kinds], axis=1)
    # One word alone fires by chance more often than several together.
    doubt = np.array([kind.shape[1] ** -0.5 - 0.4 for kind in kinds], np.float32)
    not_scenery = (typical - 2 * doubt).max(axis=1) - scenery.mean(axis=1) - LEAD_OVER_SCENERY
    not_body = best.max(axis=1) - body.max(axis=1)
    shown = sigmoid(2 * not_scenery) * sigmoid(2 * not_body) * sigmoid(1 - backdrop_logits(patches))
    return shown, (typical + best) / 2 - doubt


def find(view: AppearanceFeatures, vocabulary: FinderVocabulary) -> list[Garment]:
    """The garments among a query's features, the weightiest first."""
    patches = view.patches.astype(np.float32)
    shown, scores = _presence(patches, vocabulary)
    grid = round(len(patches) ** 0.5)
    kinds = _blurred(scores * shown[:, None], grid, 0.7).argmax(axis=1)
    is_shown = _blurred(shown, grid, 0.55)[:, 0] > MIN_PRESENCE
    pieces = [
        piece
        for kind in set(kinds[is_shown])
        for piece in _pieces(is_shown & (kinds == kind), grid)
    ]
    pieces.sort(key=lambda piece: -shown[piece].sum())
    colours = cv2.resize(view.swatches[0], (grid, grid), interpolation=cv2.INTER_AREA)
    pieces = _joined(pieces, (patches - patches.mean(axis=0)) * shown[:, None], colours)
    garments = [
        Garment(
            vocabulary.kinds[(shown[piece] @ scores[piece]).argmax()][0],
            _box(view.boxes[piece], shown[piece]),
            float(shown[piece].mean()),
            Mask((piece * shown).reshape(grid, grid), view.frame),
        )
        for piece in pieces
    ]
    kept: list[Garment] = []
    for garment in sorted(garments, key=_weight, reverse=True):
        if _is_searchable(garment) and not any(_is_scrap(garment, larger) for larger in kept):
            kept.append(garment)
    return kept


def _weight(garment: Garment) -> float:
    """It grows with the garment's size and clearness."""
    return float(np.mean(garment.mask.cells**2))


def _is_small(garment: Garment, frame: Box) -> bool:
    """Whether it spans too few patches to tell its kind or its edges."""
    return garment.box.area < SMALL * frame.area


def _around(garments: list[Garment], frame: Box) -> tuple[Box, list[Garment]]:
    """A square round the first garment and the small ones beside it, and the garments left over."""
    reach = garments[0].box.grown(0.3)
    near = [g for g in garments if g.box.overlap(reach) and _is_small(g, frame)]
    both = Box.holding(g.box for g in near)
    side = max(both.width, both.height) * CLOSER_LOOK
    x, y = (both.left + both.right) / 2, (both.top + both.bottom) / 2
    window = Box.around([(x - side / 2, y - side / 2), (x + side / 2, y + side / 2)])
    return window.inside((frame.right, frame.bottom)), [g for g in garments if g not in near]


def _is_searchable(garment: Garment) -> bool:
    return _weight(garment) > MIN_WEIGHT and min(garment.box.width, garment.box.height) >= MIN_SIDE


def _is_scrap(garment: Garment, larger: Garment) -> bool:
    is_slight = _weight(garment) < SCRAP * _weight(larger)
    if garment.name == larger.name:
        return is_slight or garment.box.overlap(larger.box) > 0.6 * garment.box.area
    # Whatever else is slight is a stray piece of it, unless it is a pair of shoes or a person afar.
    return _weight(garment) < SCRAP * min(_weight(larger), CLEAR_WEIGHT)


def _blurred(values: np.ndarray, grid: int, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(values.reshape(grid, grid, -1), (3, 3), sigma).reshape(grid**2, -1)


def _pieces(mask: np.ndarray, grid: int) -> list[np.ndarray]:
    count, labels = cv2.connectedComponents(mask.reshape(grid, grid).astype(np.uint8))
    return [labels.ravel() == label for label in range(1, count)]


def _joined(pieces: list[np.ndarray], looks: np.ndarray, colours: np.ndarray) -> list[np.ndarray]:
    def is_alike(one: np.ndarray, other: np.ndarray) -> bool:
        first, second = (np.median(colours.reshape(-1, 3)[each], axis=0) for each in (one, other))
        is_same_colour = np.abs(first - second).max() < SAME_COLOUR
        return is_same_colour and unit(one @ looks) @ unit(other @ looks) > SAME_CLOTH

    grid = len(colours)
    joined: list[np.ndarray] = []
    for piece in pieces:
        reach = cv2.dilate(piece.reshape(grid, grid).astype(np.uint8), np.ones((5, 5))).ravel()
        for larger in joined:
            if (reach & larger).any() and is_alike(piece, larger):
                larger |= piece
                break
        else:
            joined.append(piece)
    return joined


def _box(cells: np.ndarray, weights: np.ndarray) -> Box:
    """Round the cells, less a sliver of their weight on each side."""
    spread = np.linspace(cells[:, :2], cells[:, 2:], 8).reshape(-1, 2)
    shares = [TRIMMED_SHARE, 1 - TRIMMED_SHARE]
    corners = np.quantile(spread, shares, 0, method="inverted_cdf", weights=np.tile(weights, 8))
    return Box.around(corners.tolist())
