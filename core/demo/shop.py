"""Writes the demo shop to a folder: a catalogue, worn photos and their two tables."""

import csv
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import PIL.Image

from core.demo.canvas import Image
from core.demo.garments import GarmentDesign, design_range
from core.demo.photos import WornPhoto, render_packshot, render_worn

__all__ = [
    "GarmentDesign",
    "WornPhoto",
    "design_range",
    "render_packshot",
    "render_worn",
    "write_shop",
]

# The first queries are the ones people see first, so they show original designs unobscured.
N_SHOWCASE = 8


def write_shop(folder: Path, *, seed: int = 0, n_products: int = 108, n_queries: int = 48) -> None:
    """Writes catalogue/, products.csv, queries/ and queries.csv; one seed gives the same bytes.

    Each query shows a different product, so there are at most `n_products` of them.
    """
    if n_queries < 0:
        raise ValueError(f"n_queries must be 0 or more, not {n_queries}.")
    garments = design_range(n_products, seed)
    _write_catalogue(folder, garments)
    _write_queries(folder, garments, n_queries, seed)


def _product_id(index: int) -> str:
    return f"D{index + 1:03}"


def _write_catalogue(folder: Path, garments: Sequence[GarmentDesign]) -> None:
    rows = []
    for index, garment in enumerate(garments):
        product, cut, design = _product_id(index), garment.cut, garment.print
        photo = f"catalogue/{product}.jpg"
        _save_photo(folder / photo, render_packshot(garment))
        sleeve = cut.sleeve.length if cut.sleeve else "sleeveless"
        fields = cut.category, design.colour, design.pattern, sleeve, garment.price
        rows.append((product, garment.name, photo, *fields))
    _save_table(folder / "products.csv", "id,name,photo,category,colour,print,sleeve,price", rows)


def _write_queries(
    folder: Path, garments: Sequence[GarmentDesign], n_queries: int, seed: int
) -> None:
    order = np.arange(len(garments))
    np.random.default_rng(seed).shuffle(order[N_SHOWCASE:])
    rows = []
    for number, index in enumerate(order[:n_queries].tolist()):
        clutter = 0 if number < N_SHOWCASE else 1
        worn = render_worn(garments[index], 1000 * seed + number, clutter=clutter)
        photo = f"queries/q{number + 1:03}.jpg"
        _save_photo(folder / photo, worn.pixels)
        rows.append((photo, _product_id(index), *worn.box))
    _save_table(folder / "queries.csv", "photo,product,left,top,right,bottom", rows)


def _save_photo(path: Path, pixels: Image) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    PIL.Image.fromarray(pixels).save(path, quality=92, subsampling=0)


def _save_table(path: Path, header: str, rows: Sequence[Sequence[object]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows([header.split(","), *rows])
