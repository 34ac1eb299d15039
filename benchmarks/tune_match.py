"""Fits `match` on tuning sets: python -m benchmarks.tune_match PART SET [MORE]

    weights SET                                 the cue weights
    verdict SET STREET MYNTRA COLOURWAY_SET...  the verdict's regression, and its threshold

SET has packshots and worn photos. Its queries come boxed, unboxed and distorted, and it is also
turned round. The verdict is fitted on shops of 1 to 250 of its products, each asked as often for
what it lacks as for what it stocks; on those among a Myntra sample; on street items, which that
sample lacks; on a shop of its packshots, dyed; and on the tuning styles of each set with
colourways.
"""

import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from benchmarks import street
from benchmarks.harness import pipeline, shop
from benchmarks.shops import (
    is_for_tuning,
    myntra_photos,
    packshots,
    recoloured,
    style_of,
    worn_photos,
)
from core import Catalogue
from core.features.extraction import Region
from core.feedback.weights import fit_cue_weights
from core.networks.backbone import BACKBONE
from core.photos.corruptions import corrupt
from core.photos.photo import read_photo
from core.searching.confidence import confidence_features
from core.sources.query_tables import read_query_table

# Tilt and hard JPEG are kept out, to test on.
TRAINED_KINDS = ("small", "blur", "light", "tint")
FORMS = ("boxed", "unboxed", "distorted", "turned round")
SHOPS = {1: 12, 3: 8, 10: 8, 30: 4, 100: 2, 250: 3}
FALSE_MATCHES = 0.035


@dataclass(frozen=True)
class Case:
    """One search. Its top product `is_right`, or `is_its_style` in another colour, or neither."""

    group: str
    features: dict[str, float]
    is_stocked: bool
    is_right: bool
    is_its_style: bool


def distorted(region: Region) -> Region:
    photo, box = region.read(), region.box
    for kind in TRAINED_KINDS:
        photo, box = corrupt(photo, box, kind)
    return Region.of(photo, box)


@cache
def queries(source: Path, form: str) -> dict[str, Region]:
    if form == "turned round":
        return {name: Region.of(read_photo(path)) for name, path in packshots(source).items()}
    if form == "distorted":
        return {name: distorted(region) for name, region in queries(source, "boxed").items()}
    rows = read_query_table(source / "queries.csv", labelled=True)
    return {
        r.product: Region.of(read_photo(r.path), r.box if form == "boxed" else None) for r in rows
    }


def stock_for(source: Path, form: str) -> dict[str, Path]:
    return worn_photos(source) if form == "turned round" else packshots(source)


def weights(source: Path) -> None:
    cues, is_true = [], []
    for form in FORMS:
        catalogue = shop(stock_for(source, form), scratch)
        for product, region in queries(source, form).items():
            found = pipeline(catalogue).scored(region)[1].evidence.shortlist
            if (true := found.products == catalogue.products.positions[product]).any():
                cues.append(found.cues)
                is_true.append(true)
    print("cue_weights =", fit_cue_weights(cues, is_true, BACKBONE.calibration.cue_weights, 0))


def asked(
    group: str, catalogue: Catalogue, product: str, region: Region, *, lacking=False
) -> Iterator[Case]:
    """Nothing, where the top product's kind or item settles that it is no match."""
    ids = np.array([*catalogue.products.positions])
    allowed = ids != (product if lacking else "")
    found = pipeline(catalogue, allowed=allowed).scored(region)[1].evidence.shortlist
    if found.is_near[first := found.ranking[0]] and found.is_main[first]:
        top, features = ids[found.products[first]], confidence_features(found, int(allowed.sum()))
        yield Case(
            group,
            features,
            product in ids[allowed],
            top == product,
            style_of(top) == style_of(product),
        )


def in_small_shops(source: Path) -> Iterator[Case]:
    rng = np.random.default_rng(0)
    for size, count in SHOPS.items():
        for forms in [FORMS[:3], FORMS[:3], FORMS[3:]] * count:
            photos = stock_for(source, forms[0])
            drawn = rng.permutation([*photos])[: 2 * size].tolist()
            catalogue = shop({name: photos[name] for name in drawn[:size]}, scratch)
            for name, form in zip(drawn, rng.choice(forms, len(drawn)).tolist(), strict=True):
                yield from asked(f"{size}, {form}", catalogue, name, queries(source, form)[name])


