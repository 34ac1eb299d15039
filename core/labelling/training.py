"""Training a model on a catalogue's examples, from its last checkpoint if it has one."""

import hashlib
import json
import math
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from filelock import FileLock, Timeout

from core import metrics
from core.cache import Arrays
from core.catalogue.store import Catalogue
from core.errors import RackmatchError
from core.features import layers
from core.features.appearance import PRODUCT
from core.files import replacing
from core.jobs import Progress, duration, silent
from core.labelling.agreement import CHUNK, Decoder
from core.labelling.curves import Curves
from core.labelling.examples import Examples
from core.labelling.model import TOPS, LabelModel, Rows, Run
from core.labelling.neighbours import label_agreement
from core.labelling.predictor import Predictor, stored_inputs
from core.labelling.preprocessing import scaling
from core.labelling.recipes import Recipe
from core.labelling.split import FIT, TEST, TUNE
from core.networks import stacks
from core.networks.course import STEPS, Course, Workplace
from core.sources.exports import TRAINED

SCALING_SAMPLE_VALUES = 10**7
NEIGHBOUR_QUERIES = 500
SECONDS_WORTH_KEEPING = 300


def workplace(catalogue: Catalogue, name: str) -> Workplace:
    return Workplace(catalogue.folder / TRAINED / "unfinished" / name)


def unfinished(catalogue: Catalogue, name: str) -> tuple[list[str], Curves] | None:
    """The heads' names and the curves so far, of a run that is under way or was stopped."""
    place = workplace(catalogue, name)
    try:
        names = json.loads((place.folder / "plan.json").read_bytes())["heads"]
    except (OSError, ValueError):
        return None
    return (names, Curves.of(points)) if (points := place.record()["curve"]) else None


@contextmanager
def trained_model(
    catalogue: Catalogue,
    examples: Examples,
    recipe: Recipe,
    progress: Progress = silent,
    run_name: str = "",
    *,
    restart: bool = False,
) -> Iterator[LabelModel]:
    """The checkpoint is deleted only after the caller has done with the model."""
    place = workplace(catalogue, run_name or recipe.name)
    course = course_for(examples, recipe)
    try:
        lock = FileLock(f"{place.folder}.lock", blocking=False).acquire()
    except Timeout:
        raise RackmatchError(
            f'"{recipe.name}" is being trained on this catalogue already. Wait for it, or stop it.'
        ) from None
    with lock:
        _keep_or_clear(place, _plan(examples, recipe), restart=restart, guarded=not run_name)
        _prepare(place, course, catalogue, examples, recipe, progress)
        stage = "Resuming" if (place.folder / "checkpoint").exists() else "Training"
        progress(stage := f"{stage} {recipe.title}", 0, STEPS)
        weights = place.train(course, lambda done: progress(stage, done, STEPS))
        progress("Scoring the model", 0, 0)
        yield assembled(place, examples, recipe, weights)
        shutil.rmtree(place.folder)


def course_for(examples: Examples, recipe: Recipe) -> Course:
    steps = recipe.preprocessing
    return Course(
        recipe.name,
        (steps.side, steps.side, 3) if steps else (layers.WIDTH,),
        "uint8" if steps else "float16",
        tuple(len(head.classes) for head in examples.heads),
        recipe.epochs,
        recipe.minutes,
        recipe.full_rank,
        recipe.batch_size,
        recipe.learning_rate,
    )


def assembled(place: Workplace, examples: Examples, recipe: Recipe, weights: Arrays) -> LabelModel:
    """The trainer's result, calibrated on the tuning part, scored on the test part."""
    hidden, targets = weights.pop("hidden"), examples.targets
    if not np.isfinite(hidden).all():
        shutil.rmtree(place.folder)
        raise RackmatchError("The training diverged. Train again, with normalised photos.")
    fit, tune, test = map(examples.rows, (FIT, TUNE, TEST))
    logits = stacks.logits(weights, hidden)
    decoder = Decoder.learned(examples.heads, targets[fit], logits[fit])
    decoder = decoder.calibrated(targets[tune], logits[tune])
    looks = hidden
    if recipe.preprocessing is None:
        features = np.memmap(place.inputs, np.float16, "r", shape=(len(hidden), layers.WIDTH))
        looks = features[:, : layers.POOLED]
    weights["centre"] = np.asarray(looks[fit].mean(axis=0, dtype=np.float32))
    predictor = Predictor(recipe.name, recipe.preprocessing, weights, decoder)
    chunks = []
    for start in range(0, len(hidden), CHUNK):
        decision, embedded = predictor.read(*(a[start : start + CHUNK] for a in (hidden, looks)))
        chunks.append((decision.classes, decision.confidence, embedded.astype(np.float16)))
    digests = np.frombuffer(bytes.fromhex("".join(examples.digests)), np.uint8).reshape(-1, 32)
    rows = Rows(digests, examples.parts, targets, *map(np.concatenate, zip(*chunks, strict=True)))
    record = place.record()
    return LabelModel(
        examples.heads,
        examples.split,
        predictor,
        rows,
        Curves.of(record["curve"]),
        Run(recipe.epochs, record["seconds"], record["cpu_seconds"]),
        _auc(decoder, targets[test], logits[test]),
        label_agreement(rows.embeddings, rows.parts, targets, TOPS, NEIGHBOUR_QUERIES),
    )


def _auc(decoder: Decoder, targets: np.ndarray, logits: np.ndarray) -> np.ndarray:
    if not len(targets):
        return np.full(sum(decoder.sizes), np.nan)
    by_head = zip(targets.T, decoder(logits).probabilities, strict=True)
    return np.concatenate([metrics.hand_till_auc(t[t >= 0], p[t >= 0]) for t, p in by_head])


def _plan(examples: Examples, recipe: Recipe) -> bytes:
    """What a run must keep to be resumed. Its length and the products' labels may change."""
    source = recipe.preprocessing or PRODUCT.identity
    basis = repr((source, recipe.full_rank, examples.heads, examples.split, examples.digests))
    names = [head.name for head in examples.heads]
    digest = hashlib.sha256(basis.encode()).hexdigest()
    return json.dumps({"heads": names, "basis": digest}).encode()


def _keep_or_clear(place: Workplace, plan: bytes, *, restart: bool, guarded: bool) -> None:
    path = place.folder / "plan.json"
    if not restart and path.exists() and path.read_bytes() == plan:
        return
    if (
        guarded
        and not restart
        and (spent := place.record().get("seconds", 0)) > SECONDS_WORTH_KEEPING
    ):
        raise RackmatchError(
            f"An unfinished run of {duration(spent)} has other fields, photos, split or "
            "preprocessing. Give the same to resume it, or start afresh (--restart)."
        )
    shutil.rmtree(place.folder, ignore_errors=True)
    with replacing(path) as file:
        file.write(plan)


def _prepare(
    place: Workplace,
    course: Course,
    catalogue: Catalogue,
    examples: Examples,
    recipe: Recipe,
    progress: Progress,
) -> None:
    if not place.inputs.exists():
        steps = recipe.preprocessing
        place.write_inputs(stored_inputs(catalogue, examples.digests, steps, progress))
    fit = examples.rows(FIT)
    sample = place.read_inputs(course, fit[: SCALING_SAMPLE_VALUES // math.prod(course.shape)])
    normalisation = recipe.preprocessing.normalisation if recipe.preprocessing else "standard"
    lesson = {"targets": examples.targets, "fit": fit, "tune": examples.rows(TUNE)}
    place.save("lesson", lesson | scaling(sample, normalisation))
