"""Undoing dim or tinted light, and bringing out the detail of dark cloth."""

import cv2
import numpy as np

from core.photos.photo import Pixels

WHITE = 240
MAX_GAIN = 2.0
# Brightest parts more colourful than this are a painted wall or the sky, not tinted light.
MAX_TINT = 1.35
# Black garments are the commonest near-twins, and the network barely sees their seams.
_CURVE = np.interp(range(256), (0, 15, 50, 128, 200, 255), (0, 35, 85, 140, 200, 255))
_SHADOWS_LIFTED = _CURVE.round().astype(np.uint8)


def balanced(subject: Pixels, scene: Pixels) -> Pixels:
    """The subject, relit so that the brightest parts of it and its scene are white."""
    white = np.maximum(_bright(scene, 90), _bright(subject, 95))
    if white.max() > MAX_TINT * white.min():
        white[:] = white.max()
    gains = max(WHITE, white.max()) / white
    gains *= min(MAX_GAIN / gains.max(), 1)
    return np.minimum(subject * gains.astype(np.float32), 255).astype(np.uint8)


def shadows_lifted(pixels: Pixels) -> Pixels:
    lifted = cv2.LUT(pixels.reshape(len(pixels), -1), _SHADOWS_LIFTED)
    return np.asarray(lifted, np.uint8).reshape(pixels.shape)


def _bright(pixels: Pixels, percentile: int) -> np.ndarray:
    step = max(len(pixels) // 48, 1)
    return np.percentile(pixels[::step, ::step].reshape(-1, 3), percentile, axis=0) + 1
