"""Seeded changes that make a studio photo look more like a snapshot."""

import cv2
import numpy as np

from core.photos.photo import Pixels


def warped(
    pixels: Pixels,
    degrees: float,
    stretch: tuple[float, float] = (1, 1),
    border: int = cv2.BORDER_REFLECT,
) -> tuple[Pixels, np.ndarray]:
    """Stretched and turned about the centre, with the 2×3 matrix that does so."""
    height, width = pixels.shape[:2]
    warp = cv2.getRotationMatrix2D((0, 0), degrees, 1)
    warp[:, :2] *= np.array(stretch)
    centre = np.array([width, height]) / 2
    warp[:, 2] = centre - warp[:, :2] @ centre
    turned = cv2.warpAffine(pixels, warp, (width, height), borderMode=border)
    return np.asarray(turned, np.uint8), warp


def blurred(pixels: Pixels, sigma: float) -> Pixels:
    return np.asarray(cv2.GaussianBlur(pixels, (0, 0), sigma), np.uint8)


def relit(pixels: Pixels, gains: np.ndarray) -> Pixels:
    return np.clip(pixels * gains.astype(np.float32), 0, 255).astype(np.uint8)


def distorted(pixels: Pixels, rng: np.random.Generator) -> Pixels:
    """A training window: mirrored or not, tilted, stretched, softened and relit."""
    degrees = rng.uniform(-15, 15)
    stretch = rng.choice([-1, 1]) * rng.uniform(0.75, 1.1), rng.uniform(0.85, 1.15)
    softened = blurred(warped(pixels, degrees, stretch)[0], rng.uniform(0.3, 1.2))
    return relit(softened, rng.uniform(0.85, 1.05) * rng.uniform(0.98, 1.02, 3))
