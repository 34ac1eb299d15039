"""Accuracy and speed of `match` beside the plain recipe: python -m benchmarks.search SET...

A set is a folder with catalogue/, queries/ and queries.csv. Each starts from an empty feature cache
and a new catalogue. The two take turns at queries, so that they meet the same machine load.
"""

import sys
import time
from pathlib import Path

import numpy as np

from benchmarks.harness import empty_cache, timed
from benchmarks.peer import PlainRecipe
from core import Catalogue, evaluate, import_products, search
from core.features.appearance import PRODUCT
from core.retrieval.index import Index
from core.sources.query_tables import read_query_table

TURN = 25
THREADS_SETTLE_SECONDS = 0.3


def report(
    name: str, ranked: list[list[str]], truths: list[str], query: float, photo: float
) -> None:
    top1, top10 = (
        np.mean([t in r[:k] for r, t in zip(ranked, truths, strict=True)]) for k in (1, 10)
    )
    print(f"| {name} | {top1:.1%} | {top10:.1%} | {1000 * query:.0f} ms | {1000 * photo:.0f} ms |")


def compare(source: Path, scratch: Path) -> None:
    paths = sorted((source / "catalogue").iterdir())
    rows = read_query_table(source / "queries.csv", labelled=True)
    peer = PlainRecipe.fastest()
    PRODUCT.load()
    _, peer_indexing = timed(peer.add, paths)
    imported, our_indexing = timed(import_products, source / "catalogue", scratch / "whole")
    searches = {
        f"plain recipe, {peer.dtype}": lambda r: [
            paths[i].stem for i in peer.search(r.path, r.box)
        ],
        "match": lambda r: [hit.product for hit in search(imported.catalogue, r.path, r.box)],
    }
    runs = {name: [] for name in searches}
    for start in range(0, len(rows), TURN):
        for name, run in searches.items():
            time.sleep(THREADS_SETTLE_SECONDS)
            runs[name] += [timed(run, row) for row in rows[start : start + TURN]]
    print(f"\n{source}: top-1, top-10, median query, indexing a photo")
    for (name, done), indexing in zip(runs.items(), (peer_indexing, our_indexing), strict=True):
        ranked, seconds = zip(*done, strict=True)
        report(
            name, ranked, [row.product for row in rows], np.median(seconds), indexing / len(paths)
        )


def grow(source: Path, scratch: Path) -> None:
    catalogue = Catalogue.create(scratch / "grown")
    for path in sorted((source / "catalogue").iterdir()):
        catalogue.add(path.stem, path)
        Index(catalogue).update()
    (outcome,) = evaluate(catalogue, source / "queries.csv").outcomes
    print(f"\nGrown one product at a time: top-1 {outcome.top(1):.1%}", flush=True)


if __name__ == "__main__":
    for named in sys.argv[1:]:
        with empty_cache() as folder:
            compare(Path(named), folder)
            grow(Path(named), folder)
