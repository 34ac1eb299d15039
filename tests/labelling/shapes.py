"""A catalogue of drawn thumbnails whose labels a model can learn in seconds."""

import shutil
from functools import cache

import cv2
import numpy as np

from core import Catalogue, train
from core.catalogue.store import Change
from core.photos.photo import read_photo

FAMILIES = {"ball": "round", "ring": "round", "<b>box</b>": "angular"}
COLOURS = {"red": (210, 30, 30), "blue": (30, 50, 200)}
COUNT = 72
MISLABELLED, UNLABELLED, TWINS = "wrong", "blank", ("P0", "twin")


def drawn(shape, colour, seed):
    rng = np.random.default_rng(seed)
    pixels = np.full((80, 60, 3), 255, np.uint8)
    x, y, reach = (int(n) for n in rng.integers((24, 28, 14), (36, 52, 23)))
    ink = (COLOURS[colour] + rng.integers(-25, 25, 3)).tolist()
    if FAMILIES[shape] == "angular":
        cv2.rectangle(pixels, (x - reach, y - reach), (x + reach, y + reach), ink, -1)
    else:
        cv2.circle(pixels, (x, y), reach, ink, 4 if shape == "ring" else -1)
    return read_photo(pixels).for_storage()


def listed(product_id, shape, colour, seed, /, **fields):
    labels = {"shape": shape, "family": FAMILIES[shape], "colour": colour, "shop": "ours"}
    return Change(product_id, [drawn(shape, colour, seed)], fields=labels | fields)


@cache
def _trained(folder):
    catalogue = Catalogue.create(folder)
    shapes, colours = list(FAMILIES), list(COLOURS)
    catalogue.apply(listed(f"P{i}", shapes[i % 3], colours[i % 2], i) for i in range(COUNT))
    catalogue.apply(
        [listed(TWINS[1], "ball", "red", 0), listed(UNLABELLED, "ring", "red", 100, shape="NA")]
    )
    train(catalogue, ["shape", "Family", "colour", "colour+family"], epochs=20)
    catalogue.apply([listed(MISLABELLED, "<b>box</b>", "blue", 101, shape="ball")])
    return catalogue


def trained_shapes(tmp_path):
    """A test's own copy of the catalogue, which is trained once a session."""
    original = _trained(tmp_path.parent / "trained-shapes")
    return Catalogue(shutil.copytree(original.folder, tmp_path / "shapes"))
