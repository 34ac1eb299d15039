"""From the parser's map of one view to separate items."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import or_

import cv2
import numpy as np

from core.detection.garment import Garment, Mask
from core.features import AppearanceFeatures
from core.kinds import CLASSES, KINDS, Kinds, near
from core.photos import Box
from core.vectors import softmax

BODY, BACKGROUND = CLASSES.index("body"), CLASSES.index("background")
SHOES, BAG = KINDS.index("shoes"), KINDS.index("bag")
MIN_CELLS = 2
# How far two pieces' guesses at their item's box agree, as an IoU, where they are one item.
SAME_ITEM, SAME_ITEM_RENAMED = 0.05, 0.55
# A piece with this much probability for a larger one's kind may be a misnamed part of it.
MIN_DOUBT = 0.2
# A piece is two people's if so many of its cells guess a box apart from the others'.
MIN_SPLIT_SHARE, MIN_SPLIT_CELLS, APART = 0.2, 30, 0.15
# Beside an item of its kind, one this much smaller is a stray piece, or a bystander's.
SCRAP, STRAY = 0.2, 0.1
# An item's box is its mask's, moved towards its cells' guess. It scores less where they disagree.
GUESS_WEIGHT, AGREEMENT_POWER = 0.3, 0.2
# Shares of what is not background.
MIN_BODY = 0.02
MIN_BACKDROP = 0.05


class ClothesMap:
    """Each cell's `chances` of each class, and its guess at the box of its item, from 0 to 1."""

    def __init__(self, view: AppearanceFeatures, wider: "ClothesMap | None" = None) -> None:
        """Where a `wider` view holds this one, the two maps are averaged."""
        cells = view.clothes.astype(np.float32)
        self.view, self.side = view, len(cells)
        self.chances = softmax(cells[..., : len(CLASSES)])
        if wider:
            layers = (Mask(each, wider.view.frame) for each in wider.chances.transpose(2, 0, 1))
            self.chances += np.dstack([layer.over(view.frame, self.side) for layer in layers])
            self.chances /= 2
        self.kinds = self.chances[..., : len(KINDS)]
        self.worn = 1 - self.chances[..., BODY] - self.chances[..., BACKGROUND]
        y, x = (np.indices(cells.shape[:2]) + 0.5) / self.side
        distances = np.exp(np.minimum(cells[..., len(CLASSES) :], 1))
        self.guesses = np.dstack([x, y, x, y]) + distances * (-1, -1, 1, 1)

    @cached_property
    def shows_a_body(self) -> bool:
        body, shown = (self.chances[..., BODY] > 0.7), self.chances[..., BACKGROUND] < 0.5
        return bool(body.sum() > MIN_BODY * shown.sum())

    @property
    def is_packshot(self) -> bool:
        """Whether it shows things on nobody, on a plain backdrop."""
        return not self.shows_a_body and bool(self.view.foreground.mean() < 1 - MIN_BACKDROP)

    @cached_property
    def items(self) -> list[Garment]:
        """All of them, however doubtful, the largest first."""
        pieces = sorted(self._pieces(), key=lambda piece: -piece.area)
        alone = _lone_people(pieces) if self.shows_a_body else set()
        groups: list[list[_Piece]] = []
        for piece in pieces:
            namesakes = [group for group in groups if group[0].kind == piece.kind]
            fitting = [group for group in groups if piece.is_part_of(group[0])]
            if not fitting and piece.figure in alone and piece.kind != BAG:
                fitting = [group for group in namesakes if group[0].figure == piece.figure]
                if fitting and piece.area < STRAY * fitting[0][0].area:
                    continue
            if fitting:
                max(fitting, key=lambda group: _iou(group[0].guess, piece.guess)).append(piece)
            elif not any(piece.area < SCRAP * group[0].area for group in namesakes):
                groups.append([piece])
        listed = reduce(or_, (1 << group[0].kind for group in groups), 0)
        return [self._garment(group, listed) for group in groups]

    def _pieces(self) -> Iterator["_Piece"]:
        labels = np.where(self.worn > 0.5, self.kinds.argmax(axis=-1), -1)
        _, figures = cv2.connectedComponents((self.chances[..., BACKGROUND] < 0.6).view(np.uint8))
        for kind in np.unique(labels[labels >= 0]).tolist():
            count, parts = cv2.connectedComponents((labels == kind).view(np.uint8))
            for part in range(1, count):
                for cells in self._by_person(parts == part):
                    if (area := int(cells.sum())) >= MIN_CELLS:
                        guess = np.median(self.guesses[cells], axis=0)
                        chances, figure = self.kinds[cells].mean(axis=0), int(figures[cells][0])
                        yield _Piece(kind, cells, area, chances, guess, figure)

    def _by_person(self, cells: np.ndarray) -> list[np.ndarray]:
        """Where people touch, one piece's cells guess boxes that lie side by side."""
        guesses = self.guesses[cells]
        if len(guesses) < 2 * MIN_SPLIT_CELLS:
            return [cells]
        centres = self.guesses[..., 0] + self.guesses[..., 2]
        is_left = centres < np.quantile(centres[cells], [0.1, 0.9]).mean()
        halves = [cells & is_left, cells & ~is_left]
        if min(half.sum() for half in halves) < max(
            MIN_SPLIT_SHARE * len(guesses), MIN_SPLIT_CELLS
        ):
            return [cells]
        left, right = (np.median(self.guesses[half], axis=0) for half in halves)
        if _iou(left, right) > APART:
            return [cells]
        return [part for half in halves for part in self._by_person(half)]

    def _garment(self, pieces: list["_Piece"], listed: Kinds) -> Garment:
        """Doubt about its name is no doubt about the item, unless another one has that name."""
        cells = np.any([piece.cells for piece in pieces], axis=0)
        own = reduce(
            or_, (1 << piece.kind for piece in pieces), near(1 << pieces[0].kind) & ~listed
        )
        sure = self.kinds @ (own >> np.arange(len(KINDS)) & 1).astype(np.float32)
        rim = cv2.dilate(cells.view(np.uint8), np.ones((3, 3), np.uint8))
        mask = Mask((sure * rim).astype(np.float32), self.view.frame)
        chances = self.kinds[cells].mean(axis=0)
        frame, outline = self.view.frame, np.array([*mask.box()])
        guesses = np.clip([piece.guess for piece in pieces], 0, 1)
        guess = np.append(guesses[:, :2].min(axis=0), guesses[:, 2:].max(axis=0))
        guess = guess * ([frame.width, frame.height] * 2) + [frame.left, frame.top] * 2
        box = Box.around(
            (outline + GUESS_WEIGHT * (guess - outline)).round().reshape(2, 2).tolist()
        )
        score = float(sure[cells].mean() * _iou(outline, guess) ** AGREEMENT_POWER)
        return Garment(KINDS[chances.argmax()], box, score, mask, chances / chances.sum())


