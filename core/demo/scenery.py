"""Out-of-focus backdrops, drawn small on a stage 120 wide and 160 high, then enlarged."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from core.demo.canvas import Image
from core.demo.colours import WHITE, Colour, mix, palette

ZOOM = 2
WIDTH, HEIGHT = 120, 160


class Stage:
    def __init__(self, rng: Generator) -> None:
        self.rng = rng
        self.pixels: Image = np.zeros((HEIGHT * ZOOM, WIDTH * ZOOM, 3), np.uint8)

    def pick(self, codes: str) -> Colour:
        colours = palette(codes)
        return colours[self.rng.integers(len(colours))]

    def wash(self, top: int, bottom: int, codes: str) -> None:
        """A vertical gradient through the colours."""
        rows = self.pixels[top * ZOOM : bottom * ZOOM]
        rows[:] = cv2.resize(np.array(palette(codes), np.uint8)[:, None], rows.shape[1::-1])

    def polygon(self, corners: list[tuple[float, float]], colour: Colour) -> None:
        cv2.fillPoly(self.pixels, [(np.array(corners) * ZOOM).astype(np.int32)], colour)

    def box(self, x: float, y: float, width: float, height: float, colour: Colour) -> None:
        self.polygon([(x, y), (x + width, y), (x + width, y + height), (x, y + height)], colour)

    def disc(self, x: float, y: float, rx: float, ry: float, colour: Colour) -> None:
        centre, axes = (int(x * ZOOM), int(y * ZOOM)), (int(rx * ZOOM), int(ry * ZOOM))
        cv2.ellipse(self.pixels, centre, axes, 0, 0, 360, colour, -1)

    def foliage(self, x: float, y: float, spread: float, codes: str) -> None:
        """A cloud of leaves; later colours gather towards the light."""
        for layer, colour in enumerate(palette(codes)):
            for dx, dy, size in self.rng.normal(0, 0.42 * spread, (26, 3)):
                radius = (0.18 * spread + abs(size) / 5) / (1 + 0.5 * layer)
                self.disc(x + dx - layer, y + dy - 2 * layer, radius, 0.8 * radius, colour)

    def bokeh(self, count: int, top: float, bottom: float) -> None:
        before = self.pixels.copy()
        for x, y, radius in self.rng.uniform((0, top, 1.5), (WIDTH, bottom, 3.6), (count, 3)):
            self.disc(x, y, radius, radius, (255, 244, 208))
        self.pixels = cv2.addWeighted(before, 0.5, self.pixels, 0.5, 0)


GREENS = "3f6238 5d8444 8aab59 bccf7c"


def _park(stage: Stage) -> None:
    stage.wash(0, 95, "cfe3ee f4f1d6 c5d3a2")
    stage.wash(95, HEIGHT, "b7c878 86a656 5f8444")
    stage.polygon([(52, 95), (66, 95), (125, HEIGHT), (10, HEIGHT)], stage.pick("e2d2b2 d6c8b4"))
    leaves = stage.rng.choice(
        [GREENS, GREENS, "9a5a2c c98236 e3ac4c f0d07c", "b9788c e3a8b8 f7d9de"]
    )
    for x in stage.rng.normal((4, 30, 92, 116), 4):
        stage.foliage(x, 88, 11, GREENS)
        stage.box(x, 30, stage.rng.uniform(2, 5), stage.rng.uniform(68, 80), (92, 72, 56))
        stage.foliage(x, stage.rng.uniform(10, 36), 27, leaves)
    stage.bokeh(22, 0, 75)


def _street(stage: Stage) -> None:
    stage.wash(0, 118, "a9cbe8 eef0ec")
    stage.wash(118, HEIGHT, "cfc7bc a49d98")
    for x in np.arange(-1, 3) * 42 + stage.rng.uniform(0, 36):
        wall, roof = stage.pick("e9d6b9 d9a486 efe6d8 b9c6c4 e6bfae"), stage.rng.uniform(-25, 18)
        stage.box(x, roof, 42, 118 - roof, wall)
        stage.box(x, roof, 42, 2.5, mix(wall, WHITE, 0.6))
        for column, floor in np.ndindex(3, int((68 - roof) // 22)):
            stage.box(x + 4 + 13 * column, 49 - 22 * floor, 9, 16, mix(wall, WHITE, 0.7))
            stage.box(x + 5.5 + 13 * column, 50.5 - 22 * floor, 6, 13, stage.pick("5d7083 8499a8"))
        stage.box(x + 4, 78, 34, 40, stage.pick("35504b 3a4358 6c4038"))
        stage.box(x + 7, 84, 17, 26, stage.pick("e9cf9f a9b7b8"))
        awning = stage.pick("b8493f 3d6b58 d6a445")
        for stripe in range(9):
            stage.box(x + 3 + 4 * stripe, 72, 4, 9, (244, 238, 226) if stripe % 2 else awning)
        stage.foliage(x, 112, 8, GREENS)


def _studio(stage: Stage) -> None:
    wall = stage.pick("e3c3b0 c3cfc2 d9d0c4 c0c9da e6cf9f")
    stage.box(0, 0, WIDTH, HEIGHT, wall)
    x, arch = stage.rng.uniform(45, 75), mix(wall, (150, 95, 75), 0.3)
    stage.disc(x, 48, 40, 40, arch)
    stage.box(x - 40, 48, 80, 100, arch)
    stage.box(0, 140, WIDTH, 20, mix(wall, WHITE, 0.45))
    stage.box(100, 124, 17, 24, (236, 228, 216))
    for tip_x, tip_y in stage.rng.uniform((88, 66), (126, 112), (14, 2)):
        stage.polygon([(108, 124), (tip_x, tip_y), (109, 124)], (70, 98, 66))
        stage.disc(tip_x, tip_y, 3.4, 6, stage.pick(GREENS[:20]))


def _cafe(stage: Stage) -> None:
    stage.wash(0, 108, "5b4334 a67f5c 8a6648")
    stage.box(-2, 10, 40, 86, (226, 234, 228))
    stage.foliage(8, 76, 15, "9db588 c3d3a4")
    stage.box(17, 10, 2, 86, (56, 46, 42))
    stage.box(0, 44, 38, 2, (56, 46, 42))
    for y in (48, 68, 88):
        stage.box(52, y, 70, 2, (66, 46, 34))
        for x in range(54, WIDTH, 7):
            height = stage.rng.uniform(5, 13)
            stage.box(x, y - height, 4, height, stage.pick("efe4d0 4f6b4a c58b45 8c3f30"))
    stage.wash(108, HEIGHT, "4a6058 2c3a37")
    stage.box(0, 105, WIDTH, 5, (222, 204, 176))
    for x in stage.rng.normal((48, 84, 110), 3):
        stage.box(x, 0, 0.5, 20, (40, 32, 28))
        stage.disc(x, 23, 5, 5, (255, 232, 176))
    stage.bokeh(14, 4, 60)


def _beach(stage: Stage) -> None:
    stage.wash(0, 72, stage.rng.choice(["7db6e2 b7d9ee eef2ee", "9fb4da f0cdbd fbe3bb"]))
    for x, y in stage.rng.uniform((0, 8), (WIDTH, 50), (3, 2)):
        for dx, dy in stage.rng.normal(0, (8, 1.2), (7, 2)):
            stage.disc(x + dx, y + dy, 9, 2, (246, 242, 240))
    stage.polygon([(78, 72), (96, 63), (WIDTH, 57), (WIDTH, 72)], (126, 150, 156))
    stage.wash(72, 108, "3f8bb0 57b3c0 b5e0d6")
    stage.wash(108, HEIGHT, "d3bd98 f0dfbe e6cfa6")
    for x, y in stage.rng.uniform((0, 88), (WIDTH, 110), (22, 2)):
        stage.disc(x, y, 13, (y - 84) / 20, (240, 248, 244))
    stage.bokeh(8, 76, 98)


SCENES: tuple[Callable[[Stage], None], ...] = (_park, _street, _beach, _studio, _cafe)


def backdrop(scene: int, size: tuple[int, int], rng: Generator) -> Image:
    """Scene number `scene`, counting round SCENES, at (width, height) pixels."""
    stage = Stage(rng)
    SCENES[scene % len(SCENES)](stage)
    pixels = cv2.flip(stage.pixels, 1) if rng.random() < 0.5 else stage.pixels
    return cv2.resize(cv2.GaussianBlur(pixels, (0, 0), rng.uniform(2, 3.2)), size)
