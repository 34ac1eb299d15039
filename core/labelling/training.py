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
from core.catalogue import TRAINED, Catalogue
from core.errors import RackmatchError
from core.features import PRODUCT, layers
from core.files import write_whole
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
from core.networks.architectures import ARCHITECTURES
from core.training.config import STEPS, TrainConfig, TrainingSet, TrainResult
from core.training.run_folder import RunFolder

SCALING_SAMPLE_VALUES = 10**7
NEIGHBOUR_QUERIES = 500
MIN_STEPS_PER_EPOCH = 8
SECONDS_WORTH_KEEPING = 300


def run_folder_of(catalogue: Catalogue, name: str) -> RunFolder:
    return RunFolder(catalogue.folder / TRAINED / "unfinished" / name)


def unfinished(catalogue: Catalogue, name: str) -> tuple[list[str], Curves] | None:
    """The heads' names and the curves so far, of a run that is under way or was stopped."""
    run_folder = run_folder_of(catalogue, name)
    try:
        names = json.loads((run_folder.folder / "plan.json").read_bytes())["heads"]
    except (OSError, ValueError):
        return None
    return (names, Curves.of(points)) if (points := run_folder.record()["curve"]) else None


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
    run_folder = run_folder_of(catalogue, run_name or recipe.name)
    config = config_for(examples, recipe)
    try:
        lock = FileLock(f"{run_folder.folder}.lock", blocking=False).acquire()
    except Timeout:
        raise RackmatchError(
            f'"{recipe.name}" is being trained on this catalogue already. Wait for it, or stop it.'
        ) from None
    with lock:
        _keep_or_clear(run_folder, _plan(examples, recipe), restart=restart, guarded=not run_name)
        training_set = _prepare(run_folder, config, catalogue, examples, recipe, progress)
        stage = "Resuming" if (run_folder.folder / "checkpoint").exists() else "Training"
        progress(stage := f"{stage} {recipe.title}", 0, STEPS)
        result = run_folder.train(config, training_set, lambda done: progress(stage, done, STEPS))
        progress("Scoring the model", 0, 0)
        yield assembled(run_folder, examples, recipe, result)
        shutil.rmtree(run_folder.folder)


def config_for(examples: Examples, recipe: Recipe) -> TrainConfig:
    steps, architecture = recipe.preprocessing, ARCHITECTURES[recipe.name]
    return TrainConfig(
        architecture.at_full_rank() if recipe.full_rank else architecture,
        shape=(steps.side, steps.side, 3) if steps else (layers.WIDTH,),
        dtype="uint8" if steps else "float16",
        classes=tuple(len(head.classes) for head in examples.heads),
        epochs=recipe.epochs,
        batch_size=min(recipe.batch_size, max(len(examples.rows(FIT)) // MIN_STEPS_PER_EPOCH, 8)),
        learning_rate=recipe.learning_rate,
        minutes=recipe.minutes,
        one_cycle=True,
        weight_decay=0.05,
        smoothing=0.05,
        monitored=True,
    )


def assembled(
    run_folder: RunFolder, examples: Examples, recipe: Recipe, result: TrainResult
) -> LabelModel:
    """The trainer's result, calibrated on the tuning part, scored on the test part."""
    hidden, targets = result.hidden, examples.targets
    if not np.isfinite(hidden).all():
        shutil.rmtree(run_folder.folder)
        raise RackmatchError("The training diverged. Train again, with normalised photos.")
    fit, tune, test = map(examples.rows, (FIT, TUNE, TEST))
    logits = result.parameters.logits(hidden)
    decoder = Decoder.learned(examples.heads, targets[fit], logits[fit])
    decoder = decoder.calibrated(targets[tune], logits[tune])
    looks = hidden
    if recipe.preprocessing is None:
        features = np.memmap(run_folder.inputs, np.float16, "r", shape=(len(hidden), layers.WIDTH))
        looks = features[:, : layers.POOLED]
    centre = np.asarray(looks[fit].mean(axis=0, dtype=np.float32))
    predictor = Predictor(recipe.name, recipe.preprocessing, result.parameters, centre, decoder)
    chunks = []
    for start in range(0, len(hidden), CHUNK):
        found = predictor.read(*(a[start : start + CHUNK] for a in (hidden, looks)))
        chunks.append((found.classes, found.confidence, found.embeddings.astype(np.float16)))
    digests = np.frombuffer(bytes.fromhex("".join(examples.digests)), np.uint8).reshape(-1, 32)
    rows = Rows(digests, examples.parts, targets, *map(np.concatenate, zip(*chunks, strict=True)))
    record = run_folder.record()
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


def _keep_or_clear(run_folder: RunFolder, plan: bytes, *, restart: bool, guarded: bool) -> None:
    path = run_folder.folder / "plan.json"
    if not restart and path.exists() and path.read_bytes() == plan:
        return
    spent = run_folder.record().get("seconds", 0)
    if guarded and not restart and spent > SECONDS_WORTH_KEEPING:
        raise RackmatchError(
            f"An unfinished run of {duration(spent)} has other fields, photos, split or "
            "preprocessing. Give the same to resume it, or start afresh (--restart)."
        )
    shutil.rmtree(run_folder.folder, ignore_errors=True)
    write_whole(path, plan)


def _prepare(
    run_folder: RunFolder,
    config: TrainConfig,
    catalogue: Catalogue,
    examples: Examples,
    recipe: Recipe,
    progress: Progress,
) -> TrainingSet:
    if not run_folder.inputs.exists():
        steps = recipe.preprocessing
        run_folder.write_inputs(stored_inputs(catalogue, examples.digests, steps, progress))
    fit = examples.rows(FIT)
    sample = run_folder.read_inputs(config, fit[: SCALING_SAMPLE_VALUES // math.prod(config.shape)])
    normalisation = recipe.preprocessing.normalisation if recipe.preprocessing else "standard"
    return TrainingSet(examples.targets, fit, examples.rows(TUNE), scaling(sample, normalisation))
