"""Accuracy beside the plain recipe: python -m benchmarks.search SET [match|grown|peer|worn_peer]...

A set is a folder with catalogue/, queries/ and queries.csv. `worn_peer` is the recipe on the set
turned round, to set beside `benchmarks.shops worn`.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.shops import packshots, worn_photos
from core import Catalogue, evaluate, import_products, metrics
from core.index.index import Index
from core.sources.query_tables import read_query_table


def ranks_in(catalogue: Catalogue, source: Path) -> np.ndarray:
    return evaluate(catalogue, source / "queries.csv").outcomes[0].ranks


def match(source: Path, scratch: Path) -> np.ndarray:
    return ranks_in(import_products(source / "catalogue", scratch).catalogue, source)


def grown(source: Path, scratch: Path) -> np.ndarray:
    """The catalogue is indexed one product at a time."""
    catalogue = Catalogue.create(scratch)
    for path in sorted((source / "catalogue").iterdir()):
        catalogue.add(path.stem, path)
        Index(catalogue).update()
    return ranks_in(catalogue, source)


def peer(source: Path, scratch: Path) -> np.ndarray:
    from benchmarks.peer import PlainRecipe

    recipe, paths = PlainRecipe.fastest(), sorted((source / "catalogue").iterdir())
    recipe.add(paths)
    places = {path.stem: place for place, path in enumerate(paths)}
    rows = read_query_table(source / "queries.csv", labelled=True)
    return np.array(
        [recipe.search(r.path, r.box, len(paths)).index(places[r.product]) + 1 for r in rows]
    )


def worn_peer(source: Path, scratch: Path) -> np.ndarray:
    from benchmarks.peer import PlainRecipe

    recipe, worn, asked = PlainRecipe.fastest(), worn_photos(source), packshots(source)
    recipe.add([*worn.values()])
    return np.array(
        [recipe.search(asked[name], None, len(worn)).index(i) + 1 for i, name in enumerate(worn)]
    )


if __name__ == "__main__":
    contenders = {each.__name__: each for each in (match, grown, peer, worn_peer)}
    for name in sys.argv[2:] or contenders:
        with tempfile.TemporaryDirectory() as folder:
            ranks = contenders[name](Path(sys.argv[1]), Path(folder))
        top1, top10 = (metrics.top_k_accuracy(ranks, k) for k in (1, 10))
        print(f"{name}: top-1 {top1:.1%}, top-10 {top10:.1%}")
