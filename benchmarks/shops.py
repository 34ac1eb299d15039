"""`match` in shops that are not all packshots: python -m benchmarks.shops PART SET [MORE]

    worn SET [TUNING_SET]  the set turned round: its worn photos are the catalogue, and its
                           packshots the queries; then again after learning from the other set
    colourways SET         one colour of each style is stocked, and the others' photos are queries.
                           Ids are STYLE-COLOUR. The styles that tuned the verdict are left out
    dyed SET               the same for worn photos, in a shop of half the set's packshots, dyed
    items SET              how often the true product is first for one of a query's items
    kinds STREET MYNTRA    how many of an outfit item's first ten results are of its kind

Features are cached between runs.
"""

import csv
import sys
import tempfile
import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path

import cv2
import numpy as np

from benchmarks import street
from benchmarks.harness import pipeline, shop
from core import Catalogue, learn
from core.features import Region
from core.photos import read_photo
from core.photos.foreground import foreground
from core.sources.query_tables import read_query_table

MYNTRA_PRODUCTS, OF_EACH_TYPE = 1500, 12
# The least change of colour, in CIELAB units, leaving lightness aside.
MIN_DYE = 25
# Myntra's own article types. The sample has no others but watches, which no item should find.
TYPES = {
    "top": "Tshirts,Shirts,Tops,Sweaters,Sweatshirts",
    "outerwear": "Jackets,Blazers,Waistcoat,Shrug",
    "dress": "Dresses,Jumpsuit",
    "trousers": "Jeans,Trousers,Track Pants,Leggings",
    "skirt": "Skirts",
    "shorts": "Shorts",
    "shoes": "Casual Shoes,Sports Shoes,Formal Shoes,Heels,Flats,Sandals",
    "bag": "Handbags,Backpacks,Clutches",
    "hat": "Caps",
    "glasses": "Sunglasses",
    "scarf": "Scarves,Stoles,Mufflers",
    "belt": "Belts",
    "other": "Watches",
}
NEAR = (("top", "outerwear"), ("skirt", "dress"))
KIND_OF = {each: kind for kind, types in TYPES.items() for each in types.split(",")}


def packshots(source: Path) -> dict[str, Path]:
    return {path.stem: path for path in sorted((source / "catalogue").iterdir())}


def worn_photos(source: Path) -> dict[str, Path]:
    rows = read_query_table(source / "queries.csv", labelled=True)
    return {row.product: row.path for row in rows}


def style_of(product: str) -> str:
    return product.rpartition("-")[0] or product


def is_for_tuning(product: str) -> bool:
    """Half of the styles are, and colourways are reported on the other half."""
    return zlib.crc32(style_of(product).encode()) % 2 == 0


def recoloured(photos: Mapping[str, Path], scratch: str) -> dict[str, Path]:
    """Packshots of the same styles, each moved to a clearly different colour."""
    rng, made = np.random.default_rng(0), {}
    for name, path in photos.items():
        pixels = cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)
        lab = cv2.cvtColor(pixels / np.float32(255), cv2.COLOR_RGB2LAB)
        cloth = foreground(pixels) > 0
        shifts = rng.normal((50, 5, 0), (22, 22, 22), (100, 3)) - lab[cloth].mean(axis=0)
        lab[cloth] += shifts[np.hypot(*shifts.T[1:]) > MIN_DYE][0]
        made[f"{name}-dyed"] = dyed = Path(scratch, f"{name}-dyed.jpg")
        cv2.imwrite(str(dyed), (255 * cv2.cvtColor(lab, cv2.COLOR_LAB2BGR)).astype(np.uint8))
    return made


def ask(catalogue: Catalogue, paths: Iterable[Path]) -> list:
    return [pipeline(catalogue).results(Region.of(read_photo(path))) for path in paths]


