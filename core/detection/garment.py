"""What every detector gives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import cv2
import numpy as np

from core.features import AppearanceFeatures
from core.photos import Box

FINE, EDGE = 224, 0.35

Describe = Callable[[Box], AppearanceFeatures]
"""Takes a closer look at a part of the photo."""


@dataclass(frozen=True)
class Mask:
    """How surely each cell of a grid over `frame` shows an item, from 0 to 1."""

    cells: np.ndarray
    frame: Box

    def over(self, box: Box, side: int) -> np.ndarray:
        """The same as a (side, side) grid over another part of the photo."""
        frame, (rows, columns) = self.frame, self.cells.shape
        cell = np.array([frame.width / columns, frame.height / rows])
        steps = np.array([box.width, box.height]) / side / cell
        origin = np.array([box.left - frame.left, box.top - frame.top]) / cell + (steps - 1) / 2
        matrix = np.column_stack([np.diag(steps), origin])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(self.cells, matrix, (side, side), None, flags, cv2.BORDER_REPLICATE)

    def box(self) -> Box:
        """Round the surer cells, to a fraction of one."""
        frame, fine = self.frame, cv2.resize(self.cells, (FINE, FINE))
        left, top, across, down = cv2.boundingRect((fine >= EDGE * fine.max()).view(np.uint8))
        corners = np.array([(left, top), (left + across, top + down)]) / FINE
        return Box.around(
            (corners * (frame.width, frame.height) + (frame.left, frame.top)).tolist()
        )

    @property
    def area(self) -> float:
        return float(self.cells.mean()) * self.frame.area


@dataclass(frozen=True)
class Garment:
    """One item in a photo. `name` is its kind, or a word of the shop's own."""

    name: str
    box: Box
    score: float
    mask: Mask = field(repr=False, compare=False)
    chances: np.ndarray | None = field(default=None, repr=False, compare=False)
    """The parser's probability for each of its kinds. The word finder has none."""

    def as_json(self) -> dict[str, Any]:
        return {"name": self.name, "box": list(self.box), "score": round(self.score, 4)}


class Detector(Protocol):
    def __call__(self, whole: AppearanceFeatures, describe: Describe) -> list[Garment]:
        """The items in the photo that `whole` describes."""


def titles(garments: Sequence[Garment]) -> list[str]:
    """Their names, with namesakes numbered from left to right."""
    rows = [sorted((*o.box,) for o in garments if o.name == g.name) for g in garments]
    return [
        g.name.capitalize() + (f" {row.index((*g.box,)) + 1}" if len(row) > 1 else "")
        for g, row in zip(garments, rows, strict=True)
    ]
