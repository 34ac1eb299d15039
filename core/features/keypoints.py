"""Keypoints of a photo: ORB descriptors, and where SIFT finds detail."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from core.features.extraction import Extractor, Region

MAX_SIDE = 768
DESCRIPTOR_BYTES = 32


@dataclass(frozen=True)
class OrbKeypoints(Extractor[np.ndarray]):
    """Gives (n, 32) descriptors in packed bits. A plain photo may have none."""

    count: int = 500
    threshold: int = 20

    output = np.ndarray
    seconds_per_photo = 0.02
    bytes_per_photo = 16_000

    def extract(self, regions: Sequence[Region]) -> list[np.ndarray]:
        orb = cv2.ORB.create(self.count, fastThreshold=self.threshold)
        features = []
        for region in regions:
            grey = cv2.cvtColor(region.read().fitted(MAX_SIDE, region.box), cv2.COLOR_RGB2GRAY)
            has_room = min(grey.shape) > orb.getEdgeThreshold()
            found = orb.detectAndCompute(grey, None)[1] if has_room else None
            none = np.zeros((0, DESCRIPTOR_BYTES), np.uint8)
            features.append(none if found is None else found)
        return features


@dataclass(frozen=True)
class SiftPlaces(Extractor[np.ndarray]):
    """Gives (n, 2) keypoints: x and y in pixels of the photo. A plain photo may have none."""

    longest_side: int = 320
    # A quarter of the usual threshold, since folds and seams are faint.
    contrast: float = 0.01

    output = np.ndarray
    seconds_per_photo = 0.02
    bytes_per_photo = 4_000

    def extract(self, regions: Sequence[Region]) -> list[np.ndarray]:
        return [self._places(region) for region in regions]

    def _places(self, region: Region) -> np.ndarray:
        photo = region.read()
        box = photo.region(region.box)
        grey = cv2.cvtColor(photo.fitted(self.longest_side, box), cv2.COLOR_RGB2GRAY)
        found = cv2.SIFT.create(contrastThreshold=self.contrast).detect(grey)
        places = np.array([keypoint.pt for keypoint in found]).reshape(-1, 2)
        scale = np.divide((box.width, box.height), grey.shape[::-1])
        return (places * scale + (box.left, box.top)).astype(np.float32)
