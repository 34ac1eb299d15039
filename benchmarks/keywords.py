"""Searching by words: python -m benchmarks.keywords CATALOGUE [OTHER...] [--tune]

CATALOGUE is Myntra, imported from its styles.csv. The OTHER catalogues are only asked for things
that no clothes shop sells. Tuning and reporting draw their queries from different halves of the
products, and have different lists of things. The lists are model-written.
"""

import argparse
import random
import re
import sqlite3
import string
import tempfile
import zlib
from collections import defaultdict
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from unittest import mock

import numpy as np

from benchmarks.harness import timed
from core import Catalogue, search
from core.catalogue import Change
from core.features import words
from core.index.keywords import tokens
from core.methods.pooled import Pooled
from core.networks.backbone import BACKBONE
from core.searching import by_words
from core.searching.engine import Engine
from core.vectors import top_k

QUERIES = 500
UNSOLD = {
    "tune": "lawnmower, refrigerator, chainsaw, pizza oven, car tyre, toaster, laptop, garden "
    "hose, dog food, cement mixer, piano, sofa, bicycle, washing machine, drill, frying "
    "pan, mattress, printer ink, bananas, fishing rod, microwave, tractor, aquarium, "
    "ladder, coffee beans, guitar strings, toilet paper, vacuum cleaner, kayak, office "
    "chair, light bulb, hammer, television, shampoo for cats, car insurance, flights to "
    "paris, red wine, board game, barbecue grill, wheelbarrow, screwdriver, dishwasher, "
    "smartphone, tent, motor oil, blue kettle, wooden table, garden shed, cheese, "
    "asdfgh, qwerty123, telescope, carpet, curtains, bath towel, pillow, mortgage, "
    "black car, steel pipe, baby stroller",
    "check": "snow blower, air conditioner, forklift, espresso machine, brake pads, blender, "
    "graphics card, watering can, cat litter, concrete, violin, bookshelf, skateboard "
    "ramp, tumble dryer, angle grinder, saucepan, bunk bed, stapler, potatoes, canoe "
    "paddle, oven, excavator, hamster cage, scaffolding, olive oil, trombone, dish "
    "soap, leaf blower, surfboard, filing cabinet, extension cord, spanner, projector, "
    "fertiliser, hotel room, train ticket, whisky, jigsaw puzzle, fire extinguisher, "
    "shovel, paint roller, freezer, router, trampoline, petrol, green teapot, kitchen "
    "sink, roof tiles, yoghurt, microscope",
}
SOLD = {
    "tune": "jeans, red dress, sneakers, wristwatch, shades, purse, trainers, something for the "
    "gym, floral top, warm winter jumper, striped polo, leather belt, flip flops, "
    "backpack, lipstick, earrings, formal shoes, denim jacket, hoodie, baseball cap, "
    "neck tie, sari, underwear, perfume, high heels, black, checked, wedding outfit, "
    "robe rouge, Turnschuhe, vestido azul, camisa, leopard print, office wear, "
    "beachwear, pyjamas, rucksack, bracelet, nail varnish, swimming costume",
    "check": "chinos, little black dress, running shoes, digital watch, aviators, clutch bag, "
    "plimsolls, workout clothes, polka dot blouse, cardigan, rugby shirt, braces, "
    "sandals, duffel bag, eyeliner, necklace, brogues, leather jacket, sweatpants, "
    "beanie, cufflinks, kurta, boxer shorts, aftershave, wedges, pink, tartan, party "
    "outfit, chaussures noires, Handtasche, gafas de sol, pantaloni, camouflage, "
    "business attire, swim trunks, nightgown, wallet, bangles, ballet flats, raincoat, "
    "ankle socks, scarf, mini skirt, waistcoat, football boots, tank top, leggings, "
    "slippers, graphic tee, kids clothes",
}


def with_a_typo(name: str, rng: random.Random) -> str:
    """One letter is dropped, doubled, replaced, or swapped with the next."""
    at = rng.choice([i for i, letter in enumerate(name[:-1]) if letter.isalpha()])
    other = rng.choice([c for c in string.ascii_lowercase if c != name[at].lower()])
    head, letter, tail = name[:at], name[at], name[at + 1 :]
    edits = [tail, letter * 2 + tail, other + tail, tail[0] + letter + tail[1:]]
    return head + rng.choice([edit for edit in edits if head + edit != name])


def known_items(catalogue: Catalogue, products: list, rng: random.Random) -> None:
    named = rng.sample([p for p in products if p.name != p.id], QUERIES)
    kinds = {"id": lambda p: p.id, "name": lambda p: p.name}
    kinds["name with a typo"] = lambda p: with_a_typo(p.name, rng)
    for kind, text in kinds.items():
        runs = [timed(lambda p=p: search(catalogue, text=text(p), top=5)) for p in named]  # noqa: B023
        pairs = [(p, found) for p, (found, _) in zip(named, runs, strict=True)]
        first = np.mean([bool(found) and found[0].product == p.id for p, found in pairs])
        five = np.mean([p.name in [h.details.name for h in found] for p, found in pairs])
        ms = 1000 * np.median([seconds for _, seconds in runs])
        print(f"{kind}: first {first:.1%}, its name in the first 5 {five:.1%}, {ms:.0f} ms")


