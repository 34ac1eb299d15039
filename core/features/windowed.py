"""InceptionV3 features of overlapping windows, as Stérin takes them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from core.features.extraction import Extractor, Region
from core.networks import runtime
from core.networks.specs import NetworkSpec
from core.photos import Box, Photo
from core.photos.distortions import distorted
from core.photos.foreground import foreground
from core.photos.windows import sliding_windows
from core.vectors import unit

STAGE_WIDTHS = (288, 768, 2048)
Stages = Literal["last", "middle", "all"]
STAGES = {"last": (2,), "middle": (0, 1), "all": (0, 1, 2)}
MIN_COVER = 0.35
MAX_SIDE = 1536
BATCH_SIZE = 64
USUAL_PHOTO = Box(0, 0, 600, 800)


@dataclass(frozen=True)
class WindowFeatures:
    """The (n, dim) features of `windows`, and their (n, 4) `boxes` in pixels of the photo."""

    windows: np.ndarray
    boxes: np.ndarray

    def at(self, rows: np.ndarray) -> "WindowFeatures":
        return WindowFeatures(self.windows[rows], self.boxes[rows])


@dataclass(frozen=True)
class InceptionWindows(Extractor[WindowFeatures]):
    """A window's feature is the average pool of each stage. Stérin (2017) takes the last.

    The defaults are the paper's. With no `shares`, the whole region is the one window.
    """

    shares: tuple[float, ...] = (0.25,)
    stride: float = 0.5
    side: int = 299
    skip_blank: bool = False
    distortions: int = 0
    quantised: bool = True

    output = WindowFeatures
    batch_size = 1

    @property
    def network(self) -> NetworkSpec:
        return NetworkSpec("inception", self.side, self.quantised and runtime.can_quantise())

    @property
    def seconds_per_photo(self) -> float:
        return self._usual_windows * 0.035 * (self.side / 299) ** 2 * (1 if self.quantised else 2)

    @property
    def bytes_per_photo(self) -> int:
        return self._usual_windows * sum(STAGE_WIDTHS) * 2

    @property
    def _usual_windows(self) -> int:
        count = sum(len(sliding_windows(USUAL_PHOTO, share, self.stride)) for share in self.shares)
        return round(max(count, 1) * (1 + self.distortions) * (0.7 if self.skip_blank else 1))

    def extract(self, regions: Sequence[Region]) -> list[WindowFeatures]:
        return [self._extract(region.read(), region) for region in regions]

    def _extract(self, photo: Photo, region: Region) -> WindowFeatures:
        box = photo.region(region.box)
        grids = [sliding_windows(box, share, self.stride) for share in self.shares]
        boxes = np.concatenate(grids) if grids else np.array([list(box)], np.int32)
        pixels = photo.fitted(MAX_SIDE, box)
        scale = np.divide(pixels.shape[1::-1], (box.width, box.height))
        corners = (boxes.reshape(-1, 2, 2) - (box.left, box.top)) * scale
        starts, ends = np.floor(corners[:, 0]).astype(int), np.ceil(corners[:, 1]).astype(int)
        crops = [np.s_[a[1] : b[1], a[0] : b[0]] for a, b in zip(starts, ends, strict=True)]
        if self.skip_blank:
            mask = cv2.resize(foreground(photo.fitted(256, box)), pixels.shape[1::-1])
            cover = np.array([mask[crop].mean() for crop in crops])
            kept = np.flatnonzero(cover >= MIN_COVER * cover.max())
            boxes, crops = boxes[kept], [crops[i] for i in kept]
        windows = [self._resized(pixels[crop]) for crop in crops]
        rng = np.random.default_rng(int(region.digest[:8], 16))
        windows += [distorted(w, rng) for _ in range(self.distortions) for w in windows]
        return WindowFeatures(self._described(windows), np.tile(boxes, (1 + self.distortions, 1)))

    def _resized(self, window: np.ndarray) -> np.ndarray:
        shrinks = min(window.shape[:2]) > self.side
        how = cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR
        return cv2.resize(window, (self.side, self.side), interpolation=how)

    def _described(self, windows: list[np.ndarray]) -> np.ndarray:
        """Identical windows, as on a flat backdrop, go through the network once."""
        places: dict[bytes, int] = {}
        order = [places.setdefault(window.tobytes(), len(places)) for window in windows]
        distinct = np.frombuffer(b"".join(places), np.uint8).reshape(-1, self.side, self.side, 3)
        network = runtime.load(self.network)
        batches = np.split(distinct, range(BATCH_SIZE, len(distinct), BATCH_SIZE))
        return np.vstack([np.hstack(network(batch)) for batch in batches]).astype(np.float16)[order]


def stage_features(windows: np.ndarray, stages: Stages, *, normalised: bool) -> np.ndarray:
    """The windows' features from the named stages: raw, or each stage's roots at equal length."""
    every = np.split(windows, np.cumsum(STAGE_WIDTHS[:-1]), axis=1)
    chosen = [every[i].astype(np.float32) for i in STAGES[stages]]
    if not normalised:
        return np.hstack(chosen)
    return unit(np.hstack([unit(np.sqrt(np.maximum(stage, 0))) for stage in chosen]))
