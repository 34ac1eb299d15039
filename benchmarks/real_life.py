"""`match` on queries as they really come: python -m benchmarks.real_life PART SET [MORE]

    boxes SET              top-1 with the set's boxes and with none
    phone SET [KIND...]    top-1 on distorted copies, with their boxes
    clutter SET SCENES     the person a third of the frame's height, pasted on a folder's photos
    stock SET              how often stocked and unstocked garments are a match, by shop size
    crowded SET PHOTOS     the same for half of the set among a folder's photos, 10,000 in all
    removed SET            how often it is true once each query's own product is left out
    learn SET TUNING_SET   top-1 after learning from the other set's pairs
    words SET              whether "in COLOUR" gives that colour, and keeps the photo's style

A set is a folder with catalogue/, queries/ and queries.csv. Features are cached between runs.
"""

import shutil
import sys
import tempfile
from collections.abc import Iterable, Sequence
from itertools import cycle
from pathlib import Path

import numpy as np

from benchmarks import harness
from benchmarks.harness import pipeline, timed
from core import Catalogue, confirm, import_products, learn
from core.features import words as text
from core.features.colour_names import ColourName
from core.features.extraction import Region
from core.networks.backbone import BACKBONE
from core.photos.corruptions import corrupt
from core.photos.photo import Photo, read_photo
from core.sources.query_tables import read_query_table

THRESHOLD = BACKBONE.calibration.match_threshold
CLUTTER_QUERIES = 200
SHOP_SIZES, CROWD = (10, 50), 10_000

Query = tuple[str, Region]


def shop(paths: Iterable[Path]) -> Catalogue:
    return harness.shop({path.stem: path for path in paths}, scratch)


def packshots(source: Path) -> list[Path]:
    return sorted((source / "catalogue").iterdir())


def queries(source: Path, kind: str = "", scenes: Sequence[Photo | None] = (None,)) -> list[Query]:
    made = []
    rows = read_query_table(source / "queries.csv", labelled=True)
    for row, scene in zip(rows[: CLUTTER_QUERIES if kind == "clutter" else None], cycle(scenes)):
        shown = read_photo(row.path), row.box
        made.append((row.product, Region.of(*(corrupt(*shown, kind, 0, scene) if kind else shown))))
    return made


def unboxed(asked: list[Query]) -> list[Query]:
    return [(product, Region(region.digest, region.read)) for product, region in asked]


def ask(catalogue: Catalogue, asked: list[Query], *, removed: bool = False) -> list[np.ndarray]:
    """For each query: whether its product came first, and the confidence."""
    ids = np.array([product.id for product in catalogue.products])
    rows = []
    for product, region in asked:
        allowed = ids != (product if removed else "")
        results = pipeline(catalogue, allowed=allowed).results(region)
        rows.append((results[0].product == product, results.confidence))
    return [np.array(column) for column in zip(*rows, strict=True)]


def top1(title: str, catalogue: Catalogue, asked: list[Query]) -> None:
    print(f"{title}: top-1 {ask(catalogue, asked)[0].mean():.1%} of {len(asked)}", flush=True)


def boxes(source: Path) -> None:
    catalogue, asked = shop(packshots(source)), queries(source)
    if any(region.box for _, region in asked):
        top1("With boxes", catalogue, asked)
    top1("With no box", catalogue, unboxed(asked))


def phone(source: Path, *kinds: Path) -> None:
    catalogue = shop(packshots(source))
    for kind in map(str, kinds or ["phone"]):
        top1(kind, catalogue, queries(source, kind))


def clutter(source: Path, folder: Path) -> None:
    scenes = [read_photo(path) for path in sorted(folder.iterdir())]
    catalogue, asked = shop(packshots(source)), queries(source, "clutter", scenes)
    top1("Pasted, with boxes", catalogue, asked)
    top1("Pasted, with no box", catalogue, unboxed(asked))
    _, chances = ask(catalogue, [("", Region.of(scene)) for scene in scenes])
    print(f"The {len(scenes)} scenes alone: confidence up to {chances.max():.1%}")


