"""The map of a whole catalogue: one SOM, trained in batch on every product's vector."""

import math
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core import cache
from core.catalogue import Catalogue, Listing, Product
from core.errors import RackmatchError
from core.features import PRODUCT
from core.features.extraction import WORKERS
from core.jobs import Progress, silent, tracked
from core.maps.drawing import WHITE, Board
from core.searching.engine import Engine
from core.som.estimator import SelfOrganizingMap
from core.som.placement import residents
from core.vectors import unit

VERSION = 3
MIN_SIDE, USUAL_SIDE, MAX_SIDE = 2, 20, 32
# A start on the principal plane is already in order, so it needs few epochs.
EPOCHS = 10
BOARD_SIDE = 1280
_LARGEST_CELL = 400
_training = threading.Lock()


@dataclass(frozen=True, eq=False)
class _TrainedMap:
    """(side, side, dim) `weights`; each product's cell and its distance; a thumbnail a cell."""

    weights: np.ndarray
    cells: np.ndarray
    distances: np.ndarray
    pixels: np.ndarray


@dataclass(frozen=True, eq=False)
class Atlas(_TrainedMap):
    products: Listing

    @property
    def board(self) -> Board:
        """A copy to draw on."""
        return Board(self.pixels.copy(), len(self.pixels) // len(self.weights))

    @cached_property
    def residents(self) -> dict[int, list[Product]]:
        """The products of each cell that wins any, the nearest first."""
        return _residents(self.products, self.cells, self.distances)

    def cell_of(self, product_id: str) -> int:
        return int(self.cells[self.products.positions[product_id]])

    def locate(self, vector: np.ndarray) -> int:
        """The occupied cell most like a query's (dim,) vector.

        A worn photo lies far from every packshot, where distance would favour the cells that
        average the most products. So cells are compared by direction.
        """
        occupied = list(self.residents)
        weights = self.weights.reshape(-1, len(vector))[occupied]
        return occupied[int((unit(weights) @ vector).argmax())]


def usual_side(n_products: int) -> int:
    """Leaves few cells empty, and the thumbnails large enough to make out."""
    return min(max(round(math.sqrt(n_products * 0.6)), MIN_SIDE), USUAL_SIDE)


def atlas_of(catalogue: Catalogue, side: int | None = None, progress: Progress = silent) -> Atlas:
    """The catalogue's side × side map, which the cache keeps until a product's photos change."""
    products = catalogue.products
    side = usual_side(len(products)) if side is None else side
    if not products:
        raise RackmatchError("The catalogue has no products to map. Import some first.")
    if not MIN_SIDE <= side <= MAX_SIDE:
        raise RackmatchError(
            f"A catalogue map cannot be {side} cells a side. Use {MIN_SIDE} to {MAX_SIDE}."
        )
    key = f"atlas/{VERSION}/{PRODUCT.identity}/{products.identity}/{side}"
    # Visitors who arrive together share one training.
    with _training:
        trained = cache.cached(
            key, _TrainedMap, lambda: _trained(catalogue, products, side, progress)
        )
    return Atlas(**vars(trained), products=products)


def _trained(catalogue: Catalogue, products: Listing, side: int, progress: Progress) -> _TrainedMap:
    (index := Engine.of(catalogue).index).update(progress)
    progress("Training the map", 0, 0)
    vectors = unit(np.add.reduceat(index.vectors(products.row_keys).pooled, products.main_photos))
    som = SelfOrganizingMap(
        side, side, radius=side / 2, training="batch", stop_radius=0.3, start="pca", epochs=EPOCHS
    )
    placement = som.fit(vectors).place(vectors)
    by_cell = _residents(products, placement.cells, placement.distances)
    pixels = _thumbnails(catalogue, by_cell, side, progress)
    return _TrainedMap(som.weights_, placement.cells, placement.distances, pixels)


def _residents(
    products: Listing, cells: np.ndarray, distances: np.ndarray
) -> dict[int, list[Product]]:
    return {
        cell: [products.products[position] for position in positions]
        for cell, positions in residents(cells, distances).items()
    }


def _thumbnails(
    catalogue: Catalogue, by_cell: dict[int, list[Product]], side: int, progress: Progress
) -> np.ndarray:
    board = Board.empty((side, side), min(BOARD_SIDE, side * _LARGEST_CELL))

    def draw(cell: int) -> None:
        tile = board.square(cell, board.cell - 2)
        photo = catalogue.photo(by_cell[cell][0].photos[0]).fitted(len(tile))
        top, left = ((len(tile) - length) // 2 for length in photo.shape[:2])
        tile[:] = WHITE
        tile[top : top + len(photo), left : left + photo.shape[1]] = photo

    with ThreadPoolExecutor(WORKERS) as pool:
        list(tracked(pool.map(draw, by_cell), len(by_cell), "Drawing the map", progress))
    return board.pixels
