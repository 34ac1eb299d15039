"""Draws a garment's body and sleeves, with the folds that they fall into."""

import numpy as np
from numpy.random import Generator

from core.demo.arms import Arm
from core.demo.canvas import Canvas
from core.demo.cloth import Cloth
from core.demo.colours import COLOURS, INK, WHITE, mix
from core.demo.curves import Points, between, facing, leaf, oval, pair, spline, symmetric, trace
from core.demo.cuts import SHOULDER, WAIST_Y, Cut
from core.demo.garments import GarmentDesign
from core.demo.shading import Form, paint
from core.demo.trims import Trimmer


def draw_inside(canvas: Canvas, garment: GarmentDesign) -> None:
    """The inside of the back, which shows through the neck when nobody wears the garment."""
    neck, strappy = garment.cut.neck, garment.cut.neckline == "strappy"
    top = 15 if strappy else neck[-1].imag
    if garment.cut.neckline in ("collared", "lapelled"):
        top -= 3.2
    back = spline([complex(neck[-1].real, top), complex(4, top + 1.3), (top + 1.6) * 1j])
    opening = [symmetric(np.append(neck[neck.imag >= top] + 0.4j, back))]
    paint(canvas, Form(opening, 1, 0), Cloth(garment.print, lambda z: z + 7))
    canvas.fill(opening, mix(COLOURS[garment.print.colour], INK, 0.5), 0.62)
    Trimmer(canvas, garment).binding(symmetric(back) + 0.6j, 1.3)
    if neck[0].imag > top + 5 and not strappy:
        canvas.fill([trace("-1.3,0 1.3,0! 1.3,1.3! -1.3,1.3") + (top + 3.4) * 1j], WHITE, 0.75)


def draw_body(canvas: Canvas, garment: GarmentDesign, rng: Generator, rumple: float) -> Points:
    """Draws all but the sleeves and returns the outline. `rumple` runs from pressed (0) to 1."""
    cut = garment.cut
    hemline = cut.across(cut.length)
    folds, creases = _torso_folds(cut, rng, rumple)
    if cut.flared:
        hemline, flutes = _flutes(cut, hemline, rng)
        folds += flutes
        creases += flutes[::2]
    panels = cut.panels(hemline)
    joins = [between(hemline, hemline + 9j)]
    if cut.neckline != "open":
        joins.append(symmetric(np.append(cut.neck, cut.neck[-1] - 3j)))
    if cut.sleeve:
        joins += pair(oval(19 + 12j, 5, 7.5))

    def grain(z: Points) -> Points:
        flare = np.interp(z.imag, [20, WAIST_Y, cut.length], [16, cut.waist, cut.hem]) / 16
        return z.real / np.sqrt(flare) + 1j * (z.imag + 0.003 * z.real**2)

    paint(canvas, Form(panels, 9, 0.25, joins, folds, creases), Cloth(garment.print, grain))
    trimmer = Trimmer(canvas, garment)
    trimmer.finish(hemline)
    return np.concatenate([*panels, trimmer.collar_outline])


def draw_sleeve(canvas: Canvas, garment: GarmentDesign, arm: Arm, rng: Generator) -> Points:
    """Draws one sleeve, if the cut has any, and returns its outline."""
    sleeve = garment.cut.sleeve
    if sleeve is None:
        return np.empty(0, complex)
    outer, inner = (edge[: round(sleeve.reach * len(edge))] for edge in arm.edges(sleeve.radii))
    tip, scye, yoke = facing(np.array([SHOULDER - 0.6, 15.8 + 12j, 12 + 12j]), arm.side)
    cap = spline([tip - 2 * arm.side - 0.8j, tip + 0.8 * arm.side + 0.4j, outer[2], outer[7]])
    armhole = spline([inner[7], scye, tip])
    outline = np.concatenate([cap, between(outer[8:], inner[8:]), armhole])
    creases = [
        leaf(inner[i], outer[i + rng.integers(-3, 4)], 0.6, rng.normal(0, 0.1))
        for i in (14, 16, 18, 26)
        if i < len(outer) - 3
    ]
    for share in rng.uniform(0.1, 0.9, 4 if sleeve.cuffed else 1):
        line = inner + share * (outer - inner)
        creases.append(leaf(line[-1], line[-9], 0.7, 0.05))
    folds = [leaf(inner[5], (outer[-3] + inner[-3]) / 2, 1.4, rng.normal(0, 0.04))]
    end = np.array([outer[-1], inner[-1]])
    joins = [oval(yoke, 8), between(end, end + 4 * (outer[-1] - outer[-2]))]
    cloth = Cloth(garment.print, lambda z: arm.unroll(z) + garment.print.repeat / 2)
    paint(canvas, Form([outline], 5, 0.2, joins, folds, creases), cloth)
    trimmer = Trimmer(canvas, garment)
    trimmer.seams([armhole])
    trimmer.cuff(outer, inner, sleeve.cuffed)
    return outline


def _torso_folds(cut: Cut, rng: Generator, rumple: float) -> tuple[list[Points], list[Points]]:
    folds, creases = [], []
    for side in (1, -1):
        end = complex(side * rng.uniform(4, 11), cut.length - rng.uniform(-6, 8))
        folds.append(leaf(13 * side + 20j, end, rng.uniform(0.8, 2), 0.04 * side))
        creases.append(leaf(17 * side + 21j, 10 * side + rng.uniform(13, 18) * 1j, 0.6, 0.1))
        for y in rng.uniform(28, 50, 1 + round(3 * rumple)):
            start = complex(side * (cut.waist + 1), y)
            pull = complex(-side * rng.uniform(8, 12 + 14 * rumple), rng.uniform(-9, 7))
            shape = leaf(start, start + pull, rng.uniform(0.3, 0.8 + rumple), -0.08 * side)
            (folds if rng.random() < 0.5 else creases).append(shape)
    for y in cut.gather_lines:
        for point in cut.across(y)[3::5] + rng.normal(0, 0.4, 13):
            fall = complex(point.real / 90, 1) * rng.uniform(5, 12)
            creases.append(leaf(point - 0.25 * fall, point + fall, 0.6))
    return folds, creases


def _flutes(cut: Cut, hemline: Points, rng: Generator) -> tuple[Points, list[Points]]:
    """A full skirt's folds, and its hem lifted into a wave where each one ends."""
    valleys = np.linspace(-0.8, 0.8, 7) * cut.hem + rng.normal(0, 1.3, 7)
    lift = np.exp(-(((hemline.real[:, None] - valleys) / 2.4) ** 2)).sum(axis=1)
    flutes = []
    for x in valleys:
        top = complex(x * cut.waist / cut.hem, WAIST_Y + rng.uniform(0, 10))
        flutes.append(leaf(top, top + 1.7 * (complex(x, cut.length) - top), rng.uniform(2, 3.6)))
    return hemline - 1.1j * lift, flutes