def worn(source: Path, tuning: Path | None = None) -> None:
    def report(title: str, catalogue: Catalogue) -> None:
        asked = packshots(source)
        results = ask(catalogue, asked.values())
        is_right = np.array([each[0].product for each in results]) == list(asked)
        is_match = np.mean(is_right & [each.match for each in results])
        print(f"{title}: top-1 {is_right.mean():.1%}, right and called a match {is_match:.1%}")

    report("The worn shop", shop(worn_photos(source), scratch))
    if tuning:
        catalogue, table = shop(worn_photos(tuning), scratch), Path(scratch, "pairs.csv")
        rows = [(path.resolve(), product) for product, path in packshots(tuning).items()]
        with table.open("w") as file:
            csv.writer(file).writerows([("photo", "product"), *rows])
        print(learn(catalogue, table).summary)
        catalogue.remove(*catalogue.products.positions)
        for product, path in worn_photos(source).items():
            catalogue.add(product, path)
        report("After learning", catalogue)


def colourways(source: Path) -> None:
    photos = {name: path for name, path in packshots(source).items() if not is_for_tuning(name)}
    rng = np.random.default_rng(0)
    stocked = {style_of(name): name for name in rng.permutation([*photos]).tolist()}
    catalogue = shop({name: photos.pop(name) for name in stocked.values()}, scratch)
    _report_colourways(catalogue, photos)


def dyed(source: Path) -> None:
    photos = dict([*worn_photos(source).items()][::2])
    every = packshots(source)
    stocked = recoloured({name: every[name] for name in photos}, scratch)
    _report_colourways(shop(stocked, scratch), photos)


def _report_colourways(catalogue: Catalogue, photos: Mapping[str, Path]) -> None:
    results = ask(catalogue, photos.values())
    is_of_its_style = [
        style_of(each[0].product) == style_of(name)
        for name, each in zip(photos, results, strict=True)
    ]
    named = np.mean(np.array(is_of_its_style) & [each.other_colour for each in results])
    print(
        f"Of {len(results)} colourways that the shop lacks,",
        f"{np.mean([each.match for each in results]):.1%} are called a match,",
        f"and {named:.1%} find their style and call it another colour.",
    )


def items(source: Path) -> None:
    catalogue, places = shop(packshots(source), scratch), []
    for row in read_query_table(source / "queries.csv", labelled=True):
        searches = pipeline(catalogue).outfit(Region.of(read_photo(row.path)))
        is_first = [each[0].product == row.product for each in searches]
        places.append((is_first[0], any(is_first)))
    leading, some = np.mean(places, axis=0)
    print(f"The true product is first for the leading item: {leading:.1%}. For some: {some:.1%}.")


def myntra_sample(folder: Path) -> list[dict[str, str]]:
    """A seeded sample, with some of even the rare types."""
    rows = list(csv.DictReader((folder / "styles.csv").read_text().splitlines()))
    rows = [rows[i] for i in np.random.default_rng(0).permutation(len(rows))]
    rows = [r for r in rows if r["articleType"] in KIND_OF and _image(folder, r).exists()]
    rare = [[r for r in rows if r["articleType"] == each][:OF_EACH_TYPE] for each in KIND_OF]
    return [*{r["id"]: r for some in (*rare, rows) for r in some}.values()][:MYNTRA_PRODUCTS]


def myntra_photos(folder: Path) -> dict[str, Path]:
    return {f"other{row['id']}": _image(folder, row) for row in myntra_sample(folder)}


def kinds(street_set: Path, myntra: Path) -> None:
    rows = myntra_sample(myntra)
    true = {f"other{row['id']}": KIND_OF[row["articleType"]] for row in rows}
    catalogue = shop(myntra_photos(myntra), scratch)
    for title in ("By photo alone", "With each product's type"):
        own, near = [], []
        for path in street.photos(street_set):
            for results in pipeline(catalogue, top=10).outfit(Region.of(read_photo(path))):
                for garment in results.garments:
                    group = next((g for g in NEAR if garment.name in g), [garment.name])
                    own += [true[hit.product] == garment.name for hit in results]
                    near += [true[hit.product] in group for hit in results]
        print(f"{title}: {np.mean(own):.1%} of its kind, {np.mean(near):.1%} of it or a near one")
        for row in rows:
            catalogue.add(f"other{row['id']}", fields={"type": row["articleType"]})


def _image(folder: Path, row: dict[str, str]) -> Path:
    return folder / "images" / f"{row['id']}.jpg"


if __name__ == "__main__":
    parts = {part.__name__: part for part in (worn, colourways, dyed, items, kinds)}
    with tempfile.TemporaryDirectory() as scratch:
        parts[sys.argv[1]](*map(Path, sys.argv[2:]))
