"""How time, memory and disk grow: python -m benchmarks.scale FOLDER SET... [--sizes 1000,10000]

The catalogues are simulated from the sets' real features, in FOLDER, where a later run reuses them.
A million products take 17 GB. The queries are the first set's real worn photos. Each size is
measured in a new process, whose peak memory includes the network.
"""

import argparse
import io
import json
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.harness import timed
from benchmarks.simulation import simulated
from core import Catalogue, import_products, search
from core.features import words
from core.features.appearance import QUERY
from core.features.extraction import Region
from core.index.index import Index
from core.index.store import file_name
from core.index.view import CANDIDATES
from core.methods.registry import make_method
from core.photos.photo import read_photo
from core.searching.engine import Engine
from core.sources.query_tables import read_query_table
from core.workflows.searching import get_ready

QUERIES, TIMED_QUERIES, ADDITIONS = 100, 30, 3
FILTERS = {"tenth": {"category": "category 3"}, "thousandth": {"brand": "brand 3"}}
FACETS = ("size", "category", "brand", "tags")
TEXTS = [
    f"{look} {kind}"
    for look in ("red", "striped", "floral", "black lace", "grey cotton")
    for kind in ("t-shirt", "blouse", "hoodie", "tank top")
]
COMMAND = [sys.executable, "-c", "from core.cli.main import main; main()", "search"]


def in_a_new_process(work, *args):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(work, *args).result()


def peak_gigabytes() -> float:
    """Linux's `ru_maxrss` would carry over the parent's peak."""
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e9


def build(folder: Path) -> dict:
    Engine.of(Catalogue(folder)).update()
    return {"build CPU s": time.process_time(), "build GB": peak_gigabytes()}


def ranking_ms(catalogue: Catalogue, rows: list, where=lambda i: None, facets=()) -> float:
    """The median of all that a search does but reading the query's features."""

    def run(i: int):
        return search(catalogue, rows[i].path, rows[i].box, where=where(i), facets=facets)

    runs = [timed(run, i) for i in range(len(rows))]
    return 1000 * np.median([seconds - found.extraction_seconds for found, seconds in runs])


def seconds_to_add(catalogue: Catalogue, source: Path) -> float:
    """From a photo that was never seen to a search that is ready for it, network included."""
    Image.open(source).save(photo := io.BytesIO(), "JPEG", dpi=(time.time() % 6e4 + 1, 1))
    start = time.perf_counter()
    catalogue.add("added", photo.getvalue())
    get_ready(catalogue, make_method("match"))
    seconds = time.perf_counter() - start
    assert search(catalogue, photo.getvalue())[0].product == "added"
    catalogue.remove("added")
    return seconds


def use(folder: Path, rows: list) -> dict:
    catalogue, first = Catalogue(folder), rows[0]
    for row in rows[:2]:
        search(catalogue, row.path, row.box)
    figures = {"ranking ms": ranking_ms(catalogue, rows)}
    for name, where in FILTERS.items():
        figures[f"a {name} ms"] = ranking_ms(catalogue, rows[:9], lambda i, where=where: where)
    # No two searches have the same conditions, so none is answered from memory.
    figures["variants and facets ms"] = ranking_ms(
        catalogue, rows, lambda i: ["size=M", "stock>0", f"price<{50 + i}"], FACETS
    )
    figures["broad ones ms"] = ranking_ms(
        catalogue, rows, lambda i: ["stock>0", f"price<{150 + i}"], FACETS
    )
    command = [*COMMAND, first.path, "--box", str(first.box), "--catalogue", folder]
    _, figures["command s"] = timed(
        lambda: subprocess.run(command, capture_output=True, check=True)
    )
    figures["adding s"] = max(seconds_to_add(catalogue, row.path) for row in rows[:ADDITIONS])
    figures["GB"] = peak_gigabytes()
    found = [search(catalogue, text=text) for text in TEXTS]
    return figures | {"words ms": 1000 * np.median([each.ranking_seconds for each in found])}


def against_exact(folder: Path, photos: np.ndarray, texts: np.ndarray) -> dict:
    """Exact FAISS is timed on the first stage alone, and gives the first 10 that must be found."""
    import faiss

    index = Index(catalogue := Catalogue(folder))
    index.update()
    products, exact = catalogue.products, faiss.IndexFlatIP(photos.shape[1])
    for keys in np.array_split(products.row_keys, len(products) // 20_000 + 1):
        exact.add(index.vectors(keys).pooled)
    stage, everything = index.over(products), products.matching(None)

    def kept(vectors: np.ndarray, allowed: np.ndarray = everything) -> float:
        selector = faiss.IDSelectorBitmap(np.packbits(allowed[products.owners], bitorder="little"))
        options = None if allowed.all() else faiss.SearchParameters(sel=selector)
        truths = exact.search(vectors, 10, params=options)[1]
        found = [stage.nearest(vector, allowed, CANDIDATES).photos[:10] for vector in vectors]
        return 100 * np.mean([np.isin(t, f).mean() for t, f in zip(truths, found, strict=True)])

    def median_ms(work) -> float:
        return 1000 * np.median([timed(work, vector)[1] for vector in photos[:11]])

    return {
        "first stage ms": median_ms(lambda vector: stage.nearest(vector, everything, CANDIDATES)),
        "exact ms": median_ms(lambda vector: exact.search(vector[None], CANDIDATES)),
        "kept %": kept(photos),
        "of words %": kept(texts),
        "a tenth %": kept(photos[:20], products.matching(FILTERS["tenth"])),
    }


def main(folder: Path, sets: list[Path], sizes: list[int], only_build: bool) -> None:
    rows = read_query_table(sets[0] / "queries.csv", labelled=True)[:QUERIES]
    features = QUERY.cached([Region.of(read_photo(row.path), row.box) for row in rows])
    photos, texts = np.array([each.pooled for each in features]), words.embed(TEXTS)
    for size in sizes:
        place, built = folder / str(size), folder / f"{size}.json"
        if not built.exists():
            real = [import_products(s / "catalogue", folder / s.name).catalogue for s in sets]
            simulated(real, place, size)
            built.write_text(json.dumps(in_a_new_process(build, place)))
        index = [
            file for file in (place / "index").iterdir() if file.name.startswith(file_name()[:16])
        ]
        figures = json.loads(built.read_text())
        figures["KB a photo"] = sum(file.stat().st_size for file in index) / size / 1000
        if not only_build:
            figures |= in_a_new_process(use, place, rows[:TIMED_QUERIES])
            figures |= in_a_new_process(against_exact, place, photos, texts)
        print(f"{size:,}:", ", ".join(f"{k} {v:.2f}" for k, v in figures.items()), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("sets", type=Path, nargs="+")
    parser.add_argument("--sizes", default="1000,10000,40000,1000000")
    parser.add_argument("--only-build", action="store_true")
    given = parser.parse_args()
    main(given.folder, given.sets, list(map(int, given.sizes.split(","))), given.only_build)
