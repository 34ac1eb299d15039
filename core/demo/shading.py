"""Soft 3-D shading: an outline is inflated into a relief, creased, and lit from the upper left."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from core.demo.canvas import Canvas, Image, Window
from core.demo.colours import Colour
from core.demo.curves import Points

# Light varies slowly, so its fields are worked out at this fraction of the resolution.
SHRINK = 2
NEUTRAL = 128
# Red falls off slowest, which keeps shadows warm instead of muddy.
_GAIN = (np.arange(256)[:, None, None] / NEUTRAL) ** np.array([0.82, 1.0, 1.05])
_TONES = np.clip(NEUTRAL * _GAIN, 0, 255).astype(np.uint8)

Texture = Callable[[Window, Image], Image]
"""Colours a window, given the relief (cm, at reduced resolution) that displaces the pattern."""


@dataclass(frozen=True)
class Form:
    """A shape with depth. `joins` are neighbours that it runs into without a rounded edge."""

    outlines: Sequence[Points]
    roundness: float = 5
    shadow: float = 0.25
    joins: Sequence[Points] = ()
    folds: Sequence[Points] = ()
    creases: Sequence[Points] = ()


def paint(canvas: Canvas, form: Form, surface: Colour | Texture) -> None:
    window = canvas.window(form.outlines)
    mask = window.mask(form.outlines)
    body = _inflate(window, form)
    hollows = _hollows(window, form, body.shape)
    colour = surface(window, 0.3 * body - hollows) if callable(surface) else window.flat(surface)
    if form.shadow:
        window.cast_shadow(mask, form.shadow)
    window.blend(_lit(colour, body, hollows, window.view.scale / SHRINK), mask)
    canvas.mark(window, mask)


def _inflate(window: Window, form: Form) -> Image:
    per_cm = window.view.scale / SHRINK
    inside = (window.mask([*form.outlines, *form.joins], SHRINK) > 100).view(np.uint8)
    depth = np.minimum(cv2.distanceTransform(inside, cv2.DIST_L2, 5) / per_cm, form.roundness)
    dome = depth * (1 - depth / (2 * form.roundness))
    reach = 2 * round(0.22 * form.roundness * per_cm) + 1
    soft = cv2.blur(cv2.blur(dome, (reach, reach)), (reach, reach))
    return cv2.GaussianBlur(dome, (3, 3), 0) * 0.6 + soft * 1.1


def _hollows(window: Window, form: Form, shape: tuple[int, ...]) -> Image:
    hollows = np.zeros(shape, np.float32)
    for shapes, softness, depth in ((form.folds, 0.95, 1.15), (form.creases, 0.45, 0.42)):
        if shapes:
            mask = window.mask(shapes, SHRINK) * np.float32(depth / 255)
            hollows += cv2.GaussianBlur(mask, (0, 0), softness * window.view.scale / SHRINK)
    return hollows


def _lit(colour: Image, body: Image, hollows: Image, per_cm: float) -> Image:
    relief = body - hollows
    dx = cv2.Sobel(relief, cv2.CV_32F, 1, 0, scale=per_cm / 8)
    dy = cv2.Sobel(relief, cv2.CV_32F, 0, 1, scale=per_cm / 8)
    lambert = (0.30 * dx + 0.26 * dy + 0.62) / np.sqrt(1 + dx * dx + dy * dy)
    light = cv2.convertScaleAbs(0.63 + 0.64 * lambert - 0.12 * hollows, alpha=NEUTRAL)
    tone = cv2.resize(cv2.applyColorMap(light, _TONES), colour.shape[1::-1])
    shaded = cv2.multiply(colour, tone, scale=1 / NEUTRAL)
    # A little added sheen keeps folds visible on black cloth.
    return cv2.addWeighted(shaded, 0.9, tone, 0.42, -0.32 * NEUTRAL)
