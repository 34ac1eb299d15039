"""Lays a print over a shaded form."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from core.demo.canvas import Image, Window
from core.demo.curves import Points
from core.demo.prints import Print, swatch

GRID_PIXELS = 6


@dataclass(frozen=True)
class Cloth:
    """A texture; `grain` maps body points to points on the flat fabric."""

    print: Print
    grain: Callable[[Points], Points]

    def __call__(self, window: Window, relief: Image) -> Image:
        tile = swatch(self.print, window.view.scale)
        x, y = (_cell_centres(length) for length in window.size)
        flat = self.grain(window.view.to_body(window.corner + x + 1j * y[:, None]))
        across, down = (
            cv2.resize(part.astype(np.float32), relief.shape[::-1]) + shift * relief
            for part, shift in ((flat.real, 0.35), (flat.imag, -0.6))
        )
        per_cm = len(tile) / self.print.repeat
        u, v = (cv2.resize(part * per_cm, window.size) for part in (across, down))
        return cv2.remap(tile, u, v, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)


def _cell_centres(length: int) -> Image:
    cells = length // GRID_PIXELS + 1
    return (np.arange(cells) + 0.5) * length / cells
