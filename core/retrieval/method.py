"""The interface of every retrieval method."""

import hashlib
import time
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from core.cache import Arrays
from core.catalogue.listing import Listing
from core.catalogue.store import Catalogue
from core.features.extraction import Extractor
from core.jobs import Progress

Allowed = NDArray[np.bool_]


@dataclass(frozen=True)
class Scoring:
    """(n_products,) scores, higher is better, and whatever shows how they came about."""

    scores: np.ndarray
    evidence: Arrays = field(default_factory=dict)


@dataclass
class Method(ABC):
    """A dataclass of settings. `fit` learns a catalogue, and `score` ranks its products."""

    name: ClassVar[str]
    title: ClassVar[str]
    summary: ClassVar[str]

    @property
    @abstractmethod
    def query_extractor(self) -> Extractor:
        """Gives the features that `score` takes."""

    @property
    def identity(self) -> str:
        """Changes with the settings, the features or the methods' code."""
        return f"{self!r}/{self.query_extractor.identity}/{_code_digest()}"

    def fit(self, catalogue: Catalogue, products: Listing, progress: Progress) -> Self:
        """Learns `products`, which are all or some of the catalogue's."""
        self.products_ = products
        start = time.perf_counter()
        self._fit(catalogue, progress)
        self.fit_seconds_ = time.perf_counter() - start
        return self

    @abstractmethod
    def _fit(self, catalogue: Catalogue, progress: Progress) -> None: ...

    @abstractmethod
    def score(self, query: Arrays, allowed: Allowed) -> Scoring:
        """Only the allowed products compete; the scores of the others mean nothing."""


@cache
def _code_digest() -> str:
    sources = sorted(Path(__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:16]
