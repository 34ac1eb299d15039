"""Studying where a method fails."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from core import cache, metrics
from core.catalogue import LabelledQuery, Product
from core.evaluation.eval_sets import EvalSet
from core.evaluation.results import EvalResult, identity, pipeline_for, rank_query
from core.features import Region
from core.features.colour_names import ColourName
from core.methods.method import Method
from core.photos.box import EDGES, Box

CAUSES = ("Body shape or occlusion", "Pose", "The box", "Fine detail")
PHOTO_COLOUR = "Colour, read from the photo"


@dataclass(frozen=True)
class Miss:
    query: LabelledQuery
    product: Product
    rank: int
    outranked_by: tuple[Product, ...]


@dataclass(frozen=True)
class MissRate:
    group: str
    misses: int
    queries: int

    @property
    def rate(self) -> float:
        return self.misses / self.queries


def misses(
    eval_set: EvalSet, result: EvalResult, beyond: int, found_by: EvalResult | None = None
) -> list[Miss]:
    """Queries ranked beyond that rank, the nearest first; only those that `found_by` gets."""
    missed = result.ranks > beyond
    if found_by:
        missed &= found_by.ranks <= beyond
    found = [
        Miss(
            eval_set.queries[i],
            eval_set.products[eval_set.queries[i].product],
            int(result.ranks[i]),
            tuple(eval_set.products.products[j] for j in result.top_k[i, : result.ranks[i] - 1]),
        )
        for i in np.flatnonzero(missed).tolist()
    ]
    return sorted(found, key=lambda miss: miss.rank)


def mean_rank(missed: Sequence[Miss]) -> float | None:
    return float(np.mean([miss.rank for miss in missed])) if missed else None


def miss_rates(eval_set: EvalSet, result: EvalResult, beyond: int, field: str) -> list[MissRate]:
    """By the true product's value of `field`, or by PHOTO_COLOUR; the worst first."""
    if field == PHOTO_COLOUR:
        groups = photo_colours(eval_set)
    else:
        groups = [
            eval_set.products[q.product].fields.get(field, "(none)") for q in eval_set.queries
        ]
    missed = defaultdict(list)
    for group, rank in zip(groups, result.ranks.tolist(), strict=True):
        missed[group].append(rank > beyond)
    rates = [MissRate(group, sum(flags), len(flags)) for group, flags in missed.items()]
    return sorted(rates, key=lambda rate: (-rate.rate, -rate.queries))


def photo_colours(eval_set: EvalSet) -> list[str]:
    photos = [eval_set.products[query.product].photos[0] for query in eval_set.queries]
    return list(ColourName().cached(Region.all_stored(eval_set.catalogue, photos)))


def rank_with_box(eval_set: EvalSet, method: Method, query: LabelledQuery, box: Box) -> int:
    def compute() -> int:
        return rank_query(pipeline_for(eval_set, method), region, query.product)[0]

    region = eval_set.region(replace(query, box=box), method)
    asked = f"{query.photo}/{query.product}/{region.box}"
    key = f"rank/{eval_set.products.identity}/{identity(eval_set, method)}/{asked}"
    return cache.cached(key, int, compute)


def adjusted_accuracy(eval_set: EvalSet, method: Method, result: EvalResult, k: int) -> float:
    """Top-k with each redrawn box in place of the original."""
    ranks = [
        rank_with_box(eval_set, method, query, query.adjusted_box) if query.adjusted_box else rank
        for query, rank in zip(eval_set.queries, result.ranks, strict=True)
    ]
    return metrics.top_k_accuracy(ranks, k)


def known_causes(eval_set: EvalSet) -> list[str]:
    return list(
        dict.fromkeys([*CAUSES, *(tag for query in eval_set.queries for tag in query.tags)])
    )


def notes_table(eval_set: EvalSet, result: EvalResult) -> list[dict[str, object]]:
    """Each query with its rank and tags. Its box is the redrawn one, where there is one."""
    return [
        {
            "photo": query.name,
            "product": query.product,
            **dict(zip(EDGES, query.adjusted_box or query.box or [""] * 4, strict=True)),
            "original_box": str(query.box or ""),
            f"rank_by_{result.method}": int(rank),
            "tags": "; ".join(query.tags),
        }
        for query, rank in zip(eval_set.queries, result.ranks, strict=True)
    ]
