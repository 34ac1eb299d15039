"""Comparing methods on labelled queries."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from core.catalogue.store import Catalogue
from core.evaluation import misses, outcome, trial
from core.jobs import Progress, silent
from core.photos.snapshots import KINDS
from core.retrieval.fitted import cost_of
from core.retrieval.method import Method
from core.retrieval.registry import DEFAULT_METHOD, METHODS, make_methods

SAMPLE_PRODUCTS = 500
SAMPLE_QUERIES = 50


@dataclass(frozen=True)
class Comparison:
    trial: trial.Trial
    outcomes: list[outcome.Outcome]


def evaluate(
    catalogue: Catalogue,
    queries: str | os.PathLike[str] | None = None,
    methods: Sequence[str] = (DEFAULT_METHOD,),
    *,
    settings: Mapping[str, Any] | None = None,
    sample: int | None = None,
    distortion: str | None = None,
    progress: Progress = silent,
) -> Comparison:
    """Ranks every query with every method, among all products or a seeded `sample` of them.

    `queries` is a table of `photo`, `product` and optional box columns. Without one, the
    catalogue's first query set serves, or else photos held out from it. A `distortion`, such as
    "phone" or "clutter", replaces each query with a simulated poor photo.
    """
    chosen = make_methods(list(METHODS) if "all" in methods else methods, settings)
    tried = trial.from_table(catalogue, Path(queries)) if queries else trial.default(catalogue)
    tried = tried.sampled(sample).distorted(distortion)
    return Comparison(tried, compare(tried, chosen, progress))


def compare(
    tried: trial.Trial, methods: Sequence[Method], progress: Progress = silent
) -> list[outcome.Outcome]:
    """Each outcome is cached as soon as it is known, so pages can show it while the rest run."""
    seconds_left([tried], methods)
    outcomes = [outcome.run(tried, method, _named(method.title, progress)) for method in methods]
    misses.photo_colours(tried)
    return outcomes


def by_distortion(tried: trial.Trial) -> list[trial.Trial]:
    """The trial as it is, then under each kind of distortion."""
    return [tried.distorted(kind) for kind in (None, *KINDS)]


def compare_each(
    trials: Sequence[trial.Trial], methods: Sequence[Method], progress: Progress = silent
) -> None:
    """Caches every method's outcome on every trial, one whole method after another."""
    seconds_left(trials, methods)
    for method, tried in product(methods, trials):
        name = f"{method.title}, {tried.distortion or 'undistorted'}"
        outcome.run(tried, method, _named(name, progress))


def seconds_left(trials: Sequence[trial.Trial], methods: Sequence[Method]) -> float:
    """Roughly what trials of the same products would take on two cores.

    Refuses a method that is too heavy.
    """
    # Methods share their features, and those of one family their model.
    shared: dict[tuple[str, ...], float] = {}
    for method in methods:
        if left := [tried for tried in trials if outcome.known_outcome(tried, method) is None]:
            cost = cost_of(method, left[0].catalogue, left[0].products)
            # Of extractors that go together, the first is the heavy one.
            features = getattr(method.query_extractor, "members", [method.query_extractor])[0]
            shared["fitting", getattr(method, "family", method.name)] = cost.learning_seconds
            shared["catalogue", features.identity] = cost.extraction_seconds
            for tried in left:
                shared[tried.identity, features.identity] = _reading_seconds(tried, method)
    return sum(shared.values())


def _reading_seconds(tried: trial.Trial, method: Method) -> float:
    extractor = method.query_extractor
    if tried.distortion:  # To look for a copy's features would be to make the copy.
        return extractor.seconds_a_photo * len(tried.queries)
    return extractor.seconds_for([tried.region(query, method) for query in tried.queries])


def _named(name: str, progress: Progress) -> Progress:
    return lambda stage, done, total: progress(f"{name}: {stage}", done, total)
