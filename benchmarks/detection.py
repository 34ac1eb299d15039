"""The parser on street photos: python -m benchmarks.detection STREET_SET [tune]

Found boxes are paired one to one with the set's own, at an IoU of 0.5 or more. Scarves and belts
are left out, as are suits and whatever is found inside one. With `tune`, only the photos that
training keeps aside are scored.
"""

import csv
import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

from benchmarks import street
from core import Box, detect
from core.detection.garment import Garment
from core.kinds import KINDS
from core.photos.box import EDGES

SCORED = [kind for kind in KINDS if kind not in ("scarf", "belt")]
MIN_IOU = 0.5


def true_boxes(folder: Path) -> dict[str, list[tuple[str, Box]]]:
    boxes = defaultdict(list)
    for row in csv.DictReader((folder / "boxes.csv").read_text().splitlines()):
        boxes[Path(row["photo"]).name].append((row["label"], Box.parse(row[e] for e in EDGES)))
    return boxes


def paired(labelled: list[tuple[str, Box]], garments: Sequence[Garment]) -> tuple[list, list]:
    """Each true item's kind with the name that it was found under, and which boxes are right."""
    true = [(street.KIND_OF.get(label), box) for label, box in labelled]
    true = [(kind, box) for kind, box in true if kind in SCORED]
    found = [garment for garment in garments if garment.name in SCORED]
    ious = np.reshape([box.iou(g.box) for _, box in true for g in found], (len(true), len(found)))
    pairs = zip(*linear_sum_assignment(-ious * (ious >= MIN_IOU)), strict=True)
    partners = {i: j for i, j in pairs if ious[i, j] >= MIN_IOU}
    suits = [box for label, box in labelled if label == "suit"]

    def is_of_a_suit(garment: Garment) -> bool:
        is_inside = any(garment.box.overlap(suit) > 0.7 * garment.box.area for suit in suits)
        return is_inside and garment.name in ("outerwear", "trousers")

    names = [(kind, i in partners and found[partners[i]].name) for i, (kind, _) in enumerate(true)]
    right = [(g, j in partners.values()) for j, g in enumerate(found)]
    return names, [(g, is_right) for g, is_right in right if is_right or not is_of_a_suit(g)]


def report(scored: Sequence[tuple[list, list]]) -> None:
    names, boxes = (
        [each for photo in part for each in photo] for part in zip(*scored, strict=True)
    )
    print(
        f"{len(names)} items: {np.mean([bool(name) for _, name in names]):.1%} found,",
        f"{np.mean([kind == name for kind, name in names]):.1%} with the right kind.",
        f"{len(boxes)} boxes: {np.mean([is_right for _, is_right in boxes]):.1%} right.",
    )
    by_kind = {kind: [bool(name) for true, name in names if true == kind] for kind in SCORED}
    print(", ".join(f"{kind} {sum(each)}/{len(each)}" for kind, each in by_kind.items()))


if __name__ == "__main__":
    source = Path(sys.argv[1])
    photos = street.split(source)[1] if sys.argv[2:] == ["tune"] else street.photos(source)
    boxes = true_boxes(source)
    report([paired(boxes[photo.name], detect(photo)) for photo in photos])