def verdicts(
    title: str, asked: list[Query], shops: list[Catalogue], lacked: list[set[str]]
) -> None:
    for form, formed in {"boxed": asked, "unboxed": unboxed(asked)}.items():
        (found, stocked), (_, unstocked) = (
            np.hstack(
                [
                    ask(each, [query for query in formed if query[0] in wanted])
                    for each, wanted in zip(shops, lists, strict=True)
                ]
            )
            for lists in ([each.products for each in shops], lacked)
        )
        chances, right = np.append(stocked, unstocked), np.append(found, 0 * found)
        bins = np.minimum(chances * 10, 9).astype(int)
        error = np.abs(np.bincount(bins, chances - right)).sum() / len(chances)
        print(
            f"{title}, {form}: {np.mean(found * (stocked >= THRESHOLD)):.1%} of stocked,",
            f"{np.mean(unstocked >= THRESHOLD):.1%} of unstocked, calibration error {error:.1%}",
            flush=True,
        )


def stock(source: Path) -> None:
    """The products are dealt into shops. Each is asked for its own, and for the next shop's."""
    paths = np.random.default_rng(0).permutation(packshots(source))
    for size in (*SHOP_SIZES, len(paths) // 2):
        dealt = [paths[i : i + size] for i in range(0, len(paths), size)]
        lacked = [{path.stem for path in each} for each in dealt[1:] + dealt[:1]]
        verdicts(f"{size} products", queries(source), [*map(shop, dealt)], lacked)


def crowded(source: Path, others: Path) -> None:
    kept, lacked = np.array_split(np.random.default_rng(0).permutation(packshots(source)), 2)
    photos = tempfile.mkdtemp(dir=scratch)
    for path in kept:
        shutil.copy(path, photos)
    for path in sorted(others.iterdir())[: CROWD - len(kept)]:
        shutil.copy(path, Path(photos, f"other {path.name}"))
    catalogue = import_products(photos, tempfile.mkdtemp(dir=scratch), ids="stem").catalogue
    title = f"{len(catalogue):,} products"
    verdicts(title, queries(source), [catalogue], [{path.stem for path in lacked}])


def removed(source: Path) -> None:
    catalogue, asked = shop(packshots(source)), queries(source)
    for is_removed in (False, True):
        _, chances = ask(catalogue, asked, removed=is_removed)
        print(f"Own product removed: {is_removed}. A match: {np.mean(chances >= THRESHOLD):.1%}")


def learning(source: Path, tuning: Path) -> None:
    """The tuning set's products leave before the set's own arrive."""
    catalogue = shop(packshots(tuning))
    learned, seconds = timed(learn, catalogue, tuning / "queries.csv")
    print(f"{learned.summary} It took {seconds:.1f} s.")
    product, region = queries(tuning)[0]
    print(f"One more pair: {timed(confirm, catalogue, region.read(), product)[1]:.1f} s")
    catalogue.remove(*(product.id for product in catalogue.products))
    for path in packshots(source):
        catalogue.add(path.stem, path)
    top1("After learning, with boxes", catalogue, queries(source))
    top1("After learning, with no box", catalogue, unboxed(queries(source)))


def words(source: Path) -> None:
    """Colours are model-labelled. Style is judged by the rank that the photo alone gave."""
    catalogue, asked = shop(packshots(source)), queries(source)[:100]
    stored = [Region.stored(catalogue, photo) for photo in catalogue.products.photos]
    colours = np.array([*ColourName().cached(stored)])
    agreeing, kept = [], []
    for (_, region), colour in zip(
        asked, cycle(("blue", "red", "green", "black", "white", "pink"))
    ):
        plain = pipeline(catalogue).scored(region)[1].scores
        refined = pipeline(catalogue, top=5, words=text.embed([f"in {colour}"])[0])
        best = [hit.position for hit in refined.results(region)]
        agreeing.append(np.mean(colours[best] == colour))
        kept.append(np.mean(plain[colours == colour] < plain[best, None]))
    print(f"Of the top 5, {np.mean(agreeing):.0%} have the colour asked for.")
    print(f"They are nearer the photo than {np.mean(kept):.0%} of the products in that colour.")


if __name__ == "__main__":
    parts = {
        part.__name__: part for part in (boxes, phone, clutter, stock, crowded, removed, words)
    }
    with tempfile.TemporaryDirectory() as scratch:
        (parts | {"learn": learning})[sys.argv[1]](*map(Path, sys.argv[2:]))
