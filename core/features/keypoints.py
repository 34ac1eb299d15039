"""Keypoints of a photo: ORB descriptors, and where SIFT finds detail."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from core.cache import Arrays
from core.features.extraction import Extractor, Region

LONGEST_SIDE = 768
DESCRIPTOR_BYTES = 32


@dataclass(frozen=True)
class OrbKeypoints(Extractor):
    """Gives `descriptors`, (n, 32) packed bits. A plain photo may have none."""

    most: int = 500
    threshold: int = 20

    seconds_a_photo = 0.02
    bytes_a_photo = 16_000

    def extract(self, regions: Sequence[Region]) -> list[Arrays]:
        orb = cv2.ORB.create(self.most, fastThreshold=self.threshold)
        features = []
        for region in regions:
            grey = cv2.cvtColor(region.read().fitted(LONGEST_SIDE, region.box), cv2.COLOR_RGB2GRAY)
            has_room = min(grey.shape) > orb.getEdgeThreshold()
            found = orb.detectAndCompute(grey, None)[1] if has_room else None
            none = np.zeros((0, DESCRIPTOR_BYTES), np.uint8)
            features.append({"descriptors": none if found is None else found})
        return features


@dataclass(frozen=True)
class SiftPlaces(Extractor):
    """Gives `keypoints`, (n, 2): x and y in pixels of the photo. A plain photo may have none."""

    longest_side: int = 320
    # A quarter of the usual threshold, since folds and seams are faint.
    contrast: float = 0.01

    seconds_a_photo = 0.02
    bytes_a_photo = 4_000

    def extract(self, regions: Sequence[Region]) -> list[Arrays]:
        return [{"keypoints": self._places(region)} for region in regions]

    def _places(self, region: Region) -> np.ndarray:
        photo = region.read()
        box = photo.region(region.box)
        grey = cv2.cvtColor(photo.fitted(self.longest_side, box), cv2.COLOR_RGB2GRAY)
        found = cv2.SIFT.create(contrastThreshold=self.contrast).detect(grey)
        places = np.array([keypoint.pt for keypoint in found]).reshape(-1, 2)
        scale = np.divide((box.width, box.height), grey.shape[::-1])
        return (places * scale + (box.left, box.top)).astype(np.float32)
