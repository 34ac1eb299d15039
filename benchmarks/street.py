"""Street photos with masks, in the layout of Clothing Co-Parsing, in the parser's kinds."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from core.kinds import CLASSES

BODY, BACKGROUND, UNKNOWN = CLASSES.index("body"), CLASSES.index("background"), len(CLASSES)
LABELS = {
    "top": "blouse bodysuit bra hoodie jumper shirt sweater sweatshirt t-shirt top",
    "outerwear": "blazer cape cardigan coat jacket vest",
    "dress": "dress romper",
    "trousers": "jeans leggings pants",
    "skirt": "skirt",
    "shorts": "shorts",
    "shoes": "boots clogs flats heels loafers pumps sandals shoes sneakers wedges",
    "bag": "bag purse wallet",
    "hat": "hat",
    "glasses": "glasses sunglasses",
    "scarf": "scarf",
    "belt": "belt",
    "background": "null",
}
KIND_OF = {label: kind for kind, labels in LABELS.items() for label in labels.split()}
# A suit's label may cover its trousers too. The jacket then ends between these shares of it.
JACKET_ENDS = (0.40, 0.50)


@dataclass(frozen=True)
class Scene:
    """Each pixel's class, and the number of the person whom it belongs to."""

    pixels: np.ndarray
    classes: np.ndarray
    people: np.ndarray

    @classmethod
    def of_one(cls, pixels: np.ndarray, classes: np.ndarray) -> "Scene":
        return cls(pixels, classes.astype(np.uint8), np.zeros(classes.shape, np.uint8))


def photos(folder: Path) -> list[Path]:
    return sorted((folder / "photos").iterdir())


def split(folder: Path) -> tuple[list[Path], list[Path]]:
    """The photos to train on, and those to tune on."""
    tune = photos(folder)[::12]
    return [photo for photo in photos(folder) if photo not in tune], tune


def read_scene(photo: Path) -> Scene:
    folder = photo.parents[1]
    labels = (folder / "labels.txt").read_text().split()
    mask = cv2.imread(str(folder / "masks" / f"{photo.stem}.png"), cv2.IMREAD_GRAYSCALE)
    classes = np.array([CLASSES.index(KIND_OF.get(label, "body")) for label in labels])[mask]

    def shows(*kinds: str) -> bool:
        return np.isin(classes, [CLASSES.index(kind) for kind in kinds]).any()

    if not shows("top", "dress"):  # A vest is a waistcoat, or a singlet.
        classes[mask == labels.index("vest")] = CLASSES.index("top")
    rows, columns = np.nonzero(mask == labels.index("suit"))
    classes[rows, columns] = CLASSES.index("outerwear")
    if len(rows) and not shows("trousers", "skirt", "shorts", "dress"):
        part = np.searchsorted(JACKET_ENDS, (rows - rows.min()) / max(np.ptp(rows), 1))
        parts = np.array([CLASSES.index("outerwear"), UNKNOWN, CLASSES.index("trousers")])
        classes[rows, columns] = parts[part]
    return Scene.of_one(cv2.imread(str(photo), cv2.IMREAD_COLOR_RGB), classes)
