"""Studying where a method fails."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from core import cache, metrics
from core.catalogue.records import LabelledQuery, Product
from core.evaluation.outcome import Outcome, identity, rank_query
from core.evaluation.trial import Trial
from core.features.colour_names import NAMES, MainColour
from core.features.extraction import Region
from core.photos.box import EDGES, Box
from core.retrieval.fitted import fitted
from core.retrieval.framing import Reader
from core.retrieval.method import Method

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
    trial: Trial, outcome: Outcome, beyond: int, found_by: Outcome | None = None
) -> list[Miss]:
    """Queries ranked beyond that rank, the nearest first; only those that `found_by` gets."""
    missed = outcome.ranks > beyond
    if found_by:
        missed &= found_by.ranks <= beyond
    found = [
        Miss(
            trial.queries[i],
            trial.products[trial.queries[i].product],
            int(outcome.ranks[i]),
            tuple(trial.products.products[j] for j in outcome.leaders[i, : outcome.ranks[i] - 1]),
        )
        for i in np.flatnonzero(missed).tolist()
    ]
    return sorted(found, key=lambda miss: miss.rank)


def mean_rank(missed: Sequence[Miss]) -> float | None:
    return float(np.mean([miss.rank for miss in missed])) if missed else None


def miss_rates(trial: Trial, outcome: Outcome, beyond: int, field: str) -> list[MissRate]:
    """By the true product's value of `field`, or by PHOTO_COLOUR; the worst first."""
    if field == PHOTO_COLOUR:
        groups = photo_colours(trial)
    else:
        groups = [trial.products[q.product].fields.get(field, "(none)") for q in trial.queries]
    missed = defaultdict(list)
    for group, rank in zip(groups, outcome.ranks.tolist(), strict=True):
        missed[group].append(rank > beyond)
    rates = [MissRate(group, sum(flags), len(flags)) for group, flags in missed.items()]
    return sorted(rates, key=lambda rate: (-rate.rate, -rate.queries))


def photo_colours(trial: Trial) -> list[str]:
    photos = [trial.products[query.product].photos[0] for query in trial.queries]
    found = MainColour().cached([Region.stored(trial.catalogue, photo) for photo in photos])
    return [NAMES[int(features["name"])] for features in found]


def rank_with_box(trial: Trial, method: Method, query: LabelledQuery, box: Box) -> int:
    def compute() -> cache.Arrays:
        ready = fitted(method, trial.catalogue, trial.products)
        return {"rank": np.array(rank_query(ready, region, query.product, Reader(cached=True))[0])}

    region = trial.region(replace(query, box=box), method)
    asked = f"{query.photo}/{query.product}/{region.box}"
    key = f"rank/{trial.products.identity}/{identity(trial, method)}/{asked}"
    return int(cache.cached(key, compute)["rank"])


def adjusted_accuracy(trial: Trial, method: Method, outcome: Outcome, k: int) -> float:
    """Top-k with each redrawn box in place of the original."""
    ranks = [
        rank_with_box(trial, method, query, query.adjusted_box) if query.adjusted_box else rank
        for query, rank in zip(trial.queries, outcome.ranks, strict=True)
    ]
    return metrics.top_k(ranks, k)


def known_causes(trial: Trial) -> list[str]:
    return list(dict.fromkeys([*CAUSES, *(tag for query in trial.queries for tag in query.tags)]))


def notes_table(trial: Trial, outcome: Outcome) -> list[dict[str, object]]:
    """Each query with its rank and tags. Its box is the redrawn one, where there is one."""
    return [
        {
            "photo": query.name,
            "product": query.product,
            **dict(zip(EDGES, query.adjusted_box or query.box or [""] * 4, strict=True)),
            "original_box": str(query.box or ""),
            f"rank_by_{outcome.method}": int(rank),
            "tags": "; ".join(query.tags),
        }
        for query, rank in zip(trial.queries, outcome.ranks, strict=True)
    ]
