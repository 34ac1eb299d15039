"""Drawing on arrays of pixels. A map is sent as one picture, and exported without a browser."""

from dataclasses import dataclass

import cv2
import numpy as np

Colour = tuple[int, int, int]

PALETTE: tuple[Colour, ...] = (
    (66, 133, 244),
    (255, 146, 43),
    (55, 178, 77),
    (230, 73, 128),
    (151, 117, 250),
    (34, 184, 207),
    (250, 204, 21),
    (165, 105, 70),
    (169, 227, 75),
    (247, 168, 216),
)
WHITE, GREY, INK = (255, 255, 255), (140, 146, 158), (30, 33, 43)
_EMPTY_CELL, _GRID_LINE = (216, 220, 229), (192, 197, 209)
_FONT = cv2.FONT_HERSHEY_DUPLEX


def colour_of(number: int) -> Colour:
    return PALETTE[number % len(PALETTE)]


def css(colour: Colour) -> str:
    return f"rgb{colour}"


@dataclass(frozen=True)
class Board:
    """A picture of a (rows, cols) grid with square cells, of `cell` pixels a side."""

    pixels: np.ndarray
    cell: int

    @classmethod
    def empty(cls, shape: tuple[int, int], longest: int) -> "Board":
        cell = max(longest // max(shape), 2)
        one = np.full((cell, cell, 3), _EMPTY_CELL, np.uint8)
        one[0] = one[:, 0] = _GRID_LINE
        return cls(np.tile(one, (*shape, 1)), cell)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.pixels) // self.cell, self.pixels.shape[1] // self.cell

    def square(self, cell: int, side: int) -> np.ndarray:
        """A view of the square about a cell's centre, moved and shrunk to lie on the board."""
        side = min(side, *self.pixels.shape[:2])
        top, left = (
            int(np.clip((place + 0.5) * self.cell - side / 2, 0, length - side))
            for place, length in zip(divmod(cell, self.shape[1]), self.pixels.shape, strict=False)
        )
        return self.pixels[top : top + side, left : left + side]


def frame(pixels: np.ndarray, colour: Colour, width: int) -> None:
    """Paints a border inside the edges."""
    pixels[:width] = pixels[-width:] = pixels[:, :width] = pixels[:, -width:] = colour


def badge(
    pixels: np.ndarray, centre: tuple[int, int], number: int, fill: Colour, radius: int
) -> None:
    """Paints a number on a disc about (x, y), moved to lie inside the edges."""
    x, y = np.clip(centre, radius + 1, np.subtract(pixels.shape[1::-1], radius + 2)).tolist()
    cv2.circle(pixels, (x, y), radius + 1, WHITE, -1, cv2.LINE_AA)
    cv2.circle(pixels, (x, y), radius - 1, fill, -1, cv2.LINE_AA)
    scale, thickness = radius / (20 if number < 10 else 26), 1 + radius // 14
    (width, height), _ = cv2.getTextSize(str(number), _FONT, scale, thickness)
    corner = (x - width // 2, y + height // 2 - 1)
    ink = INK if np.dot(fill, (0.3, 0.6, 0.1)) > 150 else WHITE
    cv2.putText(pixels, str(number), corner, _FONT, scale, ink, thickness, cv2.LINE_AA)


def borders(labels: np.ndarray, width: int) -> np.ndarray:
    """Where (height, width) uint8 labels change."""
    return cv2.morphologyEx(labels, cv2.MORPH_GRADIENT, np.ones((width + 1,) * 2, np.uint8)) > 0


def heart(area: np.ndarray) -> tuple[int, int]:
    """The (x, y) that lies deepest inside a boolean area."""
    depths = cv2.distanceTransform(np.pad(area, 1).view(np.uint8), cv2.DIST_L2, 3)
    x, y = cv2.minMaxLoc(depths)[3]
    return x - 1, y - 1
