"""Why a product matched: the regions that correspond, and what its lead is made of."""

from dataclasses import dataclass

import cv2
import numpy as np

from core.catalogue import Catalogue
from core.explain.votes import RANK_COLOURS
from core.methods import patches
from core.methods.evidence import Shortlist
from core.methods.results import Hit, Results
from core.networks.backbone import BACKBONE
from core.photos import Box, Photo, Pixels, to_jpeg

ASPECTS = {
    "shape": ("pooled",),
    "detail": ("coverage", "mutual", "explained"),
    "colour": ("colour",),
}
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


def explain_hit(catalogue: Catalogue, results: Results, hit: Hit) -> Why | None:
    if (evidence := results.evidence) is None or hit.position not in evidence.shortlist.products:
        return None
    shortlist = evidence.shortlist
    (place,) = shortlist.ranking[shortlist.products[shortlist.ranking] == hit.position]
    digest, features = hit.details.photos[evidence.views[place]], evidence.query
    stored = evidence.items[place]
    partners, likeness, is_mutual, _ = patches.partners(evidence.patches, stored.patches)
    strengths = likeness * (is_mutual + 0.1)
    photo, regions = catalogue.photo(digest), list[tuple[Box, Box]]()
    cells = stored.boxes
    for i in np.argsort(-strengths):
        both = (features.boxes[partners[i]], cells[i])
        query, own = (Box.around(b.reshape(2, 2).tolist()).grown(REGION_MARGIN) for b in both)
        if not any(query.overlap(a) or own.overlap(b) for a, b in regions):
            regions.append((query, own))
        if len(regions) == len(RANK_COLOURS):
            break
    return Why(_shares(shortlist, place), tuple(regions), photo)


def _shares(shortlist: Shortlist, place: int) -> dict[str, float]:
    """Of the photo's lead over an unrelated product."""
    weights, baseline = shortlist.weights, BACKBONE.calibration.baseline

    def gain(cue: str) -> float:
        return weights[cue] * (float(getattr(shortlist.cues, cue)[place]) - baseline[cue])

    gains = {aspect: max(sum(map(gain, names)), 1e-6) for aspect, names in ASPECTS.items()}
    return {aspect: each / sum(gains.values()) for aspect, each in gains.items()}


def draw_why(photo: Photo, results: Results, reasons: Why) -> bytes:
    """A JPEG of the two photos side by side, each region joined to its like."""
    queries, owns = zip(*reasons.regions, strict=True)
    left, starts = _panel(photo, photo.region(results.box and results.box.grown(0.2)), queries)
    right, ends = _panel(reasons.product_photo, reasons.product_photo.region(), owns)
    pixels = np.hstack([left, np.full((HEIGHT, GAP, 3), 255, np.uint8), right])
    ends[..., 0] += left.shape[1] + GAP
    for start, end, colour in zip(
        starts.tolist(), ends.tolist(), RANK_COLOURS.values(), strict=False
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
