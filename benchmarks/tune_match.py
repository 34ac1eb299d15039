"""Fits the weights of `match`'s cues on a tuning set: python -m benchmarks.tune_match SET

The weights maximise the softmax likelihood of the true product within each query's shortlist.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from core import import_products
from core.evaluation import trial
from core.retrieval.fitted import fitted
from core.retrieval.match import WEIGHTS, Match


def shortlists(source: Path, scratch: Path) -> tuple[np.ndarray, np.ndarray, int]:
    """The (queries, shortlist, cues) values and true places, and the number of all queries."""
    catalogue = import_products(source / "catalogue", scratch).catalogue
    tried = trial.from_table(catalogue, source / "queries.csv")
    method, everything = fitted(Match(), catalogue), np.ones(len(catalogue), bool)
    features = method.query_extractor.cached(
        [tried.region(query, method) for query in tried.queries]
    )
    cues, places = [], []
    for query, seen in zip(tried.queries, features, strict=True):
        evidence = method.score(seen, everything).evidence
        for place in np.flatnonzero(
            evidence["products"] == tried.products.positions[query.product]
        ):
            cues.append(np.stack([evidence[cue] for cue in WEIGHTS], axis=1))
            places.append(place)
    return np.array(cues, np.float64), np.array(places), len(tried.queries)


def main(source: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        cues, places, total = shortlists(source, Path(scratch))

    def loss(weights: np.ndarray) -> float:
        likelihoods = log_softmax(cues @ weights, axis=1)[np.arange(len(places)), places]
        return -likelihoods.mean() + 1e-5 * weights @ weights

    current = np.array(list(WEIGHTS.values()))
    best = minimize(loss, 50 * current, bounds=[(0, None)] * len(current)).x
    print(f"The shortlist holds the true product for {len(places)} of {total} queries.")
    for name, weights in {"current": current, "fitted": best / best.sum()}.items():
        top1 = np.count_nonzero((cues @ weights).argmax(axis=1) == places) / total
        print(name, dict(zip(WEIGHTS, weights.round(2).tolist(), strict=True)), f"top-1 {top1:.1%}")
    print(f"Fitted loss {loss(best):.3f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
