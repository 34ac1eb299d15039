"""Rectangles in pixels of the upright photo."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from core.errors import RackmatchError

MIN_SIDE = 8
EDGES = ("left", "top", "right", "bottom")


@dataclass(frozen=True)
class Box:
    """`right` and `bottom` are the first column and row outside the box."""

    left: int
    top: int
    right: int
    bottom: int

    def __post_init__(self) -> None:
        if self.width <= 0 or self.height <= 0:
            raise RackmatchError(
                f"The box {self} has no area. Give left,top,right,bottom, "
                "with right beyond left and bottom beyond top."
            )

    def __iter__(self) -> Iterator[int]:
        return iter((self.left, self.top, self.right, self.bottom))

    def __str__(self) -> str:
        return ",".join(map(str, self))

    @classmethod
    def parse(cls, edges: str | Iterable[str | float]) -> Self:
        """Reads "left,top,right,bottom", or the four numbers."""
        parts = edges.split(",") if isinstance(edges, str) else list(edges)
        try:
            left, top, right, bottom = (round(float(part)) for part in parts)
        except (ValueError, TypeError, OverflowError):
            raise RackmatchError(
                f'"{",".join(map(str, parts))}" is not a box. '
                "Give four numbers of pixels: left,top,right,bottom."
            ) from None
        return cls(left, top, right, bottom)

    @classmethod
    def around(cls, points: Sequence[tuple[float, float]]) -> Self:
        """The smallest box that holds the (x, y) points."""
        xs, ys = zip(*points, strict=True)
        left, top = math.floor(min(xs)), math.floor(min(ys))
        return cls(left, top, max(math.ceil(max(xs)), left + 1), max(math.ceil(max(ys)), top + 1))

    @classmethod
    def holding(cls, boxes: Iterable[Iterable[int]]) -> Self:
        """The smallest box that holds them all."""
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        return cls.around([(min(lefts), min(tops)), (max(rights), max(bottoms))])

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def area(self) -> int:
        return self.width * self.height

    def overlap(self, other: "Box") -> int:
        """The area that the two share."""
        across = min(self.right, other.right) - max(self.left, other.left)
        down = min(self.bottom, other.bottom) - max(self.top, other.top)
        return max(across, 0) * max(down, 0)

    def iou(self, other: "Box") -> float:
        """The area that the two share, over the area that either covers."""
        return self.overlap(other) / (self.area + other.area - self.overlap(other))

    def scaled(self, x: float, y: float) -> "Box":
        return self.around([(self.left * x, self.top * y), (self.right * x, self.bottom * y)])

    def grown(self, share: float) -> "Box":
        """With a margin of that share of its width and height on every side."""
        x, y = round(self.width * share), round(self.height * share)
        return Box(self.left - x, self.top - y, self.right + x, self.bottom + y)

    def inside(self, size: tuple[int, int]) -> "Box":
        """The part of the box that lies on a photo of this (width, height)."""
        width, height = size
        left, top = max(self.left, 0), max(self.top, 0)
        right, bottom = min(self.right, width), min(self.bottom, height)
        if right <= left or bottom <= top:
            raise RackmatchError(
                f"The box {self} lies outside the photo, which is {width}×{height} pixels. "
                "Give left,top,right,bottom in pixels of the upright photo."
            )
        if min(right - left, bottom - top) < MIN_SIDE:
            raise RackmatchError(
                f"The box {self} covers only {right - left}×{bottom - top} pixels of the photo. "
                f"It needs {MIN_SIDE} a side; boxes are in pixels, not fractions."
            )
        return Box(left, top, right, bottom)
