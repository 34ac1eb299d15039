"""The interface of every retrieval method."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, Generic, Self

import numpy as np

from core.catalogue import Catalogue, Listing
from core.detection.garment import Garment
from core.features import Extractor, F
from core.index.index import Index
from core.index.view import Allowed
from core.jobs import Progress
from core.kinds import Kinds
from core.methods.adapter import QueryAdapter
from core.methods.evidence import MatchEvidence, Votes
from core.photos import Box

RANKING_PACKAGES = (
    "detection",
    "features",
    "index",
    "methods",
    "networks",
    "searching",
    "training",
)


@dataclass(frozen=True)
class Query(Generic[F]):
    """Only the `allowed` products compete, and at least `top` of them must get a score."""

    features: F
    allowed: Allowed
    top: int = 1
    words: np.ndarray | None = None
    box: Box | None = None
    garment: Garment | None = None
    """What was found in the `box`, unless that was drawn."""
    kinds: Kinds = 0
    """Those that the words ask for, if they name any."""
    adapter: QueryAdapter | None = None
    cue_weights: Mapping[str, float] | None = None


@dataclass(frozen=True)
class Scoring:
    """(n_products,) scores, higher is better. Those of products not allowed mean nothing.

    In a large catalogue, the products that the index did not propose score minus infinity.
    """

    scores: np.ndarray
    votes: Votes | None = None
    evidence: MatchEvidence | None = None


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
class Method(ABC, Generic[F]):
    """A dataclass of settings. `fit` learns a catalogue, and `score` ranks its products."""

    name: ClassVar[str]
    title: ClassVar[str]
    summary: ClassVar[str]
    paper: ClassVar[Mapping[str, Any]] = {}
    """The settings in which Stérin (2017) differs from the defaults."""
    uses_box: ClassVar[bool] = True
    judges: ClassVar[bool] = False
    """Whether it gives the evidence for a verdict, and learns from confirmed pairs."""

    @property
    @abstractmethod
    def query_extractor(self) -> Extractor[F]:
        """Gives the features that `score` takes."""

    @property
    def identity(self) -> str:
        """Changes with the settings, the features or the code that ranks."""
        return f"{self!r}/{self.query_extractor.identity}/{_code_digest()}"

    def cost(self, catalogue: Catalogue, products: Listing) -> Cost:
        return Cost()

    def fit(self, index: Index, products: Listing, progress: Progress) -> Self:
        """Learns `products`, which are all or some of the indexed catalogue's."""
        self.index_, self.products_ = index, products
        self.fit_seconds_ = self._fit(progress)
        return self

    @abstractmethod
    def _fit(self, progress: Progress) -> float:
        """Returns the seconds that fitting took, less feature extraction."""

    @abstractmethod
    def score(self, query: Query[F]) -> Scoring: ...


@cache
def _code_digest() -> str:
    core = Path(__file__).parents[1]
    sources = sorted(path for name in RANKING_PACKAGES for path in (core / name).rglob("*.py"))
    sources.append(core / "kinds.py")
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:16]
