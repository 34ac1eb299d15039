"""Times the map pages, and prints Markdown tables.

    python -m benchmarks.som_page [--moves N] [--products N]

The first table runs the app on the demo shop in Chromium. A time starts when the mouse lets go of
the seed slider, and ends on the first frame after the new run's errors and pictures are drawn.

The second simulates a large catalogue: the demo's photos under new names, and their vectors with
noise added, written straight into an index. It times all that the catalogue map's page computes.
"""

import argparse
import os
import shutil
import statistics
import tempfile
import time
from dataclasses import asdict
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
from playwright.sync_api import Page

from core import Catalogue, demo_catalogue
from core.catalogue.keys import key_of
from core.catalogue.store import Change
from core.index.index import Index
from core.index.rows import POOLED_SCALE
from core.maps.atlas import MAX_SIDE, atlas_of, usual_side
from core.maps.atlas_figure import atlas_figure
from core.maps.tuning import PRESETS
from core.photos.photo import Photo
from core.vectors import unit
from core.workflows.maps import prepare_maps
from tests.dashboard.launch import chromium, running_app

VIEWS = ("Mosaic", "U-matrix", "Parts")
MAP_IMAGE = ".js-plotly-plot image"
SEED_THUMB = ".st-key-linked-seed div:has(> [data-testid=stSliderThumbValue])"
NOISE = 0.01
WATCH = """selector => {
    const picture = () => document.querySelector(selector)?.href.baseVal;
    const busy = () => document.querySelector('[data-test-script-state="running"]');
    const before = picture();
    window.seconds = null;
    addEventListener("pointerup", ({timeStamp}) => {
        const look = () => requestAnimationFrame(picture() && picture() !== before && !busy()
            ? () => window.seconds = (performance.now() - timeStamp) / 1000 : look);
        look();
    }, {once: true, capture: true});
}"""


def seconds_to_redraw(page: Page) -> float:
    """Drags the seed slider a little to the right."""
    page.wait_for_timeout(500)
    thumb = page.locator(SEED_THUMB).bounding_box()
    assert thumb is not None
    x, y = thumb["x"] + thumb["width"] / 2, thumb["y"] + thumb["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 8, y)
    page.evaluate(WATCH, MAP_IMAGE)
    page.mouse.up()
    return page.wait_for_function("window.seconds", polling=100).json_value()


def time_sliders(catalogue: Catalogue, moves: int) -> None:
    print("| Map | View | Median, s | Slowest, s |\n|---|---|---|---|")
    with running_app(catalogue) as (url, _), chromium() as browser:
        page = browser.new_page(viewport={"width": 1400, "height": 1000})
        for tuning in PRESETS.values():
            for view in VIEWS:
                page.goto(f"{url}/som?{urlencode(asdict(tuning) | {'view': view})}")
                page.wait_for_selector(MAP_IMAGE, timeout=120_000)
                times = [seconds_to_redraw(page) for _ in range(moves)]
                figures = f"{statistics.median(times):.2f} | {max(times):.2f}"
                print(f"| {tuning.rows}×{tuning.cols} | {view} | {figures} |", flush=True)


def simulated(demo: Catalogue, folder: Path, n_products: int) -> Catalogue:
    catalogue = Catalogue(shutil.copytree(demo.folder, folder))
    index, originals, rng = Index(catalogue), catalogue.products.products, np.random.default_rng(0)
    vectors = index.vectors(catalogue.products.row_keys[catalogue.products.main_photos])
    files = [catalogue.photo_path(product.photos[0]) for product in originals]
    contents = [file.read_bytes() for file in files]
    changes, rows = [], []
    for number in range(n_products - len(originals)):
        like = number % len(originals)
        photo = Photo(contents[like])
        photo.digest = rng.bytes(32).hex()
        catalogue.photo_path(photo.digest).parent.mkdir(exist_ok=True)
        catalogue.photo_path(photo.digest).hardlink_to(files[like])
        changes.append(Change(f"S{number}", [photo], originals[like].name, originals[like].fields))
        record = vectors.records[[like]]
        record["pooled"] = POOLED_SCALE * unit(rng.normal(vectors.pooled[like], NOISE))
        rows.append((key_of(photo.digest) ^ originals[like].kinds, record.tobytes(), b""))
    catalogue.apply(changes)
    index.store.add(rows, len(rows))
    index.update()
    return catalogue


def time_atlas(demo: Catalogue, n_products: int) -> None:
    print("| Products | Map | First time, s | Its CPU time, s | Again, s |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        catalogue = simulated(demo, Path(scratch) / "shop", n_products)
        os.environ["RACKMATCH_CACHE"] = str(Path(scratch) / "cache")
        (Path(scratch) / "cache").mkdir()
        for side in (usual_side(n_products), MAX_SIDE):
            (first, cpu), (again, _) = (seconds_to_map(catalogue, side) for _ in range(2))
            print(f"| {len(catalogue):,} | {side}×{side} | {first:.1f} | {cpu:.1f} | {again:.2f} |")


def seconds_to_map(catalogue: Catalogue, side: int) -> tuple[float, float]:
    """The wall and CPU time."""
    wall, cpu = time.perf_counter(), time.process_time()
    atlas_figure(atlas_of(catalogue, side), "category").to_json()
    return time.perf_counter() - wall, time.process_time() - cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--moves", type=int, default=10, help="0 skips the first table")
    parser.add_argument("--products", type=int, default=40_000, help="0 skips the second")
    options = parser.parse_args()
    demo = demo_catalogue()
    prepare_maps(demo)
    if options.moves:
        time_sliders(demo, options.moves)
        print()
    if options.products:
        time_atlas(demo, options.products)


if __name__ == "__main__":
    main()
