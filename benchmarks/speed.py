"""Speed beside the plain recipe, in one run: python -m benchmarks.speed SET

The contenders take turns, so that they meet the same machine load. Indexing is a whole import of
some of the set's photos, from an empty feature cache. Queries run among the set's products, and
among 10,000 simulated from their features.
"""

import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.harness import empty_cache, timed
from benchmarks.peer import OpenVinoRecipe, PlainRecipe
from benchmarks.simulation import simulated
from core import Catalogue, import_products, search
from core.networks.backbone import BACKBONE
from core.sources.query_tables import read_query_table
from core.vectors import unit

INDEXED, QUERIES, TURN, LARGE = 96, 30, 10, 10_000
THREADS_SETTLE_SECONDS = 0.3


def medians(contenders: Mapping[str, Callable[[Any], object]], rows: Sequence[Any]) -> dict:
    seconds = {name: [] for name in contenders}
    for start in range(0, len(rows), TURN):
        for name, run in contenders.items():
            time.sleep(THREADS_SETTLE_SECONDS)
            seconds[name] += [timed(run, row)[1] for row in rows[start : start + TURN]]
    return {name: np.median(times) for name, times in seconds.items()}


def report(title: str, seconds: Mapping[str, float]) -> None:
    cells = (
        f"{name} {1000 * s:.0f} ms ({s / seconds['match']:.2f}×)" for name, s in seconds.items()
    )
    print(f"{title}: {', '.join(cells)}", flush=True)


def main(source: Path) -> None:
    paths = sorted((source / "catalogue").iterdir())
    rows = read_query_table(source / "queries.csv", labelled=True)[:QUERIES]
    peers = {"peer": (fastest := PlainRecipe.fastest()), "peer on OpenVINO": OpenVinoRecipe()}
    print(f"The peer runs in {fastest.dtype}.")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        shop = import_products(source / "catalogue", scratch / "shop").catalogue
        search(shop, rows[0].path)
        (scratch / "some").mkdir()
        some = [Path(shutil.copy(path, scratch / "some")) for path in paths[:INDEXED]]
        with empty_cache():
            seconds = {"match": timed(import_products, scratch / "some", scratch / "timed")[1]}
        seconds |= {name: timed(peer.add, some)[1] for name, peer in peers.items()}
        report("Indexing a photo", {name: s / len(some) for name, s in seconds.items()})
        for catalogue in (shop, simulated([shop], scratch / "large", LARGE)):
            contenders = {"match": partial(ours, catalogue)}
            for name, peer in peers.items():
                filling = np.random.default_rng(0).normal(size=(len(catalogue), BACKBONE.width))
                peer.index.add(unit(filling[peer.index.ntotal :]))
                contenders[name] = lambda row, peer=peer: peer.search(row.path, row.box)
            if catalogue is shop:
                contenders["match with no box"] = lambda row: search(shop, row.path)
            report(f"A query among {len(catalogue):,}", medians(contenders, rows))


def ours(catalogue: Catalogue, row: Any) -> object:
    return search(catalogue, row.path, row.box)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
