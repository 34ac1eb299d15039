"""Seeing and correcting which item of a product's photos is the one for sale."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from core.catalogue import Catalogue, Listing
from core.catalogue.keys import Keys
from core.errors import one_of
from core.explain.votes import RANK_COLOURS
from core.fields import KIND_FIELD
from core.index.rows import of_kinds
from core.index.view import product_kinds
from core.jobs import Progress, silent
from core.kinds import PRODUCT_KINDS, names_of
from core.photos import Box, to_jpeg
from core.searching.engine import Engine


@dataclass(frozen=True)
class IndexedItem:
    """A part of the stored `photo` that searches compare with. `name` is its likeliest kind."""

    photo: str
    box: Box
    name: str


def is_indexed(catalogue: Catalogue, product_id: str) -> bool:
    """Whether `indexed_items` has its answer at hand. Archived products have none."""
    products, engine = catalogue.products, Engine.of(catalogue)
    return product_id in products and engine.index.holds(_row_keys(products, product_id))


def indexed_items(catalogue: Catalogue, product_id: str) -> list[IndexedItem]:
    """A photo has several where it is unsure which is for sale."""
    index, products = Engine.of(catalogue).index, catalogue.products
    product = products[product_id]
    keys = _row_keys(products, product_id)
    if not index.holds(keys):
        index.update()
    (kinds,) = product_kinds(index.vectors(keys).kinds[:, 1], np.zeros(len(keys), np.intp)).tolist()
    return [
        IndexedItem(
            photo,
            Box.holding(item.boxes.tolist()),
            " or ".join(names_of(item.kind)),
        )
        for photo, items in zip(product.photos, index.items(keys)[1], strict=True)
        for item in of_kinds(items, kinds)
    ]


def draw_items(catalogue: Catalogue, photo: str, items: Sequence[IndexedItem], side: int) -> bytes:
    """A JPEG of the stored photo, with a frame round each of the items that are in it."""
    stored = catalogue.photo(photo)
    pixels = stored.fitted(side).copy()
    scale = len(pixels) / stored.size[1]
    for left, top, right, bottom in (i.box.scaled(scale, scale) for i in items if i.photo == photo):
        cv2.rectangle(pixels, (left, top), (right - 1, bottom - 1), RANK_COLOURS["Green"], 3)
    return to_jpeg(pixels)


def _row_keys(products: Listing, product_id: str) -> Keys:
    return products.row_keys[products.owners == products.positions[product_id]]


def choose_item(
    catalogue: Catalogue, product_id: str, kind: str | None, progress: Progress = silent
) -> None:
    """Says which kind of item is for sale. With None, its type and photos decide again."""
    value = "" if kind is None else one_of(kind, PRODUCT_KINDS, "kind")
    catalogue.add(catalogue.products[product_id].id, fields={KIND_FIELD: value})
    Engine.of(catalogue).index.update(progress)
