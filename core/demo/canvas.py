"""An RGB image painted in body coordinates: centimetres right of and below the neck's base."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from core.demo.colours import Colour
from core.demo.curves import Points

Image = NDArray[Any]

SHADOW_CM = 1.1

Part = IntEnum("Part", "BODY GARMENT UNDERSHIRT JACKET TROUSERS BAG")


@dataclass(frozen=True)
class View:
    """A camera on a body whose hips sway sideways by `sway` centimetres."""

    origin: complex
    scale: float
    roll: float = 0
    sway: float = 0

    def to_pixels(self, points: Points) -> Points:
        zoom = self.scale * complex(np.exp(1j * self.roll))
        return self.origin + (points + self._lean(points)) * zoom

    def to_body(self, pixels: Points) -> Points:
        """The inverse of `to_pixels`, to first order in the sway."""
        points = (pixels - self.origin) * complex(np.exp(-1j * self.roll) / self.scale)
        return points - self._lean(points)

    def _lean(self, points: Points) -> Points | float:
        if not self.sway:
            return 0
        hips = np.exp(-(((points.imag - 60) / 36) ** 2))
        return self.sway * (hips + 1j * points.real * (0.018 - 0.04 * hips))


@dataclass(frozen=True)
class Window:
    """The part of the canvas that one shape touches; work is confined to it for speed."""

    view: View
    corner: complex
    pixels: Image

    @property
    def size(self) -> tuple[int, int]:
        return self.pixels.shape[1], self.pixels.shape[0]

    def mask(self, shapes: Sequence[Points], shrink: int = 1, *, filled: bool = True) -> Image:
        """Coverage from 0 to 255. Supersampled, as OpenCV's own anti-aliasing leaves lumps."""
        mask: Image = np.zeros([4 * side // shrink for side in self.pixels.shape[:2]], np.uint8)
        points = self.view.to_pixels(np.concatenate(shapes)) - self.corner
        starts = np.cumsum([len(shape) for shape in shapes])[:-1]
        for line in np.split(vertices(points * complex(4 / shrink)), starts):
            if filled:
                cv2.fillPoly(mask, [line], (255,))
            else:
                cv2.polylines(mask, [line], False, (255,), 3)
        # Halving has a fast path that quartering lacks.
        for _ in range(2):
            mask = cv2.resize(mask, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        return mask

    def flat(self, colour: Colour) -> Image:
        row = np.full((1, self.size[0], 3), colour, np.uint8)
        return np.repeat(row, self.size[1], axis=0)

    def blend(self, paint: Image, mask: Image, opacity: float = 1) -> None:
        alpha = mask * np.float32(opacity / 255)
        self.pixels[:] = cv2.blendLinear(paint, self.pixels, alpha, 1 - alpha)

    def cast_shadow(self, mask: Image, strength: float) -> None:
        reach = max(2, round(SHADOW_CM * self.view.scale))
        soft = cv2.blur(mask, (reach, reach), anchor=(reach * 2 // 3, reach - 1))
        soft = cv2.blur(soft, (reach, reach))
        light = cv2.convertScaleAbs(soft, alpha=-strength, beta=255)
        self.pixels[:] = cv2.multiply(self.pixels, cv2.merge([light] * 3), scale=1 / 255)


@dataclass(frozen=True)
class Canvas:
    """`parts` says what each pixel shows: the `part` that was painted there last, or 0."""

    pixels: Image
    view: View
    parts: Image
    part: Part = Part.GARMENT

    @classmethod
    def over(cls, pixels: Image, view: View) -> "Canvas":
        return cls(pixels, view, np.zeros(pixels.shape[:2], np.uint8))

    def painting(self, part: Part) -> "Canvas":
        return replace(self, part=part)

    def mark(self, window: Window, mask: Image) -> None:
        top, left = int(window.corner.imag), int(window.corner.real)
        self.parts[top:, left:][: len(mask), : mask.shape[1]][mask > 127] = self.part

    def window(self, shapes: Sequence[Points], margin: float = 2 * SHADOW_CM) -> Window:
        points = self.view.to_pixels(np.concatenate(shapes))
        pad = margin * self.view.scale + 2
        rows = _span(points.imag.min() - pad, points.imag.max() + pad, self.pixels.shape[0])
        columns = _span(points.real.min() - pad, points.real.max() + pad, self.pixels.shape[1])
        return Window(self.view, complex(columns.start, rows.start), self.pixels[rows, columns])

    def fill(
        self, shapes: Sequence[Points], colour: Colour, opacity: float = 1, blur: float = 0
    ) -> None:
        window = self.window(shapes, 2 * blur)
        mask = window.mask(shapes)
        if blur:
            mask = cv2.GaussianBlur(mask, (0, 0), blur * self.view.scale)
        window.blend(window.flat(colour), mask, opacity)

    def stroke(self, lines: Sequence[Points], colour: Colour, opacity: float) -> None:
        """Draws hairlines, such as seams and strands."""
        window = self.window(lines, 0)
        window.blend(window.flat(colour), window.mask(lines, filled=False), opacity)


def vertices(points: Points) -> Image:
    """Points as the (n, 2) integers that OpenCV draws."""
    return points.view(np.float64).reshape(-1, 2).astype(np.int32)


def _span(low: float, high: float, limit: int) -> slice:
    """An even, never empty range, so that half-size fields line up and no caller needs a check."""
    start = min(max(int(low), 0), limit - 4) // 2 * 2
    return slice(start, min(max(int(high) + 2, start + 4), limit) // 2 * 2)
