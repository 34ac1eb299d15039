"""Running one method on a trial, once: the outcome is cached."""

import time
from dataclasses import dataclass
from typing import Any

import numpy as np

from core import cache, metrics
from core.cache import Arrays
from core.evaluation.trial import Trial
from core.jobs import Progress, silent, tracked
from core.retrieval.fitted import fitted
from core.retrieval.method import Method
from core.threads import single_blas_thread

TOP_KS = (1, 3, 5, 10)
LEADERS = 10
TIMED_EXTRACTIONS = 3


@dataclass(frozen=True)
class Outcome:
    """For each query: its true product's rank, and the positions of the leading products."""

    method: str
    ranks: np.ndarray
    leaders: np.ndarray
    fit_seconds: float
    extraction_seconds: float
    ranking_seconds: float

    def top(self, k: int) -> float:
        return metrics.top_k(self.ranks, k)

    def interval(self, k: int) -> tuple[float, float]:
        return metrics.wilson_interval(self.top(k), len(self.ranks))

    @property
    def request_seconds(self) -> float:
        return self.extraction_seconds + self.ranking_seconds

    def as_json(self) -> dict[str, Any]:
        return {
            "method": self.method,
            **{f"top{k}": self.top(k) for k in TOP_KS},
            **{f"top{k}_interval": list(self.interval(k)) for k in TOP_KS},
            "mean_rank": float(self.ranks.mean()),
            "queries": len(self.ranks),
            "fit_seconds": self.fit_seconds,
            "request_seconds": self.request_seconds,
            "ranking_seconds": self.ranking_seconds,
        }


def known_outcome(trial: Trial, method: Method) -> Outcome | None:
    arrays = cache.load(_key(trial, method))
    return _outcome(method, arrays) if arrays else None


def run(trial: Trial, method: Method, progress: Progress = silent) -> Outcome:
    return _outcome(
        method, cache.cached(_key(trial, method), lambda: _run(trial, method, progress))
    )


def rank_query(method: Method, features: Arrays, product_id: str) -> tuple[int, np.ndarray]:
    """The true product's rank under a fitted method, and the leaders. It loses every tie."""
    products = method.products_
    scores = method.score(features, np.ones(len(products), bool)).scores
    true = products.positions[product_id]
    order = np.lexsort((np.arange(len(products)) == true, -scores))
    return metrics.rank_of(true, scores), order[:LEADERS]


def _key(trial: Trial, method: Method) -> str:
    return f"outcome/{trial.identity}/{method.identity}"


def _outcome(method: Method, arrays: Arrays) -> Outcome:
    return Outcome(method.name, arrays["ranks"], arrays["leaders"], *map(float, arrays["seconds"]))


def _run(trial: Trial, unfitted: Method, progress: Progress) -> Arrays:
    method = fitted(unfitted, trial.catalogue, trial.products, progress)
    extractor, regions = (
        method.query_extractor,
        [trial.region(query, method) for query in trial.queries],
    )
    # Features are all extracted first, so that ranking is timed on an idle machine.
    for _ in tracked(
        extractor.cached(regions, progress), len(regions), "Reading queries", progress
    ):
        pass
    extractor.load(progress)
    ranks, leaders, ranking, extraction = [], [], [], []
    with single_blas_thread():
        for region in regions[:TIMED_EXTRACTIONS]:
            start = time.perf_counter()
            extractor.extract([region])
            extraction.append(time.perf_counter() - start)
        queries = tracked(trial.queries, len(regions), "Ranking", progress)
        for query, features in zip(queries, extractor.cached(regions), strict=True):
            start = time.perf_counter()
            rank, leading = rank_query(method, features, query.product)
            ranking.append(time.perf_counter() - start)
            ranks.append(rank)
            leaders.append(leading)
    seconds = [method.fit_seconds_, np.median(extraction), np.median(ranking)]
    return {"ranks": np.array(ranks), "leaders": np.array(leaders), "seconds": np.array(seconds)}
