"""What the first paper's window methods share: their features, and how windows vote."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from core.cache import Arrays
from core.features import appearance
from core.features.extraction import Extractor
from core.features.windowed import STAGES, InceptionWindows, stage_features
from core.jobs import Progress
from core.retrieval.learned import LearnedMethod
from core.retrieval.method import Allowed, Scoring
from core.retrieval.projection import learn_projection, projected
from core.retrieval.settings import setting

LEAST_WEIGHT = 0.15


@dataclass(frozen=True)
class CatalogueWindows:
    """(n, dim) features, and the (n,) positions of their products, in runs."""

    features: np.ndarray
    owners: np.ndarray


@dataclass
class OnWindows(LearnedMethod):
    """The settings and features of a method that sees a photo as a set of windows."""

    paper: ClassVar[Mapping[str, Any]] = {
        "shares": (0.25,),
        "side": 299,
        "stages": "last",
        "skip_blank": False,
        "distortions": 0,
        "dimensions": 0,
        "focus": 0.0,
    }

    network: str = setting("inception", "inception", "siglip")
    shares: tuple[float, ...] = setting((0.25, 0.4), 0.1, 1)
    stride: float = setting(0.5, 0.2, 2)
    side: int = setting(139, 75, 512)
    stages: str = setting("middle", *STAGES)
    skip_blank: bool = setting(True)
    distortions: int = setting(0, 0, 4)
    quantised: bool = setting(True)
    dimensions: int = setting(256, 0, 768)
    focus: float = setting(0.2, 0, 10)

    @property
    def query_extractor(self) -> Extractor:
        return self._windows(of_product=False)

    @property
    def catalogue_extractor(self) -> Extractor:
        return self._windows(of_product=True)

    def _windows(self, *, of_product: bool) -> Extractor:
        if self.network == "siglip":
            return appearance.PRODUCT if of_product else appearance.QUERY
        windows = InceptionWindows(self.shares, self.stride, self.side, quantised=self.quantised)
        if of_product:
            return replace(windows, skip_blank=self.skip_blank, distortions=self.distortions)
        return windows

    def _features(self, photo: Arrays, rows: np.ndarray | slice = np.s_[:]) -> np.ndarray:
        if self.network == "siglip":
            return photo["patches"][rows].astype(np.float32)
        return stage_features(photo["windows"][rows], self.stages, normalised=bool(self.dimensions))

    def _projected(self, photos: list[Arrays]) -> tuple[Arrays, np.ndarray]:
        """A projection learned from the photos' windows, and all those windows under it."""
        features = np.concatenate([self._features(photo) for photo in photos])
        model = learn_projection(features, self.dimensions)
        return model, projected(model, features)

    def _heard(self, query: Arrays) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Which windows are central enough to count, their features, and weights that sum to 1."""
        weights = _centre_weights(query["boxes"], self.focus)
        heard = weights >= LEAST_WEIGHT
        features = projected(self.model_, self._features(query, heard))
        return heard, features, weights[heard] / weights[heard].sum()


@dataclass
class WindowMethod(OnWindows):
    """It looks at each window's features, and not at where the window lies."""

    def score(self, query: Arrays, allowed: Allowed) -> Scoring:
        heard, features, weights = self._heard(query)
        scoring = self._score_windows(features, weights, allowed)
        return Scoring(scoring.scores, scoring.evidence | {"boxes": query["boxes"][heard]})

    def _learn(self, photos: list[Arrays], progress: Progress) -> Arrays:
        model, features = self._projected(photos)
        owners = np.repeat(self.products_.owners, [len(photo["boxes"]) for photo in photos])
        return model | self._learn_windows(CatalogueWindows(features, owners), progress)

    @abstractmethod
    def _learn_windows(self, windows: CatalogueWindows, progress: Progress) -> Arrays: ...

    @abstractmethod
    def _score_windows(self, query: np.ndarray, weights: np.ndarray, allowed: Allowed) -> Scoring:
        """Takes the (n, dim) features of the query's windows, and (n,) weights that sum to 1."""


def majority(affinities: np.ndarray, weights: np.ndarray, allowed: Allowed) -> Scoring:
    """Each window votes once, by its row of (n, n_products) affinities. Their mean breaks ties."""
    choices = _choices(affinities, allowed)
    mean = weights @ affinities.astype(np.float64)
    # Less than any one vote, so that it cannot overturn one.
    tie_break = 0.01 * weights.min() * (mean - mean.min()) / (np.ptp(mean) or 1)
    return Scoring(np.bincount(choices, weights, len(allowed)) + tie_break, {"choices": choices})


def average(probabilities: np.ndarray, weights: np.ndarray, allowed: Allowed) -> Scoring:
    """The mean of the windows' (n, n_products) probabilities."""
    return Scoring(weights @ probabilities, {"choices": _choices(probabilities, allowed)})


def _choices(affinities: np.ndarray, allowed: Allowed) -> np.ndarray:
    return np.where(allowed, affinities, -np.inf).argmax(axis=1)


def offsets(boxes: np.ndarray) -> np.ndarray:
    """Each window's (x, y) from the middle of them all, from -0.5 to 0.5."""
    start, end = boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)
    return ((boxes[:, :2] + boxes[:, 2:]) - (start + end)) / (2 * (end - start))


def _centre_weights(boxes: np.ndarray, focus: float) -> np.ndarray:
    """A Gaussian of each window's distance from the middle, since edges hold skin and scenery."""
    if not focus:
        return np.ones(len(boxes), np.float32)
    distances = (offsets(boxes) ** 2).sum(axis=1)
    return np.exp((distances.min() - distances) / (2 * focus**2)).astype(np.float32)