@dataclass(frozen=True)
class _Piece:
    kind: int
    cells: np.ndarray
    area: int
    chances: np.ndarray
    guess: np.ndarray
    figure: int
    """The number of the silhouette that it lies in."""

    def is_part_of(self, larger: "_Piece") -> bool:
        agreement = _iou(self.guess, larger.guess)
        if self.kind == larger.kind:
            return agreement > SAME_ITEM
        return self.chances[larger.kind] > MIN_DOUBT and agreement > SAME_ITEM_RENAMED


def _lone_people(pieces: list[_Piece]) -> set[int]:
    """The figures in which no two large garments are side by side. They wear one of each kind."""
    largest: dict[int, _Piece] = {}
    crowds = set()
    for piece in pieces:
        first = largest.setdefault(piece.figure, piece)
        is_beside = not first.guess[0] < piece.guess[::2].mean() < first.guess[2]
        if is_beside and piece.kind < SHOES and piece.area > SCRAP * first.area:
            crowds.add(piece.figure)
    return largest.keys() - crowds


def _iou(one: np.ndarray, other: np.ndarray) -> float:
    shared = np.maximum(np.minimum(one, other)[2:] - np.maximum(one, other)[:2], 0).prod()
    return shared / ((one[2:] - one[:2]).prod() + (other[2:] - other[:2]).prod() - shared)
