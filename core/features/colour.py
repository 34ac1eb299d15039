"""Colour as a unit vector, whose dot product with another is their Hellinger similarity."""

import cv2
import numpy as np

from core.photos import Pixels

LIGHTNESS_BINS, CHROMA_BINS = 10, 13
BINS = LIGHTNESS_BINS * CHROMA_BINS**2
# Bins widen away from grey, because most near-identical garments are black, navy or off-white.
CHROMA_KNEE, CHROMA_LIMIT = 12.0, 90.0
BLUR = 0.6

_chroma = np.arcsinh((np.arange(256) - 128) / CHROMA_KNEE) / np.arcsinh(CHROMA_LIMIT / CHROMA_KNEE)
_FINE = 4


def _binning(positions: np.ndarray, bins: int) -> tuple[np.ndarray, np.ndarray]:
    """For 256 levels in [0, 1]: each one's fine bin, and each fine bin's share of the bins."""
    fine = np.clip(positions * bins * _FINE, 0, bins * _FINE - 1).astype(np.intp)
    distances = (np.arange(bins * _FINE)[:, None] + 0.5) / _FINE - (np.arange(bins) + 0.5)
    shares = np.exp(-0.5 * (distances / BLUR) ** 2)
    return fine, (shares / shares.sum(axis=1, keepdims=True)).astype(np.float32)


_AXES = (
    _binning(np.arange(256) / 255, LIGHTNESS_BINS),
    *[_binning((_chroma + 1) / 2, CHROMA_BINS)] * 2,
)


def colour_signature(pixels: Pixels, weights: np.ndarray) -> np.ndarray:
    """The square root of the smoothed Lab histogram of (h, w, 3) pixels with (h, w) weights."""
    lab: np.ndarray = cv2.cvtColor(np.ascontiguousarray(pixels), cv2.COLOR_RGB2LAB).reshape(-1, 3)
    shape = [len(shares) for _, shares in _AXES]
    cells = np.ravel_multi_index([fine[lab[:, i]] for i, (fine, _) in enumerate(_AXES)], shape)
    histogram = np.bincount(cells, weights.ravel(), np.prod(shape)).reshape(shape)
    for _, shares in _AXES:
        histogram = np.tensordot(histogram, shares, axes=(0, 0))
    return np.sqrt(histogram.ravel() / histogram.sum())
