"""A stylised head: hair and a minimal face."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from core.demo.canvas import Canvas
from core.demo.colours import COLOURS, GOLD, INK, WHITE, Colour, mix, palette
from core.demo.curves import Points, between, facing, leaf, oval, pair, spaced, symmetric, trace
from core.demo.shading import Form, paint

HAIR_COLOURS = palette("211a1b 38251e 573624 8a4626 c49a5c")
PIVOT = -8j
FACE = "0,-28.5 5,-26.8 7.2,-20.5 6.8,-14.5 4.6,-9.4 1.8,-7 0,-6.7"
LIPS = "0,-11.9 0.8,-12.1 2.5,-12.2! 1.4,-10.7 0,-10.3"
LENS = "0.8,-19.8 3.6,-20.5 7,-20.3! 6.2,-17.2 3.8,-16.1 1.5,-17.2 0.8,-19.8"


@dataclass(frozen=True)
class Hairstyle:
    """The right half of the mass behind the head, and both edges of the lock beside the face."""

    back: str
    inner: str
    outer: str


_SWEPT = "0,-26.4 4,-24.6 6.5,-21 7.3,-17", "0,-30.6 5.4,-29 8.4,-23.6 7.8,-17"
HAIRSTYLES = (
    Hairstyle(
        "0,-30 7,-27 10,-14 11.5,4! 0,4",
        "0,-26.8 2,-25.8 4.6,-23 6.8,-17 6,-9 6.6,-2 8.6,5 8,12 10.4,20",
        "0,-30.8 3,-30.7 7,-28 9.8,-21 10.4,-12 12.8,-4 13,4 13.8,11 10.6,20",
    ),
    Hairstyle(
        "0,-30 7,-27 10,-15 7.5,-5.4! 0,-5.4",
        "0,-26.6 2,-25.6 4.6,-23 6.8,-18 6.6,-11 5.4,-5",
        "0,-30.8 3,-30.7 7.2,-28 10,-21 11,-11 7,-4.8",
    ),
    Hairstyle("0,-37 3.4,-35.8 4.6,-32.4 3,-29 0,-28", *_SWEPT),
    Hairstyle("0,-30 7,-27.6 9.6,-19 10.6,-10 13,-2 12,6! 0,6", *_SWEPT),
)
CURLS = Hairstyle("0,-33 7,-31.4 12,-24.6 12.4,-16 9,-9.6 0,-9", *_SWEPT)


@dataclass(frozen=True)
class DrawnHead:
    skin: Colour
    hair: Colour
    style: Hairstyle
    tilt: float
    turn: float
    sunglasses: bool

    def draw_back(self, canvas: Canvas, rng: Generator) -> None:
        mass = [symmetric(trace(self.style.back))]
        curls: list[Points] = []
        if self.style is CURLS:
            mass += [oval(point, rng.uniform(1.3, 2.1)) for point in spaced(mass[0], 34)]
            spots = -21j + (spaced(mass[0], 90) + 21j) * rng.uniform(0.65, 1.05, 90)
            curls = [leaf(z, z + 2 * np.exp(6j * rng.random()), 0.5, 0.4) for z in spots]
        form = Form(self._posed(*mass), 4, 0, creases=self._posed(*curls))
        paint(canvas, form, mix(self.hair, INK, 0.3))

    def draw_front(self, canvas: Canvas, rng: Generator) -> None:
        paint(canvas, Form(self._posed(*pair(oval(7.2 - 17j, 1.1, 2))), 1, 0), self.skin)
        canvas.stroke(self._posed(*pair(oval(7.5 - 13.6j, 0.7, 1.6))), GOLD, 1)
        face = self._posed(symmetric(trace(FACE)))
        paint(canvas, Form(face, 3.5, 0.15, self._posed(oval(-17j, 7.6, 11))), self.skin)
        self._draw_features(canvas)
        locks, strands = [], []
        for side in (1, -1):
            inner, outer = (facing(trace(e), side) for e in (self.style.inner, self.style.outer))
            parting = 3.6 * self.turn * np.exp(-np.arange(len(inner)) / 8)
            inner, outer = inner + parting, outer + parting / 5
            locks.append(between(inner, outer))
            for share in rng.uniform(0.08, 0.95, 12):
                strands.append((inner + share * (outer - inner))[rng.integers(1, 6) :])
        paint(canvas, Form(self._posed(*locks), 2.5, 0.3), self.hair)
        canvas.stroke(self._posed(*strands[::2]), INK, 0.2)
        canvas.stroke(self._posed(*strands[1::2]), mix(self.hair, COLOURS["butter"], 0.3), 0.22)

    def _draw_features(self, canvas: Canvas) -> None:
        def fill(shapes: list[Points], colour: Colour, opacity: float, blur: float = 0) -> None:
            canvas.fill(self._posed(*(s + self.turn for s in shapes)), colour, opacity, blur)

        rouge = mix(self.skin, COLOURS["red"], 0.55)
        fill(pair(oval(4 - 14.6j, 1.5, 1.1)), rouge, 0.3, 0.7)
        fill([leaf(-0.9 - 14.2j, 1 - 14.2j, 0.35, 0.18)], mix(self.skin, INK, 0.5), 0.45)
        fill([symmetric(trace(LIPS))], mix(rouge, COLOURS["burgundy"], 0.3), 0.95)
        fill([leaf(-1.9 - 11.85j, 1.9 - 11.85j, 0.5, 0.11)], WHITE, 0.85)
        fill(pair(leaf(1.5 - 21.1j, 5.5 - 20.8j, 0.42, -0.12)), mix(self.hair, INK, 0.4), 0.8)
        if self.sunglasses:
            fill([*pair(trace(LENS)), leaf(-1.4 - 19.4j, 1.4 - 19.4j, 0.4, -0.1)], INK, 0.93)
            fill([leaf(x - 17.6j, x + 1.6 - 19.6j, 0.5) for x in (-5, 2.6)], WHITE, 0.2)
        else:
            fill(pair(leaf(1.7 - 18.5j, 5.4 - 18.9j, 0.5, 0.17)), INK, 0.85)

    def _posed(self, *shapes: Points) -> list[Points]:
        """Tilts the head; hair below the chin keeps hanging straight."""
        return [
            s + 1j * self.tilt * (s - PIVOT) * np.clip(-s.imag / 8, 0, 1) + 1.6j for s in shapes
        ]
