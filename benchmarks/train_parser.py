"""Trains the clothes parser: python -m benchmarks.train_parser STREET_SET WORK_FOLDER

The set has `photos/`, `masks/` and `labels.txt`. Every twelfth photo is kept aside, to tune on.
The work folder takes 11 GB, and a run that is cut short goes on from it.
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import safetensors.numpy

from benchmarks import street
from benchmarks.parser_scenes import SIDE, Stager
from core.arrays import flatten
from core.demo.shop import design_range
from core.kinds import CLASSES, KINDS
from core.networks import child, runtime
from core.networks.backbone import BACKBONE
from core.networks.pretrained import Tensor
from core.networks.specs import NetworkSpec
from core.photos.light import shadows_lifted
from core.training.config import Schedule
from core.training.loop import Batch, TrainingLoop
from core.training.run_folder import RunFolder

# How many scenes of each sort are made of a street photo, on average.
COPIES = {
    "whole": 2.0,
    "person": 3.0,
    "half_length": 2.0,
    "item": 2.2,
    "afar": 0.4,
    "detail": 0.4,
    "packshot": 0.7,
    "flat_lay": 0.35,
    "group": 0.8,
    "screenshot": 0.3,
    "scenery": 0.25,
}
GENERATED = 160
MAP = SIDE // 4
SCHEDULE = Schedule(epochs=7, batch_size=16, learning_rate=2e-3, one_cycle=True, weight_decay=0.1)
BOX_WEIGHT = 0.3
CREDIT = "Trained on Clothing Co-Parsing (Yang, Luo and Lin, CVPR 2014) and on generated photos."
EXAMPLE = np.dtype(
    [
        ("tokens", np.float16, (BACKBONE.grid**2, len(BACKBONE.parser_blocks) * BACKBONE.width)),
        ("pixels", np.uint8, (SIDE, SIDE, 3)),
        ("classes", np.uint8, (SIDE, SIDE)),
        ("people", np.uint8, (SIDE, SIDE)),
    ]
)


def write_examples(folder: Path, path: Path) -> None:
    scenes = [street.read_scene(photo) for photo in street.split(folder)[0]]
    plan = [
        (sort, scenes[i * 277 % len(scenes)])
        for sort, copies in COPIES.items()
        for i in range(round(copies * len(scenes)))
    ] + [("generated", garment) for garment in design_range(GENERATED, seed=1) * 2]
    network = runtime.load(NetworkSpec("siglip_tokens", SIDE, runtime.can_quantise()))

    def example(number: int) -> bytes:
        sort, source = plan[number]
        scene = getattr(Stager(scenes, np.random.default_rng(number)), sort)(source)
        pixels = shadows_lifted(scene.pixels)
        row = network(pixels[None])[0][0], pixels, scene.classes, scene.people
        return np.array(row, EXAMPLE).tobytes()

    with path.open("ab") as file, ThreadPoolExecutor(2) as pool:
        done = file.tell() // EXAMPLE.itemsize
        file.truncate(done * EXAMPLE.itemsize)
        file.writelines(pool.map(example, range(done, len(plan))))


def targets(classes: np.ndarray, people: np.ndarray) -> np.ndarray:
    """For each cell: its share of each class, the distances to its item's edges, their weight."""
    wanted = np.zeros((MAP, MAP, len(CLASSES) + 5), np.float32)
    wanted[..., -5:-1] = 1
    centres = (np.arange(MAP) + 0.5) / MAP
    items = classes + people * np.uint8(len(CLASSES) + 1)
    for item in np.flatnonzero(np.bincount(items.ravel())):
        kind, mask = item % (len(CLASSES) + 1), (items == item).view(np.uint8)
        cover = cv2.resize(mask * np.uint8(255), (MAP, MAP), interpolation=cv2.INTER_AREA) / 255
        if kind < len(CLASSES):
            wanted[..., kind] += cover
        if kind < len(KINDS) and len((cells := np.nonzero(cover > 0.4))[0]):
            left, top, width, height = np.divide(cv2.boundingRect(mask), SIDE)
            y, x = centres[cells[0]], centres[cells[1]]
            distances = np.stack([x - left, y - top, left + width - x, top + height - y], axis=1)
            wanted[*cells, -5:-1] = np.maximum(distances, 0.25 / MAP)
            wanted[*cells, -1] = 1 / (len(x) + 8)
    return wanted


def loss(wanted: Tensor, found: Tensor) -> Tensor:
    """Cross-entropy, Dice, which gives small items their due, and the boxes' IoU."""
    from keras import ops

    count, cells = len(CLASSES), (1, 2)
    shares, logs = wanted[..., :count], ops.log_softmax(found[..., :count])
    chances = ops.exp(logs) * ops.sum(shares, -1, keepdims=True)
    areas = ops.sum(shares, cells)
    dice = 1 - (2 * ops.sum(shares * chances, cells) + 1) / (areas + ops.sum(chances, cells) + 1)
    is_shown = ops.cast(areas[:, : len(KINDS)] > 1, "float32")
    dice = ops.sum(dice[:, : len(KINDS)] * is_shown) / (ops.sum(is_shown) + 1)

    def area(distances: Tensor) -> Tensor:
        return (distances[..., 0] + distances[..., 2]) * (distances[..., 1] + distances[..., 3])

    true, weights = wanted[..., count:-1], wanted[..., -1]
    guessed = ops.exp(ops.clip(found[..., count:], -6, 1))
    shared = area(ops.minimum(true, guessed))
    misfit = -ops.log(shared / (area(true) + area(guessed) - shared))
    boxes = ops.sum(misfit * weights) / (ops.sum(weights) + 1)
    return -ops.mean(ops.sum(shares * logs, -1)) + dice + BOX_WEIGHT * boxes


class ParserTrainer(TrainingLoop):
    def __init__(self, folder: Path, schedule: Schedule = SCHEDULE) -> None:
        import keras

        from core.networks.parser import head

        keras.utils.set_random_seed(0)
        self.examples, model = np.memmap(folder / "examples", EXAMPLE, "r"), head()
        decay = {"weight_decay": schedule.weight_decay, "adam_weight_decay": 0.01}
        model.compile(keras.optimizers.Muon(momentum=0.9, global_clipnorm=2, **decay), loss)
        super().__init__(RunFolder(folder), schedule, model, len(self.examples))

    def _batch(self, places: np.ndarray, step: int) -> Batch:
        rows = self.examples[places]
        pixels = [cv2.resize(p, (MAP, MAP), interpolation=cv2.INTER_AREA) for p in rows["pixels"]]
        wanted = np.array([*map(targets, rows["classes"], rows["people"])])
        tokens = cv2.add(rows["tokens"].reshape(len(rows), -1), 0, dtype=cv2.CV_32F)
        return [tokens.reshape(rows["tokens"].shape), np.array(pixels, np.float32)], wanted

    def _measure(self) -> None:
        sample = np.linspace(0, len(self.examples) - 1, 96, dtype=int)
        self.model.reset_metrics()
        print(f"{self.done:.0%}: loss {self.model.test_on_batch(*self._batch(sample, 0)):.3f}")

    def save(self, path: Path) -> None:
        weights = [each.astype(np.float16) for each in self.model.get_weights()]
        safetensors.numpy.save_file(flatten(weights), path, {"credit": CREDIT})


if __name__ == "__main__":
    source, work = map(Path, sys.argv[1:])
    work.mkdir(exist_ok=True)
    write_examples(source, work / "examples")
    child.import_keras()
    trainer = ParserTrainer(work)
    trainer.train(lambda _: None)
    trainer.save(BACKBONE.calibration.parser)
