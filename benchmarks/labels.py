"""Bhoir and Patil's table, on a catalogue imported from Myntra's styles.csv.

python -m benchmarks.labels CATALOGUE [--model M] [--split S]... [--epochs N] [--paper] [--saved]
"""

import argparse
import json
import resource
import timeit
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.harness import timed
from core import Catalogue
from core.cli import console
from core.features import layers
from core.files import replacing
from core.labelling import model as models
from core.labelling.examples import Examples
from core.labelling.heads import heads_for
from core.labelling.neighbours import label_agreement
from core.labelling.recipes import RECIPES, Recipe, recipe_for
from core.labelling.split import SPLITS, Split
from core.labelling.training import run_folder_of, trained_model
from core.threads import single_blas_thread
from core.workflows.labelling import TrainingReport

PUBLISHED = {
    "masterCategory": (98, 97, 96),
    "subCategory": (90, 93, 91),
    "gender+masterCategory": (88, 85, 85),
    "articleType": (81, 79, 74),
}
Rows = list[dict[str, str]]


def table(catalogue: Catalogue, model: models.LabelModel) -> Rows:
    """Here every test photo is a neighbour query, where training takes a sample."""
    rows, split = model.rows, str(model.split)
    agreement = partial(label_agreement, parts=rows.parts, targets=rows.targets, tops=models.TOPS)
    scores = TrainingReport(replace(model, agreement=agreement(rows.embeddings))).scores
    lines = [{"Split": split} | each.row() for each in scores]
    for line in lines:
        published = dict(zip(SPLITS, PUBLISHED.get(line["Field"], ()), strict=False))
        line["Paper"] = str(published.get(split, "–"))
    digests = [digest.tobytes().hex() for digest in rows.digests]
    if model.predictor.preprocessing is None:
        pooled = np.stack([v[: layers.POOLED] for v in layers.of_stored(catalogue, digests)])
        for line, shares in zip(lines, agreement(pooled).T, strict=True):
            line["Plain cosine"] = " / ".join(f"{share:.1%}" for share in shares)
    inputs = model.predictor.inputs([catalogue.photo(digests[0])])
    with single_blas_thread():
        times = timeit.repeat(
            lambda: model.predictor(inputs),
            number=1,
            repeat=30,
        )
    print(TrainingReport(model).summary, f"CPU time: {model.run.cpu_seconds:.0f} s.")
    print(f"Labelling a photo, after its features or pixels: {1000 * np.median(times):.2f} ms")
    return lines


def trained_table(catalogue: Catalogue, recipe: Recipe, split: str) -> Rows:
    """The catalogue's own models stay as they are."""

    def train() -> models.LabelModel:
        products = catalogue.products
        examples = Examples.of(
            list(products), heads_for(products, [*PUBLISHED]), Split.parse(split)
        )
        with trained_model(catalogue, examples, recipe, console.progress, "benchmark") as model:
            return model

    model, seconds = timed(train)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6
    print(f"{split}: {seconds:.1f} s in all; the trainer's peak memory is {peak:.2f} GB")
    return table(catalogue, model)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("catalogue", type=Catalogue)
    parser.add_argument("--model", default="heads", choices=RECIPES)
    parser.add_argument("--split", action="append")
    parser.add_argument("--epochs", type=int)
    parser.add_argument(
        "--paper", action="store_true", help="DFCNN, whole, for 50 epochs: for a GPU"
    )
    parser.add_argument("--saved", action="store_true", help="score the catalogue's trained model")
    args = parser.parse_args()
    if args.saved:
        return console.say_table(table(args.catalogue, models.load(args.catalogue, args.model)))
    recipe = recipe_for(args.model, epochs=args.epochs)
    if args.paper:
        recipe = recipe_for("dfcnn", epochs=args.epochs, side=227, full_rank=True)
    # Finished splits wait here, so that a run that is killed loses none of them.
    path = run_folder_of(args.catalogue, "benchmark").folder.with_suffix(".json")
    done = json.loads(path.read_bytes()) if path.exists() else {}
    lines = []
    for split in args.split or SPLITS:
        if (key := f"{recipe} {split} {args.catalogue.products.identity}") not in done:
            done[key] = trained_table(args.catalogue, recipe, split)
            with replacing(path) as file:
                file.write(json.dumps(done).encode())
        lines += done[key]
    path.unlink()
    return console.say_table(lines)


if __name__ == "__main__":
    main()
