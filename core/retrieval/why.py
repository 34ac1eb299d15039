"""Why a product matched: the regions that correspond, and what its lead is made of."""

from dataclasses import dataclass

import cv2
import numpy as np

from core.catalogue.store import Catalogue
from core.detection import finder
from core.features.appearance import product_cell_boxes
from core.photos.box import Box
from core.photos.photo import Photo, Pixels, to_jpeg
from core.retrieval import patches
from core.retrieval.confidence import STRANGER
from core.retrieval.framing import vocabulary_of
from core.retrieval.index import Index
from core.retrieval.match import WEIGHTS
from core.retrieval.results import Hit, Results
from core.retrieval.votes import LEADER_COLOURS

ASPECTS = {"shape": ("pooled",), "detail": ("coverage", "mutual"), "colour": ("colour",)}
HEIGHT, GAP = 420, 24
# A patch draws on its neighbours, so a region is shown twice its size, and none may overlap.
REGION_MARGIN = 0.5


@dataclass(frozen=True)
class Why:
    """`shares` sum to 1. A region is a box on the query, and its like on `product_photo`."""

    shares: dict[str, float]
    regions: tuple[tuple[Box, Box], ...]
    product_photo: Photo

    def as_json(self) -> dict[str, object]:
        regions = [{"query": list(query), "product": list(own)} for query, own in self.regions]
        return {"shares": self.shares, "regions": regions}


def why(catalogue: Catalogue, results: Results, hit: Hit) -> Why | None:
    """None unless `match` compared this product's patches with a photo's."""
    cues = results.evidence
    if "leaders" not in cues or hit.position not in cues["products"]:
        return None
    (place,) = cues["leaders"][cues["products"][cues["leaders"]] == hit.position]
    gains = {
        aspect: max(sum(WEIGHTS[c] * (float(cues[c][place]) - STRANGER[c]) for c in names), 1e-6)
        for aspect, names in ASPECTS.items()
    }
    digest = hit.details.photos[cues["views"][place]]
    project, (row,) = Index(catalogue).patches([digest])
    partners, likeness, is_mutual, _ = patches.partners(project(cues["patches"]), row["patches"])
    on_garment, _ = finder.presence(cues["patches"], vocabulary_of(catalogue))
    strengths = likeness * (on_garment[partners] + 0.01) * (is_mutual + 0.1)
    photo, regions = catalogue.photo(digest), list[tuple[Box, Box]]()
    cells = product_cell_boxes(photo)[row["cells"]]
    for i in np.argsort(-strengths):
        both = (cues["boxes"][partners[i]], cells[i])
        query, own = (Box.around(b.reshape(2, 2).tolist()).grown(REGION_MARGIN) for b in both)
        if not any(query.overlap(a) or own.overlap(b) for a, b in regions):
            regions.append((query, own))
        if len(regions) == len(LEADER_COLOURS):
            break
    shares = {aspect: gain / sum(gains.values()) for aspect, gain in gains.items()}
    return Why(shares, tuple(regions), photo)


def draw_why(photo: Photo, results: Results, reasons: Why) -> bytes:
    """A JPEG of the two photos side by side, each region joined to its like."""
    queries, owns = zip(*reasons.regions, strict=True)
    left, starts = _panel(photo, photo.region(results.box and results.box.grown(0.2)), queries)
    right, ends = _panel(reasons.product_photo, reasons.product_photo.region(), owns)
    pixels = np.hstack([left, np.full((HEIGHT, GAP, 3), 255, np.uint8), right])
    ends[..., 0] += left.shape[1] + GAP
    for start, end, colour in zip(
        starts.tolist(), ends.tolist(), LEADER_COLOURS.values(), strict=False
    ):
        for first, last in (start, end):
            cv2.rectangle(pixels, first, last, colour, 4)
        (_, top), (right_edge, bottom) = start
        (left_edge, own_top), (_, own_bottom) = end
        line = (right_edge, (top + bottom) // 2), (left_edge, (own_top + own_bottom) // 2)
        cv2.line(pixels, line[0], line[1], colour, 2, cv2.LINE_AA)
    return to_jpeg(pixels)


def _panel(photo: Photo, shown: Box, boxes: tuple[Box, ...]) -> tuple[Pixels, np.ndarray]:
    """The shown part at the drawing's height, and the boxes' (n, 2, 2) corners on it."""
    width = int(np.clip(shown.width * HEIGHT / shown.height, 1, 2 * HEIGHT))
    corners = np.reshape([[*box] for box in boxes], (-1, 2, 2)) - (shown.left, shown.top)
    scaled = corners * (width / shown.width, HEIGHT / shown.height)
    return photo.pixels(shown, (width, HEIGHT)), scaled.round().astype(int)
