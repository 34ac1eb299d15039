"""One SigLIP pass over a photo: its pooled vector, its patches, colours and clothes."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from core.features.extraction import Extractor, Region
from core.networks import runtime
from core.networks.backbone import BACKBONE
from core.networks.specs import SIGLIP, NetworkSpec
from core.photos import Photo, Pixels
from core.photos.box import MIN_SIDE, Box
from core.photos.foreground import foreground
from core.photos.light import balanced, shadows_lifted
from core.vectors import unit

GRID, SIZE = BACKBONE.grid, (BACKBONE.side, BACKBONE.side)
MAX_THUMBNAIL_SIDE = 112
PRODUCT_MARGIN = 0.03
# People draw boxes that cut off necklines and sleeves, which tell garments apart.
QUERY_MARGIN = 0.1
MIN_COVER = 0.3
# A box that leaves less of the photo than this has no scene to judge the light by.
MIN_SCENE = 0.2
SWATCH = 112


@dataclass(frozen=True)
class AppearanceFeatures:
    """`pooled` (dim,) and `patches` (n, dim) are unit vectors.

    `cells` (n,) are the patches' places in the grid, and `boxes` (n, 4) in the photo. `layers`
    (3, dim) is the mean token of an early, a middle and the last block.
    """

    pooled: np.ndarray
    layers: np.ndarray
    patches: np.ndarray
    cells: np.ndarray
    boxes: np.ndarray
    clothes: np.ndarray
    """The parser's map of the frame."""
    swatches: np.ndarray
    """Small copies of the frame: as shot, and perhaps relit."""
    foreground: np.ndarray
    """0 on a plain backdrop and 1 elsewhere, at the size of a swatch."""
    edges: np.ndarray
    """Those of the frame, then those of the whole photo."""

    @property
    def frame(self) -> Box:
        """The part of the photo that was described."""
        return Box(*self.edges[0].tolist())

    @property
    def whole(self) -> Box:
        return Box(*self.edges[1].tolist())


@dataclass(frozen=True)
class _View:
    pixels: Pixels
    cells: np.ndarray
    edges: tuple[Box, Box]
    swatches: list[Pixels]
    foreground: np.ndarray


@dataclass(frozen=True)
class Appearance(Extractor[AppearanceFeatures]):
    """A product's photo is cropped, and its backdrop's patches are dropped. A query is relit."""

    of_product: bool

    output = AppearanceFeatures

    @property
    def network(self) -> NetworkSpec:
        return siglip(SIGLIP.side)

    def extract(self, regions: Sequence[Region]) -> list[AppearanceFeatures]:
        views = [
            _product_view(r.read()) if self.of_product else _query_view(r.read(), r.box)
            for r in regions
        ]
        features: dict[int, AppearanceFeatures] = {}
        for side in {len(view.pixels) for view in views}:
            batch = {i: view for i, view in enumerate(views) if len(view.pixels) == side}
            outputs = runtime.load(siglip(side))(
                shadows_lifted(np.stack([v.pixels for v in batch.values()]))
            )
            features |= dict(zip(batch, map(_features, batch.values(), *outputs), strict=True))
        return [features[i] for i in range(len(views))]


PRODUCT, QUERY = Appearance(of_product=True), Appearance(of_product=False)


def siglip(side: int) -> NetworkSpec:
    return NetworkSpec(SIGLIP.name, side, runtime.can_quantise())


def _features(
    view: _View, pooled: np.ndarray, patches: np.ndarray, layers: np.ndarray, clothes: np.ndarray
) -> AppearanceFeatures:
    grid, patches = len(view.pixels) // BACKBONE.patch, patches[view.cells]
    rows, columns = ((2 * place + 1) * GRID // (2 * grid) for place in np.divmod(view.cells, grid))
    return AppearanceFeatures(
        pooled=unit(pooled),
        layers=layers.astype(np.float16),
        patches=unit(patches - patches.mean(axis=-1, keepdims=True)).astype(np.float16),
        cells=(rows * GRID + columns).astype(np.uint8),
        boxes=cell_boxes(view.edges[0], grid)[view.cells],
        clothes=clothes.astype(np.float16),
        swatches=np.array([_swatch(pixels) for pixels in view.swatches]),
        foreground=_swatch(view.foreground),
        edges=np.array([[*box] for box in view.edges], np.int32),
    )


def _swatch(image: np.ndarray) -> np.ndarray:
    return cv2.resize(image, (SWATCH, SWATCH), interpolation=cv2.INTER_NEAREST_EXACT)


def _query_view(photo: Photo, box: Box | None) -> _View:
    shown = photo.region(box and box.grown(QUERY_MARGIN))
    lights = [shot := photo.pixels(shown, SIZE)]
    if photo.region(box).area < (1 - MIN_SCENE) * photo.region().area:
        lights.append(balanced(shot, photo.fitted(SWATCH // 2)))
    return _View(lights[-1], np.arange(GRID**2), (shown, photo.region()), lights, foreground(shot))


def _product_view(photo: Photo) -> _View:
    mask = foreground(photo.fitted(256))
    height, width = mask.shape
    left, top, across, down = cv2.boundingRect(mask)
    grid = GRID if max(photo.size) > MAX_THUMBNAIL_SIDE else BACKBONE.thumbnail_grid
    size, box = (grid * BACKBONE.patch,) * 2, None
    if grid == GRID and min(across, down) >= MIN_SIDE:
        crop = Box(left, top, left + across, top + down).grown(PRODUCT_MARGIN)
        crop = crop.inside((width, height))
        mask = mask[crop.top : crop.bottom, crop.left : crop.right]
        box = crop.scaled(photo.size[0] / width, photo.size[1] / height)
    weights = cv2.resize(mask.astype(np.float32), size)
    cover = cv2.resize(weights, (grid, grid), interpolation=cv2.INTER_AREA).ravel()
    cells = np.flatnonzero(cover > MIN_COVER * cover.max())
    pixels = photo.pixels(box, size)
    return _View(pixels, cells, (photo.region(box), photo.region()), [pixels], mask)


def cell_boxes(box: Box, grid: int = GRID) -> np.ndarray:
    """(cells, 4): where in the photo each cell of a grid over the box lies."""
    xs, ys = np.linspace(box.left, box.right, grid + 1), np.linspace(box.top, box.bottom, grid + 1)
    rows, columns = np.divmod(np.arange(grid**2), grid)
    return np.stack([xs[columns], ys[rows], xs[columns + 1], ys[rows + 1]], 1).astype(np.int32)
