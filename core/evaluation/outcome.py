"""Running one method on a trial, once: the outcome is cached."""

import time
from dataclasses import dataclass
from typing import Any

import numpy as np

from core import cache, metrics
from core.cache import Arrays
from core.evaluation.trial import Trial
from core.features.extraction import Region
from core.jobs import Progress, silent, tracked
from core.retrieval import lesson
from core.retrieval.fitted import fitted
from core.retrieval.framing import Reader, answer, vocabulary_of
from core.retrieval.match import Match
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


def rank_query(
    method: Method, region: Region, product_id: str, read: Reader
) -> tuple[int, np.ndarray]:
    """The true product's rank under a fitted method, and the leaders. It loses every tie."""
    products = method.products_
    scores = answer(method, region, np.ones(len(products), bool), read).scoring.scores
    true = products.positions[product_id]
    order = np.lexsort((np.arange(len(products)) == true, -scores))
    return metrics.rank_of(true, scores), order[:LEADERS]


def identity(trial: Trial, method: Method) -> str:
    """Of the method as this catalogue has tuned it."""
    learned = lesson.stamp(trial.catalogue) if isinstance(method, Match) else ()
    return f"{method.identity}/{learned}/{vocabulary_of(trial.catalogue)}"


def _key(trial: Trial, method: Method) -> str:
    return f"outcome/{trial.identity}/{identity(trial, method)}"


def _outcome(method: Method, arrays: Arrays) -> Outcome:
    return Outcome(method.name, arrays["ranks"], arrays["leaders"], *map(float, arrays["seconds"]))


def _run(trial: Trial, unfitted: Method, progress: Progress) -> Arrays:
    method = fitted(unfitted, trial.catalogue, trial.products, progress)
    regions = [trial.region(query, method) for query in trial.queries]
    # Boxed queries are extracted first, all together, which is quicker than one by one.
    extractor, boxed = method.query_extractor, [r for r in regions if r.box or not method.uses_box]
    for _ in tracked(extractor.cached(boxed, progress), len(boxed), "Reading queries", progress):
        pass
    extractor.load(progress)
    ranks, leaders, ranking, extraction = [], [], [], []
    with single_blas_thread():
        for i, query in enumerate(tracked(trial.queries, len(regions), "Ranking", progress)):
            start, read = time.perf_counter(), Reader(cached=i >= TIMED_EXTRACTIONS)
            rank, leading = rank_query(method, regions[i], query.product, read)
            ranking.append(time.perf_counter() - start - read.seconds)
            extraction.append(read.seconds)
            ranks.append(rank)
            leaders.append(leading)
    seconds = [method.fit_seconds_, np.median(extraction[:TIMED_EXTRACTIONS]), np.median(ranking)]
    return {"ranks": np.array(ranks), "leaders": np.array(leaders), "seconds": np.array(seconds)}
