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
_SHAPE = (LIGHTNESS_BINS, CHROMA_BINS, CHROMA_BINS)
_PLACES = (np.indices(_SHAPE).reshape(3, -1).T - np.subtract(_SHAPE, 1) / 2).astype(np.float32)


def colour_signature(pixels: Pixels, weights: np.ndarray) -> np.ndarray:
    """The square root of the smoothed Lab histogram of (h, w, 3) pixels with (h, w) weights."""
    lab: np.ndarray = cv2.cvtColor(np.ascontiguousarray(pixels), cv2.COLOR_RGB2LAB).reshape(-1, 3)
    shape = [len(shares) for _, shares in _AXES]
    cells = np.ravel_multi_index([fine[lab[:, i]] for i, (fine, _) in enumerate(_AXES)], shape)
    histogram = np.bincount(cells, weights.ravel(), np.prod(shape)).reshape(shape)
    for _, shares in _AXES:
        histogram = np.tensordot(histogram, shares, axes=(0, 0))
    return np.sqrt(histogram.ravel() / histogram.sum())


def compare_colours(lights: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each other signature's similarity to one item, in whichever of its lights is more alike.

    With it come the (n, 2) gaps between their mean lightness and hue, in bins.
    """
    similarities = others @ lights.T
    own, other = (lights**2 @ _PLACES)[similarities.argmax(axis=1)], others**2 @ _PLACES
    lightness, chroma = own[:, 0] - other[:, 0], np.hypot(*own.T[1:]) - np.hypot(*other.T[1:])
    hue = np.sqrt(np.maximum(((own - other)[:, 1:] ** 2).sum(axis=1) - chroma**2, 0))
    return similarities.max(axis=1), np.abs(np.column_stack([lightness, hue]))
