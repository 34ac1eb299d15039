"""Fabric prints, each drawn as one tile that repeats without a seam."""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import cv2
import numpy as np

from core.demo.canvas import Image, vertices
from core.demo.colours import COLOURS, INK, WHITE, Colour, mix
from core.demo.curves import Points, leaf, oval, trace

TILE = 480


@dataclass(frozen=True)
class Print:
    """A pattern in three named colours; `colour` is the one that the shop lists."""

    pattern: str
    colour: str
    second: str = "ivory"
    third: str = "ivory"
    scale: float = 1

    @property
    def repeat(self) -> float:
        """The side of one tile, in centimetres."""
        return PATTERNS[self.pattern].repeat * self.scale


class Tile:
    """A unit square of cloth whose edges wrap round."""

    def __init__(self, design: Print) -> None:
        self.main, self.second, self.third = (
            COLOURS[name] for name in (design.colour, design.second, design.third)
        )
        self.rng = np.random.default_rng(zlib.crc32(design.pattern.encode()))
        self.pixels: Image = np.empty((TILE, TILE, 3), np.uint8)
        self.band(0, 1, self.main)

    def band(self, top: float, bottom: float, colour: Colour) -> None:
        cv2.rectangle(self.pixels, (0, int(top * TILE)), (TILE, int(bottom * TILE)), colour, -1)

    def weave(self) -> None:
        """Crosses the bands with themselves, as warp crosses weft."""
        self.pixels = cv2.addWeighted(self.pixels, 0.5, cv2.transpose(self.pixels), 0.5, 0)

    def stamp(self, shape: Points, colour: Colour) -> None:
        polygon = vertices(shape * TILE)
        (left, top), (right, bottom) = polygon.min(0) // TILE, polygon.max(0) // TILE
        for x, y in product(range(left, right + 1), range(top, bottom + 1)):
            cv2.fillPoly(self.pixels, [polygon], colour, cv2.LINE_AA, 0, (-x * TILE, -y * TILE))

    def scatter(self, n: int) -> Iterator[tuple[complex, complex]]:
        """Centres on a jittered half-drop grid, each with a heading about one cell long."""
        for row, column in np.ndindex(n, n):
            jitter = complex(*self.rng.uniform(-0.17, 0.17, 2))
            heading = self.rng.uniform(0.8, 1.1) * np.exp(2j * np.pi * self.rng.random())
            yield (complex(column + row % 2 / 2, row) + jitter) / n, heading / n


def _breton(tile: Tile) -> None:
    tile.band(0, 0.62, tile.second)


def _candy_stripe(tile: Tile) -> None:
    tile.band(0, 0.45, tile.second)
    tile.pixels = cv2.transpose(tile.pixels)


def _multi_stripe(tile: Tile) -> None:
    tile.band(0, 0.5, tile.second)
    tile.band(0.12, 0.38, tile.third)


def _gingham(tile: Tile) -> None:
    tile.band(0, 0.5, mix(tile.second, WHITE, 0.5))
    tile.weave()


def _tartan(tile: Tile) -> None:
    for top, bottom in ((0, 0.2), (0.26, 0.46), (0.6, 0.63), (0.83, 0.86)):
        tile.band(top, bottom, tile.second)
    tile.band(0.715, 0.745, tile.third)
    tile.weave()


def _polka_dot(tile: Tile) -> None:
    for centre in (0.25 + 0.25j, 0.75 + 0.75j):
        tile.stamp(oval(centre, 0.14), tile.second)


def _blossom(petals: int, depth: float) -> Points:
    angle = np.linspace(0, 2 * np.pi, 12 * petals)
    return (1 - depth + depth * np.abs(np.sin(petals * angle / 2))) * np.exp(1j * angle)


def _floral(tile: Tile) -> None:
    spots, flower = list(tile.scatter(4)), _blossom(5, 0.35)
    for centre, heading in spots:
        for turn, green in ((1, "sage"), (0.7 + 0.55j, "olive"), (-0.9 - 0.3j, "sage")):
            tile.stamp(centre + heading * turn * leaf(0.1, 0.62, 0.17, 0.1), COLOURS[green])
    for index, (centre, heading) in enumerate(spots):
        petal, size = (tile.second, 0.39) if index % 3 else (tile.third, 0.3)
        tile.stamp(centre + heading * size * flower, petal)
        tile.stamp(centre - heading * size * 0.62 * flower, mix(petal, COLOURS["red"], 0.22))
        tile.stamp(centre + heading * size * 0.24 * flower, COLOURS["mustard"])


def _daisy(tile: Tile) -> None:
    flower, eye = 0.3 * _blossom(9, 0.6), oval(0, 0.08)
    for centre, heading in tile.scatter(4):
        tile.stamp(centre + heading * flower, tile.second)
        tile.stamp(centre + heading * eye, tile.third)


def _palm(tile: Tile) -> None:
    frond = [leaf(-0.6, 0.7, 0.04)] + [
        leaf(x, x + (0.36 + 0.36j * side) * (0.85 - 0.5 * x), 0.09, -0.1 * side)
        for x in np.linspace(-0.45, 0.4, 6)
        for side in (1, -1)
    ]
    for index, (centre, heading) in enumerate(tile.scatter(3)):
        for blade in frond:
            tile.stamp(centre + heading * blade * 0.9, tile.third if index % 2 else tile.second)