def descriptions(products: list, everything: list, rng: random.Random) -> dict:
    """Each kind's (words, the ids that are right). A brand is a name's start, up to a gender."""

    def brand(product) -> str:
        found = re.match(r"(.+?) (?:men|women|unisex|boy|girl|kid)s?\b", product.name, re.I)
        return found[1] if found else ""

    def letters(text: str) -> str:
        return re.sub(r"\W", "", text.lower())

    by_type = defaultdict(list)
    for product in everything:
        colour, name = product.fields.get("baseColour"), letters(product.name)
        by_type[product.fields["articleType"]].append((product.id, colour, name))

    @cache
    def right(kind: str, word: str, article: str) -> set[str]:
        if kind == "colour":
            return {each for each, colour, _ in by_type[article] if colour == word}
        return {each for each, _, name in by_type[article] if name.startswith(letters(word))}

    queries = {}
    for kind, read in {"colour": lambda p: p.fields.get("baseColour"), "brand": brand}.items():
        asked = [(read(p), p.fields["articleType"]) for p in products if read(p)]
        asked = rng.sample([each for each in asked if len(right(kind, *each)) >= 10], QUERIES)
        queries[f"{kind} + type"] = [(" ".join(each).lower(), right(kind, *each)) for each in asked]
    return queries


def with_few_colours(catalogue: Catalogue, scratch: str) -> Catalogue:
    """The same products' words, where only one in 200 says its colour."""
    photo, sparse = catalogue.photo(catalogue.products.photos[0]), Catalogue.create(scratch)
    colours = re.compile(rf"\b(?:{'|'.join(catalogue.products.fields['baseColour'])})\b", re.I)

    def said(text: str, i: int) -> str:
        return colours.sub("", text) if i % 200 else text

    sparse.apply(
        Change(p.id, [photo], said(p.name, i), {k: said(v, i) for k, v in p.fields.items()})
        for i, p in enumerate(catalogue.products)
    )
    return sparse


def precision(catalogue: Catalogue, worded: Catalogue, queries: dict, weights: list) -> None:
    """With the photos of `catalogue`, and the words of `worded`."""
    view, everything = Engine.of(catalogue).fitted(Pooled()).view_, worded.products.matching(None)
    ids = np.array([product.id for product in worded.products])
    keywords, plain = Engine.of(worded).keywords(worded.products), sqlite3.connect(":memory:")
    plain.execute("CREATE VIRTUAL TABLE t USING fts5(text, tokenize='porter unicode61')")
    texts = ([" ".join([p.name, *p.fields.values()])] for p in worded.products)
    plain.executemany("INSERT INTO t VALUES (?)", texts)

    def bm25(text: str) -> list[int]:
        sql, match = "SELECT rowid - 1 FROM t(?) ORDER BY rank LIMIT 10", " OR ".join(tokens(text))
        return [row for (row,) in plain.execute(sql, [match])]

    def both(weight: float, text: str) -> np.ndarray:
        calibration = replace(BACKBONE.calibration, keyword_weight=weight)
        with mock.patch.object(by_words, "BACKBONE", replace(BACKBONE, calibration=calibration)):
            (vector,), scores = words.embed([text]), keywords.scores(text)
            scores, fitting = by_words.rank_by_words(view, scores, vector, everything, 10)
        return top_k(scores, 10, fitting)

    rankers = {
        "FTS5's BM25": bm25,
        "words only": lambda text: top_k(keywords.scores(text).scores, 10),
        "photos only": lambda text: top_k(view.scores(words.embed([text])[0], everything, 10), 10),
        **{f"both at {weight}": partial(both, weight) for weight in weights},
    }
    for kind, cases in queries.items():
        shares = {}
        for name, rank in rankers.items():
            found = {text: ids[rank(text)] for text in dict(cases)}
            shares[name] = np.mean([len(right & {*found[text]}) / 10 for text, right in cases])
        print(f"{kind}:", ", ".join(f"{name} {share:.1%}" for name, share in shares.items()))


def emptiness(catalogue: Catalogue, things: str, *, sold: bool) -> None:
    texts = things.split(", ")
    wrong = [text for text in texts if bool(search(catalogue, text=text)) != sold]
    fault = "empty though sold" if sold else "found though unsold"
    print(f"{catalogue.name}: {len(wrong)} of {len(texts)} {fault}: {', '.join(wrong)}")


def main(folders: list[Path], tune: bool) -> None:
    (catalogue, *others), rng = map(Catalogue, folders), random.Random(0)
    everything, split = list(catalogue.products), "tune" if tune else "check"
    products = [p for p in everything if zlib.crc32(p.id.encode()) % 2 == tune]
    for each in (catalogue, *others):
        emptiness(each, UNSOLD[split], sold=False)
    emptiness(catalogue, SOLD[split], sold=True)
    known_items(catalogue, products, rng)
    queries = descriptions(products, everything, rng)
    weights = [0.1, 0.2, 0.4, 0.8] if tune else [BACKBONE.calibration.keyword_weight]
    precision(catalogue, catalogue, queries, weights)
    with tempfile.TemporaryDirectory() as scratch:
        sparse = {"colour + type, few colours given": queries["colour + type"]}
        precision(catalogue, with_few_colours(catalogue, scratch), sparse, weights)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--tune", action="store_true")
    main(**vars(parser.parse_args()))
