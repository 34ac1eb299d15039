"""Comparing methods on labelled queries."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from core.catalogue.store import Catalogue
from core.evaluation import outcome, trial
from core.jobs import Progress, silent
from core.retrieval.registry import DEFAULT_METHOD, make_method


@dataclass(frozen=True)
class Comparison:
    trial: trial.Trial
    outcomes: list[outcome.Outcome]


def evaluate(
    catalogue: Catalogue,
    queries: str | os.PathLike[str],
    methods: Sequence[str] = (DEFAULT_METHOD,),
    *,
    settings: Mapping[str, Any] | None = None,
    progress: Progress = silent,
) -> Comparison:
    """`queries` is a table of `photo`, `product` and optional box columns."""
    chosen = [make_method(name, settings) for name in methods]
    tried = trial.from_table(catalogue, Path(queries))
    return Comparison(tried, [outcome.run(tried, method, progress) for method in chosen])
