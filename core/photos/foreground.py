"""Telling a product from the plain backdrop of its catalogue photo."""

import cv2
import numpy as np
from numpy.typing import NDArray

from core.photos.photo import Pixels

# Grey levels. More would swallow white garments; less, and JPEG noise counts as foreground.
TOLERANCE = 3
MIN_FOREGROUND = 0.03
MIN_PLAIN_BORDER = 0.3


def foreground(pixels: Pixels) -> NDArray[np.uint8]:
    """0 on the plain colour that spreads from the border, else 1; all 1 without a backdrop."""
    smooth = cv2.GaussianBlur(pixels, (0, 0), 0.8)
    border = np.concatenate([smooth[0], smooth[-1], smooth[:, 0], smooth[:, -1]])
    backdrop = np.median(border, axis=0).round()
    plain = cv2.inRange(smooth, backdrop - TOLERANCE, backdrop + TOLERANCE)
    _, regions = cv2.connectedComponents(np.pad(plain, 1, constant_values=255), connectivity=4)
    mask = (regions != regions[0, 0])[1:-1, 1:-1].astype(np.uint8)
    opened = cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    plain_border = (np.abs(border - backdrop).max(axis=1) <= TOLERANCE).mean()
    if opened.mean() < MIN_FOREGROUND or plain_border < MIN_PLAIN_BORDER:
        return np.ones_like(mask)
    return opened.astype(np.uint8)