def _leopard(tile: Tile) -> None:
    heart = oval(0, 0.28, 0.23)
    rim = trace("0.28,-0.14 0.38,-0.08 0.37,0.14 0.2,0.28 0.1,0.22 0.2,0.06 0.28,-0.14")
    for centre, heading in tile.scatter(6):
        tile.stamp(centre + heading * heart, tile.third)
        for angle in tile.rng.normal((0, 2, 4), 0.25):
            tile.stamp(centre + heading * rim * np.exp(1j * angle), tile.second)


def _zebra(tile: Tile) -> None:
    for row, column in np.ndindex(8, 2):
        start = complex(column / 2 + row * 0.31, (row + column / 2) / 8)
        span = complex(0.66, tile.rng.normal(0.06, 0.025))
        tile.stamp(leaf(start, start + span, 0.055, tile.rng.normal(0, 0.04)), tile.second)


def _colour_block(tile: Tile) -> None:
    tile.band(0.24, 0.4, tile.second)
    tile.band(0.4, 0.86, tile.third)


def _sunset(tile: Tile) -> None:
    tile.stamp(oval(0.29j, 0.11), tile.second)
    tile.band(0.31, 0.42, tile.main)
    for row, half in enumerate((0.12, 0.09, 0.055)):
        tile.stamp(leaf(-half, half, 0.013) + (0.327 + 0.027 * row) * 1j, tile.third)


def _heart(tile: Tile) -> None:
    heart = trace("0,-0.4 0.5,-0.85 1,-0.3 0.6,0.4 0,1! -0.6,0.4 -1,-0.3 -0.5,-0.85 0,-0.4")
    for size, colour in ((0.11, tile.second), (0.075, tile.third), (0.04, tile.second)):
        tile.stamp(0.3j + size * heart, colour)


def _ribbed(tile: Tile) -> None:
    tile.band(0, 0.35, mix(tile.main, INK, 0.2))
    tile.pixels = cv2.transpose(tile.pixels)


def _cable(tile: Tile) -> None:
    tile.band(0, 1, mix(tile.main, INK, 0.2))
    for x in (0.02, 0.16, 0.84):
        tile.stamp(leaf(x - 1j, x + 2j, 0.085), tile.main)
    for y in (0, 0.5):
        for width, colour in ((0.34, mix(tile.main, INK, 0.3)), (0.25, tile.main)):
            tile.stamp(leaf(0.3, 0.72 + 0.8j, width) + y * 1j, colour)


def _fair_isle(tile: Tile) -> None:
    diamond = np.array([1, 1j, -1, -1j])
    tile.band(0.62, 0.88, tile.second)
    for x in np.arange(12) / 12:
        for y, colour in ((0.03, tile.third), (0.47, tile.third), (0.62, tile.main)):
            tile.stamp(complex(x, y) + 0.034 * diamond, colour)
        tile.stamp(complex(x, 0.88) + 0.034 * diamond, tile.main)
        tile.stamp(complex(x + 1 / 24, 0.75) + 0.04 * diamond, tile.third)
    for x in (0, 1 / 3, 2 / 3):
        for turn in np.exp(2j * np.pi * np.arange(8) / 8):
            tile.stamp(x + 0.25j + turn * leaf(0.02, 0.14, 0.035), tile.second)


@dataclass(frozen=True)
class Pattern:
    """`repeat` is in centimetres. A placed pattern appears once, so it suits only tops."""

    draw: Callable[[Tile], None]
    repeat: float
    placed: bool = False


PATTERNS = {
    "plain": Pattern(lambda tile: None, 20),
    "Breton stripe": Pattern(_breton, 3.4),
    "candy stripe": Pattern(_candy_stripe, 2.4),
    "multi-stripe": Pattern(_multi_stripe, 11),
    "gingham": Pattern(_gingham, 4),
    "tartan": Pattern(_tartan, 14),
    "polka dot": Pattern(_polka_dot, 6.5),
    "floral": Pattern(_floral, 36),
    "daisy": Pattern(_daisy, 24),
    "palm leaf": Pattern(_palm, 42),
    "leopard": Pattern(_leopard, 23),
    "zebra": Pattern(_zebra, 32),
    "colour-block": Pattern(_colour_block, 76, placed=True),
    "sunset motif": Pattern(_sunset, 76, placed=True),
    "heart motif": Pattern(_heart, 76, placed=True),
    "ribbed": Pattern(_ribbed, 1.25),
    "cable-knit": Pattern(_cable, 8),
    "Fair Isle": Pattern(_fair_isle, 21),
}


@lru_cache(maxsize=4)
def swatch(design: Print, pixels_per_cm: float) -> Image:
    """One tile at the resolution it will be seen at, so that fine prints do not alias."""
    tile = Tile(design)
    PATTERNS[design.pattern].draw(tile)
    side = round(design.repeat * pixels_per_cm)
    return cv2.resize(tile.pixels, (side, side), interpolation=cv2.INTER_AREA)
