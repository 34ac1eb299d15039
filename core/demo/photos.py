"""Stages the two kinds of photo: a garment alone, and a garment on a person."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import cv2
import numpy as np
from numpy.random import Generator

from core.demo import figure
from core.demo.arms import Arm
from core.demo.canvas import Canvas, Image, Part, View
from core.demo.curves import Points
from core.demo.cuts import CUTS, TAILORED, Cut
from core.demo.garments import GarmentDesign
from core.demo.head import CURLS, HAIR_COLOURS, HAIRSTYLES, DrawnHead
from core.demo.prints import Print
from core.demo.scenery import backdrop
from core.demo.tailoring import draw_body, draw_inside, draw_sleeve
from core.demo.trims import Trimmer

T = TypeVar("T")

PACKSHOT_SIZE = 384, 512
WORN_SIZE = 480, 640
PAPER = 248
OPEN_JACKET = Cut("open jacket", "jacket", "open", TAILORED, 62, 17, 20)
HANGING, ON_HIP, HOLDING = (12, -5, 24), (33, -34, 23.5), (13, -98, 19)
LIGHTS = ((1.05, 1.0, 0.92), (1.0, 1.0, 1.0), (0.98, 1.0, 1.03), (1.03, 0.98, 0.96))


@dataclass(frozen=True)
class WornPhoto:
    """(640, 480, 3) uint8 RGB pixels, the garment's box, and the `Part` that each pixel shows."""

    pixels: Image
    box: tuple[int, int, int, int]
    parts: Image


def render_packshot(garment: GarmentDesign) -> Image:
    """The garment alone on near-white, as (512, 384, 3) uint8 RGB."""
    (width, height), cut = PACKSHOT_SIZE, garment.cut
    rng = np.random.default_rng(list(garment.name.encode()))
    scale = min(width / 75, height / (cut.length + 14))
    view = View(complex(width / 2, (height - scale * cut.length) / 2), scale)
    canvas = Canvas.over(np.full((height, width, 3), PAPER, np.uint8), view)
    if cut.neckline == "hooded":
        Trimmer(canvas, garment).hood()
    else:
        draw_inside(canvas, garment)
    draw_body(canvas, garment, rng, rumple=0.1)
    spread = 27 if cut.sleeve and cut.sleeve.length == "short" else 18
    for side in (1, -1):
        draw_sleeve(canvas, garment, Arm(side, spread, 6), rng)
    return canvas.pixels


def render_worn(garment: GarmentDesign, seed: int = 0, *, clutter: float = 1) -> WornPhoto:
    """The garment on a person. `clutter`, 0 to 1, sets how often bags and jackets hide it."""
    rng = np.random.default_rng(seed)
    canvas = Canvas.over(backdrop(seed, WORN_SIZE, rng), _camera(garment.cut, rng))
    outline = canvas.view.to_pixels(_draw_wearer(canvas, garment, _cast(seed, rng), rng, clutter))
    slack = rng.uniform(5, 16, 4) * (-1, -1, 1, 1)
    x, y = outline.real, outline.imag
    edges = np.array([x.min(), y.min(), x.max(), y.max()]) + slack
    left, top, right, bottom = np.clip(edges, 0, WORN_SIZE * 2).astype(int).tolist()
    return WornPhoto(_develop(canvas.pixels, rng), (left, top, right, bottom), canvas.parts)


def _pick(options: Sequence[T], rng: Generator) -> T:
    return options[int(rng.integers(len(options)))]


def _camera(cut: Cut, rng: Generator) -> View:
    width, height = WORN_SIZE
    scale = height / (max(cut.length, 64) + rng.uniform(50, 60))
    sway = _pick((1, -1), rng) * rng.uniform(2.8, 4.6)
    # Standing off-centre leaves room for the elbow on the raised hip.
    origin = complex(width / 2 - sway * rng.uniform(3, 12), scale * rng.uniform(38, 41))
    return View(origin, scale, rng.normal(0, 0.02), sway)


def _cast(seed: int, rng: Generator) -> DrawnHead:
    # Stepping through the tones keeps neighbouring photos from showing one person.
    tone = (2, 0, 4, 1, 5, 3)[seed % 6]
    dark = tone >= 3
    hair = _pick(HAIR_COLOURS[:3] if dark else HAIR_COLOURS, rng)
    style = CURLS if dark and rng.random() < 0.4 else _pick(HAIRSTYLES, rng)
    tilt, turn = _pick((1, -1), rng) * rng.uniform(0.04, 0.16), rng.uniform(-0.9, 0.9)
    return DrawnHead(figure.SKINS[tone], hair, style, tilt, turn, sunglasses=rng.random() < 0.45)


def _draw_wearer(
    canvas: Canvas, garment: GarmentDesign, head: DrawnHead, rng: Generator, clutter: float
) -> Points:
    """Draws the person from back to front and returns the garment's outline."""
    cut, outermost = garment.cut, garment
    if cut.category in ("T-shirt", "top", "dress") and rng.random() < 0.16 * clutter:
        colour = _pick(("indigo", "camel", "black", "chocolate", "olive"), rng)
        outermost = GarmentDesign(OPEN_JACKET, Print("plain", colour))
    hip = 1 if canvas.view.sway > 0 else -1
    busy = _pick((HOLDING, HOLDING, HANGING), rng) if rng.random() < 0.5 * clutter else ON_HIP
    arms = [
        Arm(side, *(pose + rng.normal(0, (1.2, 2.5, 0))))
        for side, pose in ((-hip, HANGING), (hip, busy))
    ]
    body = canvas.painting(Part.BODY)
    outer = canvas if outermost is garment else canvas.painting(Part.JACKET)
    head.draw_back(body, rng)
    Trimmer(canvas, garment).hood()
    figure.draw_torso(body, head.skin, [] if outermost.cut.sleeve else arms)
    trousers = None if cut.category == "dress" else _pick(figure.TROUSERS, rng)
    figure.draw_legs(canvas.painting(Part.TROUSERS) if trousers else body, head.skin, trousers, rng)
    if cut.neckline == "lapelled":
        cami = GarmentDesign(CUTS["cami"], Print("plain", "ivory"))
        draw_body(canvas.painting(Part.UNDERSHIRT), cami, rng, rumple=0)
    outline = [draw_body(canvas, garment, rng, rumple=1)]
    if outermost is not garment:
        draw_body(outer, outermost, rng, rumple=0.5)
    if rng.random() < 0.4 * clutter:
        figure.draw_bag(canvas.painting(Part.BAG), -hip, _pick(figure.LEATHERS, rng))
    if busy is HOLDING:
        figure.draw_cup(body, arms[1])
    for arm in arms:
        figure.draw_arm(body, arm, head.skin)
        sleeve = draw_sleeve(outer, outermost, arm, rng)
        if outermost is garment:
            outline.append(sleeve)
    head.draw_front(body, rng)
    return np.concatenate(outline)


def _develop(pixels: Image, rng: Generator) -> Image:
    """Tints the light, lets it fall off across the frame, and adds a little haze."""
    y, x = np.mgrid[-1:1:16j, -1:1:12j]
    falloff = rng.uniform(0.98, 1.05) - 0.045 * (x**2 + y**2) - rng.uniform(0, 0.05) * x
    gain = (128 * falloff[..., None] * _pick(LIGHTS, rng)).astype(np.uint8)
    lit = cv2.multiply(pixels, cv2.resize(gain, WORN_SIZE), scale=1 / 128)
    haze = rng.uniform(2, 12)
    return cv2.convertScaleAbs(lit, alpha=1 - haze / 255, beta=haze)
