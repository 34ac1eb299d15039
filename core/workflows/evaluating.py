"""Comparing methods on labelled queries."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from core.catalogue.store import Catalogue
from core.evaluation import misses, outcome, trial
from core.jobs import Progress, silent
from core.retrieval.fitted import cost_of
from core.retrieval.method import Method
from core.retrieval.registry import DEFAULT_METHOD, METHODS, make_methods

SAMPLE_PRODUCTS = 500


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
    progress: Progress = silent,
) -> Comparison:
    """Ranks every query with every method, among all products or a seeded `sample` of them.

    `queries` is a table of `photo`, `product` and optional box columns. Without one, the
    catalogue's first query set serves, or else photos held out from it.
    """
    chosen = make_methods(list(METHODS) if "all" in methods else methods, settings)
    tried = trial.from_table(catalogue, Path(queries)) if queries else trial.default(catalogue)
    tried = tried.sampled(sample)
    return Comparison(tried, compare(tried, chosen, progress))


def compare(
    tried: trial.Trial, methods: Sequence[Method], progress: Progress = silent
) -> list[outcome.Outcome]:
    """Each outcome is cached as soon as it is known, so pages can show it while the rest run."""
    seconds_left(tried, methods)
    outcomes = [outcome.run(tried, method, _named(method, progress)) for method in methods]
    misses.photo_colours(tried)
    return outcomes


def seconds_left(tried: trial.Trial, methods: Sequence[Method]) -> float:
    """Roughly what `compare` would take on two cores. Refuses a method that is too heavy."""
    reading: dict[str, float] = {}
    fitting: dict[str, float] = {}
    for method in methods:
        if outcome.known_outcome(tried, method) is None:
            cost = cost_of(method, tried.catalogue, tried.products)
            regions = [tried.region(query, method) for query in tried.queries]
            # Methods share their features, and those of one family their model.
            seconds = method.query_extractor.seconds_for(regions) + cost.extraction_seconds
            reading[method.query_extractor.identity] = seconds
            fitting[getattr(method, "family", method.name)] = cost.learning_seconds
    return sum(reading.values()) + sum(fitting.values())


def _named(method: Method, progress: Progress) -> Progress:
    return lambda stage, done, total: progress(f"{method.title}: {stage}", done, total)
