"""Seeded changes that make a studio photo look more like a snapshot."""

import cv2
import numpy as np

from core.photos.photo import Pixels


def distorted(pixels: Pixels, rng: np.random.Generator) -> Pixels:
    """Mirrored or not, tilted, stretched, softened and relit."""
    height, width = pixels.shape[:2]
    warp = cv2.getRotationMatrix2D((0, 0), rng.uniform(-15, 15), 1)
    warp[:, :2] *= np.array([rng.choice([-1, 1]) * rng.uniform(0.75, 1.1), rng.uniform(0.85, 1.15)])
    centre = np.array([width, height]) / 2
    warp[:, 2] = centre - warp[:, :2] @ centre
    warped = cv2.warpAffine(pixels, warp, (width, height), borderMode=cv2.BORDER_REFLECT)
    softened = cv2.GaussianBlur(warped, (0, 0), rng.uniform(0.3, 1.2))
    light = rng.uniform(0.85, 1.05) * rng.uniform(0.98, 1.02, 3)
    return np.clip(softened * light.astype(np.float32), 0, 255).astype(np.uint8)
