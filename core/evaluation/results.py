"""Running one method on a set of queries, once: the result is cached."""

import time
from dataclasses import dataclass, replace
from statistics import median
from typing import Any

import numpy as np

from core import cache, metrics
from core.evaluation.eval_sets import EvalSet
from core.features import Region
from core.files import stamp
from core.jobs import Progress, silent, tracked
from core.methods.method import Method
from core.searching.engine import Engine
from core.searching.pipeline import Pipeline
from core.threads import single_blas_thread

TOP_KS = (1, 3, 5, 10)
TIMED_EXTRACTIONS = 3


@dataclass(frozen=True)
class EvalResult:
    """For each query: its true product's rank, and the positions of the leading products."""

    method: str
    ranks: np.ndarray
    top_k: np.ndarray
    fit_seconds: float
    extraction_seconds: float
    ranking_seconds: float

    def top(self, k: int) -> float:
        return metrics.top_k_accuracy(self.ranks, k)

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


def known_result(eval_set: EvalSet, method: Method) -> EvalResult | None:
    return cache.load(_key(eval_set, method), EvalResult)


def run(eval_set: EvalSet, method: Method, progress: Progress = silent) -> EvalResult:
    return cache.cached(
        _key(eval_set, method), EvalResult, lambda: _run(eval_set, method, progress)
    )


def pipeline_for(eval_set: EvalSet, method: Method, progress: Progress = silent) -> Pipeline:
    engine, products = Engine.of(eval_set.catalogue), eval_set.products
    fitted = engine.fitted(method, products, progress)
    return Pipeline(engine, fitted, products.matching(None), cached=True)


def rank_query(pipeline: Pipeline, region: Region, product_id: str) -> tuple[int, np.ndarray]:
    """The true product's rank, and the positions of the first products. It loses every tie."""
    scores = pipeline.scored(region)[1].scores
    true = pipeline.method.products_.positions[product_id]
    order = np.lexsort((np.arange(len(scores)) == true, -scores))
    return metrics.rank_of(true, scores), order[: max(TOP_KS)]


def identity(eval_set: EvalSet, method: Method) -> str:
    """Of the method as this catalogue has tuned it."""
    engine = Engine.of(eval_set.catalogue)
    learned = stamp(engine.history_path) if method.judges else ()
    return f"{method.identity}/{learned}/{engine.vocabulary}"


def _key(eval_set: EvalSet, method: Method) -> str:
    return f"result/{eval_set.identity}/{identity(eval_set, method)}"


def _run(eval_set: EvalSet, method: Method, progress: Progress) -> EvalResult:
    ready, queries = pipeline_for(eval_set, method, progress), eval_set.queries
    regions = [eval_set.region(query, method) for query in queries]
    boxed = [region for region in regions if region.box or not method.uses_box]
    method.query_extractor.fill_cache(boxed, "Reading queries", progress)
    method.query_extractor.load(progress)
    found, ranking, extraction = [], [], []
    with single_blas_thread():
        for i, query in enumerate(tracked(queries, len(queries), "Ranking", progress)):
            start, pipeline = time.perf_counter(), replace(ready, cached=i >= TIMED_EXTRACTIONS)
            found.append(rank_query(pipeline, regions[i], query.product))
            ranking.append(time.perf_counter() - start - pipeline.extraction_seconds)
            extraction.append(pipeline.extraction_seconds)
    ranks, top_k = map(np.array, zip(*found, strict=True))
    seconds = (ready.method.fit_seconds_, median(extraction[:TIMED_EXTRACTIONS]), median(ranking))
    return EvalResult(method.name, ranks, top_k, *seconds)
