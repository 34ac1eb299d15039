"""Fits `match` on a tuning set: python -m benchmarks.tune_match SET [weights|confidence]

The weights maximise the softmax likelihood of the true product within each query's shortlist. The
confidence is a logistic regression over shops of 1 to 250 of the set's products, each asked as
often for what it lacks as for what it stocks. Queries come boxed, unboxed and distorted.
"""

import sys
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.linear_model import LogisticRegression

from benchmarks.harness import pipeline
from core import Catalogue, import_products
from core.features.extraction import Region
from core.methods.evidence import MatchEvidence
from core.networks.backbone import BACKBONE
from core.photos.corruptions import corrupt
from core.photos.photo import read_photo
from core.searching.confidence import confidence_features
from core.sources.query_tables import read_query_table

WEIGHTS = BACKBONE.calibration.cue_weights
# Tilt and hard JPEG are kept out, to test on.
TRAINED_KINDS = ("small", "blur", "light", "tint")
FORMS = ("boxed", "unboxed", "distorted")
SHOPS = {1: 20, 3: 12, 10: 12, 30: 6, 100: 3, 250: 4}
FALSE_MATCHES = 0.035


@cache
def queries(source: Path, form: str) -> dict[str, Region]:
    regions = {}
    for row in read_query_table(source / "queries.csv", labelled=True):
        photo, box = read_photo(row.path), None if form == "unboxed" else row.box
        for kind in TRAINED_KINDS if form == "distorted" else ():
            photo, box = corrupt(photo, box, kind)
        regions[row.product] = Region.of(photo, box)
    return regions


def cues_for(catalogue: Catalogue, region: Region) -> MatchEvidence:
    return pipeline(catalogue).scored(region)[1].evidence


def fit_weights(source: Path, scratch: Path) -> None:
    catalogue = import_products(source / "catalogue", scratch / "all").catalogue
    cues, places, forms = [], [], []
    for form in FORMS:
        for product, region in queries(source, form).items():
            found = cues_for(catalogue, region)
            for place in np.flatnonzero(found.products == catalogue.products.positions[product]):
                cues.append(np.stack([getattr(found.cues, cue) for cue in WEIGHTS], axis=1))
                places.append(place)
                forms.append(form)
    cues, places, forms = np.array(cues, np.float64), np.array(places), np.array(forms)

    def loss(weights: np.ndarray) -> float:
        likelihoods = log_softmax(cues @ weights, axis=1)[np.arange(len(places)), places]
        return -likelihoods.mean() + 1e-6 * weights @ weights

    current = np.array(list(WEIGHTS.values()))
    best = minimize(loss, 100 * current, bounds=[(0, None)] * len(current)).x
    for name, weights in {"current": current, "fitted": best / best.sum()}.items():
        print(name, dict(zip(WEIGHTS, weights.round(2).tolist(), strict=True)))
        is_first = (cues @ weights).argmax(axis=1) == places
        for form in FORMS:
            print(f"  {form}: top-1 {is_first[forms == form].sum() / len(catalogue):.1%}")
    print(f"Fitted loss {loss(best):.3f}")


def samples(source: Path, scratch: Path) -> Iterator[tuple[dict[str, float], int, str, bool, bool]]:
    """The features, the shop's size, the query's form, whether it is stocked, and whether found."""
    rng, paths = np.random.default_rng(0), sorted((source / "catalogue").iterdir())
    for size, shops in SHOPS.items():
        for number in range(shops):
            drawn = rng.permutation(paths)[: 2 * size]
            catalogue = Catalogue.create(scratch / f"{size}-{number}")
            for path in drawn[:size]:
                catalogue.add(path.stem, path)
            for path in drawn:
                form = rng.choice(FORMS, p=[0.4, 0.4, 0.2])
                cues = cues_for(catalogue, queries(source, form)[path.stem])
                top = catalogue.products.products[cues.products[cues.ranking[0]]]
                features = confidence_features(cues, size)
                yield features, size, form, path.stem in catalogue.products, top.id == path.stem


def fit_confidence(source: Path, scratch: Path) -> None:
    features, *columns = zip(*samples(source, scratch), strict=True)
    sizes, forms, stocked, found = map(np.array, columns)
    values = np.array([list(each.values()) for each in features])
    mean, spread = values.mean(axis=0), values.std(axis=0) + 1e-9
    model = LogisticRegression(C=0.3).fit((values - mean) / spread, found)
    coefficients = model.coef_[0] / spread
    coefficients[0] = model.intercept_[0] - coefficients[1:] @ mean[1:]
    chances = model.predict_proba((values - mean) / spread)[:, 1]
    is_usual = (sizes == max(SHOPS)) & (forms != "distorted")
    threshold = np.quantile(chances[is_usual & ~stocked], 1 - FALSE_MATCHES)
    print(
        "confidence_weights =", dict(zip(features[0], coefficients.round(2).tolist(), strict=True))
    )
    print(f"match_threshold = {threshold:.2f}")
    groups = {f"{size} products": sizes == size for size in SHOPS}
    for name, group in (groups | {form: forms == form for form in FORMS}).items():
        called = chances[group] >= threshold
        print(
            f"{name}: {(called & found[group])[stocked[group]].mean():.1%} of stocked, "
            f"{called[~stocked[group]].mean():.1%} of unstocked"
        )


if __name__ == "__main__":
    fits = {"weights": fit_weights, "confidence": fit_confidence}
    for chosen in sys.argv[2:] or fits:
        with tempfile.TemporaryDirectory() as folder:
            fits[chosen](Path(sys.argv[1]), Path(folder))
