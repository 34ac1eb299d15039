"""The parser's training photos: street photos restaged as shops and shoppers would take them."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from benchmarks.street import BACKGROUND, BODY, Scene
from core.demo.canvas import Part
from core.demo.shop import GarmentDesign, render_packshot, render_worn
from core.kinds import CLASSES, KINDS
from core.photos.foreground import foreground

SIDE = 224
# How often a close-up is of each kind, where a photo has it.
CLOSE_UPS = np.array([3, 2, 4, 2, 4, 8, 1, 1.5, 2, 0.7, 2, 0.7])
MIN_ITEM_PIXELS = 150
BAG = KINDS.index("bag")


class Stager:
    """Each public method makes one (SIDE, SIDE) scene from a street photo."""

    def __init__(self, street: Sequence[Scene], rng: Generator) -> None:
        self.street, self.rng = street, rng

    def whole(self, scene: Scene) -> Scene:
        height, width = scene.classes.shape
        scene = self._restaged(scene, 0.15)
        return self._framed(scene, (0, 0, width, height), (-0.1, 0.12))

    def afar(self, scene: Scene) -> Scene:
        """Small and off centre, as in a wide photo."""
        height, width = scene.classes.shape
        left, right = self.rng.uniform(0, 0.9, 2) * width
        return self._framed(
            self._restaged(scene, 0.3), (-left, 0, width + right, height), (0, 0.25)
        )

    def person(self, scene: Scene) -> Scene:
        box = _box(scene.classes != BACKGROUND)
        return self._framed(self._restaged(scene, 0.2), box, (0.0, 0.07), across=4)

    def half_length(self, scene: Scene) -> Scene:
        left, top, right, bottom = _box(scene.classes != BACKGROUND)
        share = self.rng.choice([0, 1], p=[0.65, 0.35])
        start, end = self.rng.uniform(
            *[((-0.05, 0.45), (0.14, 0.72)), ((0.25, 0.8), (0.45, 1.05))][share]
        )
        top, bottom = top + start * (bottom - top), top + end * (bottom - top)
        half = max((bottom - top) * self.rng.uniform(0.3, 0.5), (right - left) * 0.45)
        box = ((left + right) / 2 - half, top, (left + right) / 2 + half, bottom)
        return self._framed(self._restaged(scene, 0.6), box, (-0.03, 0.03))

    def item(self, scene: Scene) -> Scene:
        """As a search crops it."""
        box = _box(scene.classes == self._some_item(scene))
        return self._framed(self._restaged(scene, 0.4), box, (-0.04, 0.25))

    def detail(self, scene: Scene) -> Scene:
        box = _box(scene.classes == self._some_item(scene, KINDS.index("shoes")))
        return self._framed(self._restaged(scene, 0.6), box, (-0.3, 0.05))

    def packshot(self, scene: Scene) -> Scene:
        alone = self._alone(scene, self._backdrop(scene))
        return self._framed(alone, _box(alone.classes != BACKGROUND), (0.02, 0.2))

    def flat_lay(self, scene: Scene) -> Scene:
        table = self.scenery(scene) if self.rng.random() < 0.4 else self._plain()
        rows, columns = [(1, 2), (2, 1), (2, 2), (2, 2), (2, 3)][self.rng.integers(5)]
        for number, (row, column) in enumerate(np.ndindex(rows, columns)):
            size = SIDE // columns, SIDE // rows
            alone = self._alone(source := self._other(), source.pixels)
            item = self._framed(alone, _box(alone.classes != BACKGROUND), (0.03, 0.2), size=size)
            _paste(table, item, column * size[0], row * size[1], number, cut_out=True)
        return table

    def group(self, scene: Scene) -> Scene:
        """Side by side, each with their own street or cut out and overlapping."""
        count, cut_out = self.rng.choice([2, 2, 3, 4]), self.rng.random() < 0.5
        stage, length = self.scenery(scene), self.rng.choice([1, 1, 0.6])
        width = SIDE // count
        for number in self.rng.permutation(count):
            left, top, right, bottom = _box((person := self._other()).classes != BACKGROUND)
            box = left, top, right, top + (bottom - top) * length
            wider = round(width * 0.12) * cut_out * (0 < number < count - 1 or count == 2)
            size = width + wider, SIDE
            person = self._framed(person, box, (0, 0.1), across=0.5 if cut_out else 2.5, size=size)
            _paste(stage, person, number * width - wider * (number > 0), 0, number, cut_out=cut_out)
        return stage

    def screenshot(self, scene: Scene) -> Scene:
        page = np.full((4 * SIDE, 2 * SIDE, 3), self.rng.choice([255, 248, 16]), np.uint8)
        for y in range(30, len(page), 34):
            text = "".join(self.rng.choice(list("abcdeghilmnorstu   0123"), self.rng.integers(30)))
            ink = self.rng.integers(60, 160, 3).tolist()
            cv2.putText(
                page, text, (14, y), cv2.FONT_HERSHEY_SIMPLEX, self.rng.uniform(0.5, 1), ink, 2
            )
        screen = _empty(cv2.resize(page, (SIDE, SIDE), interpolation=cv2.INTER_AREA))
        photo = self.rng.choice([self.whole, self.half_length, self.half_length, self.packshot])(
            scene
        )
        size = (self.rng.uniform((0.4, 0.4), (1, 0.75)) * SIDE).astype(int)
        left, top = self.rng.integers(SIDE - size + 1)
        photo = self._framed(photo, (0, 0, SIDE, SIDE), (0, 0), size=tuple(size.tolist()))
        _paste(screen, photo, left, top, 0, cut_out=False)
        return screen

    def scenery(self, scene: Scene) -> Scene:
        """No clothes: the street beside someone."""
        left, _, right, _ = _box(scene.classes != BACKGROUND)
        sides = (
            scene.pixels[:, : max(left, 8)],
            scene.pixels[:, min(right, scene.pixels.shape[1] - 8) :],
        )
        side = max(sides, key=np.size)
        height = min(len(side), round(side.shape[1] * self.rng.uniform(1, 3)))
        top = self.rng.choice([0, len(side) - height, self.rng.integers(len(side) - height + 1)])
        return _empty(cv2.resize(side[top : top + height], (SIDE, SIDE)))

    def generated(self, garment: GarmentDesign) -> Scene:
        """The demo shop's drawing of it, worn or alone."""
        kind = {"dress": "dress", "jacket": "outerwear"}.get(garment.cut.category, "top")
        if self.rng.random() < 0.25:
            pixels = render_packshot(garment)
            scene = Scene.of_one(
                pixels, np.where(foreground(pixels), KINDS.index(kind), BACKGROUND)
            )
            return self._framed(scene, _box(scene.classes != BACKGROUND), (0.02, 0.15))
        worn = render_worn(garment, int(self.rng.integers(10**6, 10**7)))
        names = {
            Part.BODY: "body",
            Part.GARMENT: kind,
            Part.UNDERSHIRT: "top",
            Part.JACKET: "outerwear",
            Part.TROUSERS: "trousers",
            Part.BAG: "bag",
        }
        classes = np.array([BACKGROUND, *(CLASSES.index(names[part]) for part in Part)])
        scene = Scene.of_one(worn.pixels, classes[worn.parts])
        return self.rng.choice([self.whole, self.whole, self.item, self.item, self.afar])(scene)

    def _other(self) -> Scene:
        return self.street[self.rng.integers(len(self.street))]

    def _some_item(self, scene: Scene, kinds: int = len(KINDS)) -> int:
        areas = np.bincount(scene.classes.ravel(), minlength=kinds)[:kinds]
        chances = CLOSE_UPS[:kinds] * (areas > MIN_ITEM_PIXELS) * areas**0.25
        return self.rng.choice(kinds, p=chances / chances.sum()) if chances.any() else BODY

    def _alone(self, scene: Scene, backdrop: np.ndarray) -> Scene:
        """One item with the gaps in it closed. A top that a coat mostly hides gives way to it."""
        kind = self._some_item(scene)
        if kind == KINDS.index("top") and (scene.classes == KINDS.index("outerwear")).any():
            kind = KINDS.index("outerwear")
        mask = (scene.classes == kind).astype(np.uint8)
        closed = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((9, 9), np.uint8))
        pixels = cv2.inpaint(scene.pixels, closed - mask, 2, cv2.INPAINT_TELEA)
        return Scene.of_one(_blended(pixels, backdrop, closed), np.where(closed, kind, BACKGROUND))

    def _backdrop(self, scene: Scene) -> np.ndarray:
        level = self.rng.choice([255, 250, self.rng.uniform(215, 250), self.rng.uniform(90, 240)])
        tint, shading = (self.rng.choice([0, 3, 12]) * (level < 255) for _ in range(2))
        corners = level + self.rng.normal(0, tint, 3) + self.rng.normal(0, shading, (2, 2, 1))
        return cv2.resize(corners.clip(0, 255).astype(np.uint8), scene.classes.shape[::-1])

    def _plain(self) -> Scene:
        return _empty(self._backdrop(_empty(np.zeros((SIDE, SIDE, 3), np.uint8))))

    def _restaged(self, scene: Scene, studio_chance: float) -> Scene:
        scene = self._with_a_bag(scene)
        if self.rng.random() > studio_chance:
            return scene
        mask = cv2.erode((scene.classes != BACKGROUND).astype(np.uint8), np.ones((2, 2), np.uint8))
        return replace(scene, pixels=_blended(scene.pixels, self._backdrop(scene), mask))

    def _with_a_bag(self, scene: Scene) -> Scene:
        """Bags are the hardest to find, so most people without one borrow someone else's."""
        pair = scene, (other := self._other())
        if BAG in scene.classes or BAG not in other.classes or self.rng.random() < 0.2:
            return scene
        (_, top, _, bottom), (_, its_top, _, its_bottom) = (
            _box(each.classes != BACKGROUND) for each in pair
        )
        middle, its_middle = (np.nonzero(each.classes < BAG)[1].mean() for each in pair)
        down = (bottom - top) / (its_bottom - its_top)
        across, size = down * self.rng.choice([-1, 1]), scene.classes.shape[::-1]
        warp = np.array(
            [[across, 0, middle - across * its_middle], [0, down, top - down * its_top]]
        )
        bag = (other.classes == BAG).view(np.uint8)
        bag = cv2.warpAffine(bag, warp, size, flags=cv2.INTER_NEAREST)
        pixels = _blended(cv2.warpAffine(other.pixels, warp, size), scene.pixels, bag)
        return Scene.of_one(pixels, np.where(bag, BAG, scene.classes))

    def _framed(
        self,
        scene: Scene,
        box: Sequence[float],
        margins: tuple[float, float],
        across: float = 1,
        size: tuple[int, int] = (SIDE, SIDE),
    ) -> Scene:
        """The box with random margins: tilted, perhaps mirrored, and in other light and colours."""
        left, top, right, bottom = box
        spans = np.maximum([right - left, bottom - top] * 2, 24)
        growth = self.rng.uniform(*margins, 4) * spans * (-across, -1, across, 1)
        left, top, right, bottom = np.add(box, growth)
        turn = np.exp(1j * self.rng.normal(0, 0.05))
        x = turn * max(right - left, 16) / size[0] * self.rng.choice([-1, 1])
        y = turn * max(bottom - top, 16) / size[1] * 1j
        origin = complex(left + right, top + bottom) / 2 - x * size[0] / 2 - y * size[1] / 2
        matrix = np.array([[x.real, y.real, origin.real], [x.imag, y.imag, origin.imag]])

        def warped(image: np.ndarray, flags: int, border: int, value: int = 0) -> np.ndarray:
            return cv2.warpAffine(
                image, matrix, size, None, flags | cv2.WARP_INVERSE_MAP, border, value
            )

        sigmas = [max(0.4 * abs(step), 0.1) for step in (x, y)]
        smooth = cv2.GaussianBlur(self._recoloured(scene), (0, 0), sigmas[0], sigmaY=sigmas[1])
        return Scene(
            warped(smooth, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE),
            warped(scene.classes, cv2.INTER_NEAREST, cv2.BORDER_REPLICATE),
            warped(scene.people, cv2.INTER_NEAREST, cv2.BORDER_REPLICATE),
        )

    def _recoloured(self, scene: Scene) -> np.ndarray:
        """Street clothes are mostly dark, and a shop's come in every colour."""
        pixels = scene.pixels.astype(np.float32)
        for kind in np.flatnonzero(self.rng.random(KINDS.index("hat")) < 0.2):
            if (mask := scene.classes == kind).any():
                cloth = pixels[mask][:, self.rng.permutation(3)]
                dye = self.rng.uniform(20, 240) + self.rng.normal(0, 45, 3)
                pixels[mask] = cloth + (dye - cloth.mean(axis=0)) * self.rng.uniform(0, 1)
        if self.rng.random() < 0.25:
            pixels *= (self.rng.uniform(0.55, 1.1) * self.rng.normal(1, 0.05, 3)).astype(np.float32)
        return pixels.clip(0, 255).astype(np.uint8)


def _box(mask: np.ndarray) -> tuple[int, int, int, int]:
    left, top, width, height = cv2.boundingRect(mask.astype(np.uint8))
    return left, top, left + width, top + height


def _empty(pixels: np.ndarray) -> Scene:
    return Scene.of_one(pixels, np.full(pixels.shape[:2], BACKGROUND))


def _blended(front: np.ndarray, back: np.ndarray, mask: np.ndarray) -> np.ndarray:
    alpha = cv2.GaussianBlur(mask.astype(np.float32), (0, 0), 0.7)
    return cv2.blendLinear(front, np.ascontiguousarray(back), alpha, 1 - alpha)


def _paste(stage: Scene, piece: Scene, left: int, top: int, person: int, *, cut_out: bool) -> None:
    height, width = piece.classes.shape
    place = np.s_[top : top + height, left : left + width]
    mask = (piece.classes != BACKGROUND) | (not cut_out)
    stage.pixels[place] = _blended(piece.pixels, stage.pixels[place], mask)
    stage.classes[place][mask], stage.people[place][mask] = piece.classes[mask], person
