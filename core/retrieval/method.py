"""The interface of every retrieval method."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from core.cache import Arrays
from core.catalogue.listing import Listing
from core.catalogue.store import Catalogue
from core.features.extraction import Extractor
from core.jobs import Progress
from core.retrieval.settings import read_setting
from core.vectors import best_first

Allowed = NDArray[np.bool_]


@dataclass(frozen=True)
class Scoring:
    """(n_products,) scores, higher is better, and whatever shows how they came about.

    In a large catalogue, the products that the index did not propose score minus infinity.

    A method whose windows vote gives their `boxes`, and in `choices` the position of the product
    that each chose (-1 for none).
    """

    scores: np.ndarray
    evidence: Arrays = field(default_factory=dict)
    confidence: float | None = None
    """The chance that the best product is the very one shown, where the method is calibrated."""

    def best(self, allowed: Allowed) -> float:
        return float(self.scores.max(where=allowed, initial=-np.inf))

    def leaders(self, allowed: Allowed, count: int) -> np.ndarray:
        """The positions of the best allowed products, best first."""
        scored = np.flatnonzero(allowed & (self.scores != -np.inf))
        return scored[best_first(self.scores[scored], count)]


@dataclass(frozen=True)
class Cost:
    """What fitting still takes, roughly, on two cores. Cached work costs nothing."""

    extraction_seconds: float = 0
    learning_seconds: float = 0
    bytes: int = 0

    @property
    def seconds(self) -> float:
        return self.extraction_seconds + self.learning_seconds


@dataclass
class Method(ABC):
    """A dataclass of settings. `fit` learns a catalogue, and `score` ranks its products."""

    name: ClassVar[str]
    title: ClassVar[str]
    summary: ClassVar[str]
    paper: ClassVar[Mapping[str, Any]] = {}
    """The settings in which the first paper differs from the defaults."""
    uses_box: ClassVar[bool] = True

    def __post_init__(self) -> None:
        for declared in fields(self):
            setattr(self, declared.name, read_setting(declared, getattr(self, declared.name)))

    @property
    @abstractmethod
    def query_extractor(self) -> Extractor:
        """Gives the features that `score` takes."""

    @property
    def identity(self) -> str:
        """Changes with the settings, the features or the methods' code."""
        return f"{self!r}/{self.query_extractor.identity}/{_code_digest()}"

    @abstractmethod
    def cost(self, catalogue: Catalogue, products: Listing) -> Cost: ...

    def fit(self, catalogue: Catalogue, products: Listing, progress: Progress) -> Self:
        """Learns `products`, which are all or some of the catalogue's."""
        self.catalogue_, self.products_ = catalogue, products
        self.fit_seconds_ = self._fit(catalogue, progress)
        return self

    @abstractmethod
    def _fit(self, catalogue: Catalogue, progress: Progress) -> float:
        """Returns the seconds that fitting took, less feature extraction."""

    @abstractmethod
    def score(self, query: Arrays, allowed: Allowed) -> Scoring:
        """Only the allowed products compete; the scores of the others mean nothing."""

    def score_top(self, query: Arrays, allowed: Allowed, top: int) -> Scoring:
        """The same, where at least `top` products must have a score."""
        return self.score(query, allowed)


@cache
def _code_digest() -> str:
    sources = sorted(Path(__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:16]
