"""Comparing methods on labelled queries."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from core.catalogue import Catalogue
from core.evaluation import eval_sets, misses, results
from core.evaluation.eval_sets import EvalSet
from core.evaluation.results import EvalResult
from core.jobs import Progress, silent
from core.methods.method import Method
from core.methods.registry import DEFAULT_METHOD, METHODS, make_methods
from core.photos.corruptions import KINDS
from core.searching.engine import Engine

SAMPLE_PRODUCTS = 500
SAMPLE_QUERIES = 50


@dataclass(frozen=True)
class MethodComparison:
    eval_set: EvalSet
    outcomes: list[EvalResult]


def evaluate(
    catalogue: Catalogue,
    queries: str | os.PathLike[str] | None = None,
    methods: Sequence[str] = (DEFAULT_METHOD,),
    *,
    settings: Mapping[str, Any] | None = None,
    sample: int | None = None,
    distortion: str | None = None,
    progress: Progress = silent,
) -> MethodComparison:
    """Ranks every query with every method, among all products or a seeded `sample` of them.

    `queries` is a table of `photo`, `product` and optional box columns. Without one, the
    catalogue's first query set serves, or else photos held out from it. A `distortion`, such as
    "phone" or "clutter", replaces each query with a simulated poor photo.
    """
    chosen = make_methods(list(METHODS) if "all" in methods else methods, settings)
    path = Path(queries) if queries else None
    whole = eval_sets.from_table(catalogue, path) if path else eval_sets.default(catalogue)
    eval_set = whole.sampled(sample).distorted(distortion)
    return MethodComparison(eval_set, compare([eval_set], chosen, progress))


def compare(
    sets: Sequence[EvalSet], methods: Sequence[Method], progress: Progress = silent
) -> list[EvalResult]:
    """One whole method after another. Each result is cached as soon as it is known."""
    seconds_left(sets, methods)
    found = []
    for method, each in product(methods, sets):
        name = ", ".join(filter(None, [method.title, each.distortion]))
        found.append(results.run(each, method, _named(name, progress)))
    misses.photo_colours(sets[0])
    return found


def by_distortion(eval_set: EvalSet) -> list[EvalSet]:
    """The set as it is, then under each kind of distortion."""
    return [eval_set.distorted(kind) for kind in (None, *KINDS)]


def seconds_left(sets: Sequence[EvalSet], methods: Sequence[Method]) -> float:
    """Roughly what sets of the same products would take on two cores.

    Refuses a method that is too heavy.
    """
    # Methods share their features, and those of one family their model.
    shared: dict[tuple[str, ...], float] = {}
    for method in methods:
        if left := [each for each in sets if results.known_result(each, method) is None]:
            cost = Engine.of(left[0].catalogue).cost(method, left[0].products)
            # Of extractors that go together, the first is the heavy one.
            features = getattr(method.query_extractor, "members", [method.query_extractor])[0]
            shared["fitting", getattr(method, "family", method.name)] = cost.learning_seconds
            shared["catalogue", features.identity] = cost.extraction_seconds
            for eval_set in left:
                shared[eval_set.identity, features.identity] = _reading_seconds(eval_set, method)
    return sum(shared.values())


def _reading_seconds(eval_set: EvalSet, method: Method) -> float:
    extractor = method.query_extractor
    if eval_set.distortion:  # To look for a copy's features would be to make the copy.
        return extractor.seconds_per_photo * len(eval_set.queries)
    return extractor.seconds_for([eval_set.region(query, method) for query in eval_set.queries])


def _named(name: str, progress: Progress) -> Progress:
    return lambda stage, done, total: progress(f"{name}: {stage}", done, total)
