"""The distortion set: seeded copies of a photo, as a hurried phone would have taken it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import cv2
import numpy as np

from core.errors import one_of
from core.photos.box import MIN_SIDE, Box
from core.photos.distortions import blurred, relit, warped
from core.photos.photo import Photo, Pixels, to_jpeg

# Raise this when a copy changes: cached copies and results are then remade.
VERSION = 1
MAX_SIDE = 1024
# Blur is in pixels of a copy this wide, so that it does not depend on the camera.
BLUR_WIDTH = 320
SUBJECT_SHARE = 1 / 3


@dataclass(frozen=True)
class _Shot:
    pixels: Pixels
    # The box's four corners, each (x, y).
    corners: np.ndarray
    quality: int = 95

    @property
    def size(self) -> tuple[int, int]:
        return self.pixels.shape[1], self.pixels.shape[0]

    def scaled(self, scale: float) -> "_Shot":
        size = [max(round(side * scale), MIN_SIDE) for side in self.size]
        pixels = cv2.resize(self.pixels, size, interpolation=cv2.INTER_AREA)
        return _Shot(np.asarray(pixels, np.uint8), self.corners * size / self.size, self.quality)


def _tilt(shot: _Shot, rng: np.random.Generator) -> _Shot:
    pixels, warp = warped(shot.pixels, rng.uniform(-12, 12), border=cv2.BORDER_REPLICATE)
    return replace(shot, pixels=pixels, corners=shot.corners @ warp[:, :2].T + warp[:, 2])


def _small(shot: _Shot, rng: np.random.Generator) -> _Shot:
    return shot.scaled(min(int(rng.integers(240, 401)) / shot.size[0], 1))


def _blur(shot: _Shot, rng: np.random.Generator) -> _Shot:
    sigma = rng.uniform(0.5, 1.5) * shot.size[0] / BLUR_WIDTH
    return replace(shot, pixels=blurred(shot.pixels, sigma))


def _light(shot: _Shot, rng: np.random.Generator) -> _Shot:
    return replace(shot, pixels=relit(shot.pixels, np.full(3, rng.uniform(0.6, 1.1))))


def _tint(shot: _Shot, rng: np.random.Generator) -> _Shot:
    return replace(shot, pixels=relit(shot.pixels, rng.uniform(0.88, 1.12, 3)))


def _jpeg(shot: _Shot, rng: np.random.Generator) -> _Shot:
    return replace(shot, quality=int(rng.integers(30, 61)))


_STEPS: dict[str, Callable[[_Shot, np.random.Generator], _Shot]] = {
    "tilt": _tilt,
    "small": _small,
    "blur": _blur,
    "light": _light,
    "tint": _tint,
    "jpeg": _jpeg,
}
KINDS = {
    "tilt": "turned by up to 12°",
    "blur": "out of focus",
    "light": "60–110% brightness",
    "tint": "each colour channel off by up to 12%",
    "small": "240–400 pixels wide",
    "jpeg": "JPEG quality 30–60",
    "phone": "all of those at once",
    "clutter": "a third of the frame's height, pasted on a busy scene",
}


def corrupt(
    photo: Photo, box: Box | None, kind: str, seed: int = 0, scene: Photo | None = None
) -> tuple[Photo, Box | None]:
    """A distorted copy, and the upright box around what `box` held.

    Only "clutter" uses `scene`, and draws one if there is none.
    """
    rng = np.random.default_rng(
        [int(photo.digest, 16), *one_of(kind, KINDS, "distortion").encode(), seed]
    )
    left, top, right, bottom = photo.region(box)
    pixels = photo.fitted(MAX_SIDE)
    corners = np.array([(left, top), (right, top), (right, bottom), (left, bottom)], float)
    shot = _Shot(pixels, corners * pixels.shape[1::-1] / photo.size)
    if kind == "clutter":
        shot = _pasted(shot, scene.fitted(MAX_SIDE) if scene else _drawn_scene(rng), rng)
    for name, step in _STEPS.items():
        if kind in (name, "phone"):
            shot = step(shot, rng)
    # A sliver of a photo is stretched to the least size that can be read.
    shot = shot.scaled(1)
    copy = Photo(to_jpeg(shot.pixels, shot.quality), f"{photo.name} ({kind})")
    return copy, _box_around(shot) if box else None


def _pasted(shot: _Shot, scene: Pixels, rng: np.random.Generator) -> _Shot:
    height, width = scene.shape[:2]
    size = [max(round(side * MAX_SIDE / max(width, height)), MIN_SIDE) for side in (width, height)]
    frame = cv2.resize(scene, size)
    small = shot.scaled(min(size[1] * SUBJECT_SHARE / shot.size[1], size[0] / shot.size[0]))
    left, top = rng.integers(np.subtract(size, small.size) + 1)
    frame[top : top + small.size[1], left : left + small.size[0]] = small.pixels
    return _Shot(np.asarray(frame, np.uint8), small.corners + np.array([left, top]))


def _drawn_scene(rng: np.random.Generator) -> Pixels:
    """Overlapping blocks and discs, few large and many small, as in photos of real places."""
    width, height = MAX_SIDE * 3 // 4, MAX_SIDE
    scene = np.full((height, width, 3), 128, np.uint8)
    for reach in sorted((6 / rng.uniform(0.015, 0.6, 500)).astype(int).tolist(), reverse=True):
        x, y = rng.integers((width, height)).tolist()
        colour = np.clip(rng.uniform(30, 225) + rng.normal(0, 30, 3), 0, 255).tolist()
        if rng.random() < 0.3:
            cv2.circle(scene, (x, y), reach, colour, cv2.FILLED)
        else:
            across, down = (reach * rng.uniform(0.3, 2, 2)).astype(int).tolist()
            cv2.rectangle(scene, (x - across, y - down), (x + across, y + down), colour, cv2.FILLED)
    return blurred(scene, 1)


def _box_around(shot: _Shot) -> Box:
    """Kept on the photo and large enough to search, wherever the corners went."""
    size = np.array(shot.size)
    low = np.clip(shot.corners.min(axis=0).round(), 0, size - MIN_SIDE)
    high = np.clip(shot.corners.max(axis=0).round(), low + MIN_SIDE, size)
    return Box.parse([*low, *high])
