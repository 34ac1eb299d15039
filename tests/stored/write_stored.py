"""Writes what a release stores, for later ones to open: python write_stored.py FOLDER

Run it from a checkout of that release, and name the folder after its commit. It uses generated
photos only. `expected.json` records what the release itself answered.
"""

import json
import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import core
from core.demo.shop import write_shop
from core.labelling import review
from core.maps import tuning


def contents(catalogue):
    listings = {"products": catalogue.products, "archived": catalogue.archived}
    queries = {name: catalogue.queries(name) for name in catalogue.query_sets()}
    found = {name: [*listing] for name, listing in listings.items()} | {"queries": queries}
    found["settings"] = {k: v for k, v in catalogue.settings("").items() if k != "revision"}
    return json.loads(json.dumps(found, default=vars))


def answers(catalogue, models):
    query = catalogue.queries("shop")[0]
    photo = catalogue.photo(query.photo)
    return {
        "search": core.search(catalogue, photo, query.box).as_json()["results"],
        "labels": {m: core.label(catalogue, photo, model=m).as_json()["labels"] for m in models},
        "similar": {
            m: core.similar(catalogue, product="D001", model=m).as_json()["results"] for m in models
        },
    }


def write(folder, shop):
    write_shop(shop, n_products=8, n_queries=5)
    catalogue = core.import_products(shop, folder / "catalogue").catalogue
    catalogue.add("D008", [shop / "catalogue/D008.jpg", shop / "catalogue/D007.jpg"], "Blüse, 2")
    catalogue.archive("D007")
    noted = {"adjusted_box": core.Box(90, 150, 400, 500), "tags": ("Pose", "Hat")}
    catalogue.save_notes("shop", replace(catalogue.queries("shop")[1], **noted))
    tuning.save(catalogue, "wide", tuning.DEFAULT.changed({"cols": 12}))
    review.decide(catalogue, "sleeve", {"D002": "long"})
    assert core.learn(catalogue, shop / "queries.csv").applied
    core.train(catalogue, ["category", "sleeve"], model="cnn", side=16, split="100:0")
    core.export_catalogue(catalogue, folder / "export.zip")
    # The default model takes 6 MB, so only the folder has it.
    core.train(catalogue, ["category", "sleeve"], split="100:0")
    expected = {"contents": contents(catalogue), **answers(catalogue, ["cnn", "heads"])}
    (folder / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")
    shutil.rmtree(catalogue.folder / "trained/unfinished")
    for lock in catalogue.folder.rglob("*lock"):
        lock.unlink()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        write(Path(sys.argv[1]).resolve(), Path(scratch) / "shop")