def in_a_mixed_shop(source: Path, street_set: Path, myntra: Path) -> Iterator[Case]:
    catalogue = shop(myntra_photos(myntra) | dict([*packshots(source).items()][::2]), scratch)
    for form in FORMS[:2]:
        for name, region in queries(source, form).items():
            yield from asked(f"mixed, {form}", catalogue, name, region)
    for photo in map(read_photo, street.split(street_set)[1]):
        for results in pipeline(catalogue).outfit(Region.of(photo)):
            yield from asked("street", catalogue, "", Region.of(photo, results.box))


def in_other_colours(source: Path) -> Iterator[Case]:
    photos = recoloured(dict([*packshots(source).items()][::2]), scratch)
    catalogue = shop(photos, scratch)
    for form in FORMS[:2]:
        for name in map(style_of, photos):
            yield from asked("dyed", catalogue, name, queries(source, form)[name])


def among_colourways(source: Path) -> Iterator[Case]:
    photos = {name: path for name, path in packshots(source).items() if is_for_tuning(name)}
    regions, every = {n: Region.of(read_photo(p)) for n, p in photos.items()}, shop(photos, scratch)
    one_each = shop({n: photos[n] for n in {style_of(n): n for n in photos}.values()}, scratch)
    for number, (name, region) in enumerate(regions.items()):
        yield from asked("its own photo", one_each, name, region)
        yield from asked("its own photo", every, name, region, lacking=number % 2)
        if name in one_each.products:
            yield from asked("its own photo, distorted", one_each, name, distorted(region))
    for row in read_query_table(source / "queries.csv", labelled=True):
        for lacking in (False, True) * (row.product in photos):
            yield from asked(
                "another view", every, row.product, Region.of(read_photo(row.path)), lacking=lacking
            )


def fit_verdict(cases: list[Case]) -> None:
    """One regression over the three outcomes: a match, another colour, another style."""
    values = np.array([[*case.features.values()] for case in cases])
    is_stocked, is_right, is_its_style = np.array(
        [(c.is_stocked, c.is_right, c.is_its_style) for c in cases]
    ).T
    scaled = (scaler := StandardScaler()).fit_transform(values)
    model = LogisticRegression(max_iter=2000).fit(
        scaled, np.select([is_right, is_its_style], [0, 1], 2)
    )
    rows = model.coef_ / scaler.scale_
    rows[:, 0] = model.intercept_ - rows @ scaler.mean_
    against_a_match = map(tuple, (rows[1:] - rows[0]).T.round(2).tolist())
    print("verdict_weights =", dict(zip(cases[0].features, against_a_match, strict=True)))
    confidences, groups = model.predict_proba(scaled)[:, 0], np.array([c.group for c in cases])
    is_usual = np.isin(groups, [f"{size}, {form}" for size in (250, "mixed") for form in FORMS[:2]])
    threshold = np.quantile(confidences[is_usual & ~is_stocked], 1 - FALSE_MATCHES)
    print(f"match_threshold = {threshold:.2f}")
    for group in dict.fromkeys(groups.tolist()):
        called, stocked = confidences[groups == group] >= threshold, is_stocked[groups == group]
        right = called & is_right[groups == group]
        print(
            f"{group}: {right.sum()} of {stocked.sum()} stocked,",
            f"{called[~stocked].sum()} of {(~stocked).sum()} unstocked",
        )


def verdict(source: Path, street_set: Path, myntra: Path, *with_colourways: Path) -> None:
    cases = [*in_small_shops(source), *in_a_mixed_shop(source, street_set, myntra)]
    cases += in_other_colours(source)
    fit_verdict(cases + [case for each in with_colourways for case in among_colourways(each)])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        {"weights": weights, "verdict": verdict}[sys.argv[1]](*map(Path, sys.argv[2:]))
