"""What Stérin's window methods share: their features, and how windows vote."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from annotated_types import Interval, Len

from core.features import AppearanceFeatures, Extractor, appearance
from core.features.windowed import InceptionWindows, Stages, WindowFeatures, stage_features
from core.index.projection import learn_projection, projected
from core.jobs import Progress
from core.methods.evidence import Votes
from core.methods.learned import Dimensions, Fit, LearnedMethod, M
from core.methods.method import Query, Scoring

MIN_WEIGHT = 0.15

Share = Annotated[float, Interval(ge=0.1, le=1)]


@dataclass(frozen=True)
class CatalogueWindows:
    """(n, dim) features, their products' (n,) positions in runs, and each photo's boxes."""

    features: np.ndarray
    owners: np.ndarray
    boxes: list[np.ndarray]


@dataclass(frozen=True)
class QueryWindows:
    """Those of a query's windows that are central enough to count. The `weights` sum to 1."""

    features: np.ndarray
    weights: np.ndarray
    boxes: np.ndarray
    offsets: np.ndarray


@dataclass
class OnWindows(LearnedMethod[Any, M]):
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

    network: Literal["inception", "siglip"] = "inception"
    shares: Annotated[tuple[Share, ...], Len(1, 4)] = (0.25, 0.4)
    stride: Annotated[float, Interval(ge=0.2, le=2)] = 0.5
    side: Annotated[int, Interval(ge=75, le=512)] = 139
    stages: Stages = "middle"
    skip_blank: bool = True
    distortions: Annotated[int, Interval(ge=0, le=4)] = 0
    quantised: bool = True
    dimensions: Dimensions = 256
    focus: Annotated[float, Interval(ge=0, le=10)] = 0.2

    @property
    def query_extractor(self) -> Extractor:
        return self._extractor(of_product=False)

    @property
    def catalogue_extractor(self) -> Extractor:
        return self._extractor(of_product=True)

    def _extractor(self, *, of_product: bool) -> Extractor:
        if self.network == "siglip":
            return appearance.PRODUCT if of_product else appearance.QUERY
        windows = InceptionWindows(self.shares, self.stride, self.side, quantised=self.quantised)
        if of_product:
            return replace(windows, skip_blank=self.skip_blank, distortions=self.distortions)
        return windows

    def _windows_of(self, features: Any) -> WindowFeatures:
        """Takes what the extractors give."""
        if isinstance(features, AppearanceFeatures):
            return WindowFeatures(features.patches, features.boxes)
        return features

    def _features(self, photo: WindowFeatures) -> np.ndarray:
        if self.network == "siglip":
            return photo.windows.astype(np.float32)
        return stage_features(photo.windows, self.stages, normalised=bool(self.dimensions))

    def _learn(self, photos: list[Any], progress: Progress) -> Fit[M]:
        each = [self._windows_of(photo) for photo in photos]
        features = np.concatenate([self._features(photo) for photo in each])
        projection = learn_projection(features, self.dimensions)
        boxes = [photo.boxes for photo in each]
        owners = np.repeat(self.products_.owners, [*map(len, boxes)])
        windows = CatalogueWindows(projected(projection, features), owners, boxes)
        return Fit(self._learn_windows(windows, progress), projection)

    @abstractmethod
    def _learn_windows(self, windows: CatalogueWindows, progress: Progress) -> M: ...

    def _central(self, query: Query) -> QueryWindows:
        windows = self._windows_of(query.features)
        weights = _centre_weights(windows.boxes, self.focus)
        central = weights >= MIN_WEIGHT
        features = projected(self.projection_, self._features(windows.at(central)))
        weights, places = weights[central] / weights[central].sum(), offsets(windows.boxes)
        return QueryWindows(features, weights, windows.boxes[central], places[central])


@dataclass
class WindowVote(OnWindows[M]):
    """Each query window chooses a product, by its features and not by where it lies."""

    averages: ClassVar[bool] = False
    """Whether a product's score is its mean affinity, and not its share of the votes."""

    def score(self, query: Query) -> Scoring:
        windows = self._central(query)
        affinities = self._affinities(windows.features)
        choices = np.where(query.allowed, affinities, -np.inf).argmax(axis=1)
        mean = windows.weights @ affinities.astype(np.float64)
        scores = mean if self.averages else vote_shares(choices, windows.weights, mean)
        return Scoring(scores, Votes(windows.boxes, choices))

    @abstractmethod
    def _affinities(self, features: np.ndarray) -> np.ndarray:
        """Maps (n, dim) windows to (n, n_products), higher where more alike."""


def vote_shares(choices: np.ndarray, weights: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """Each window's weight goes to its choice. The products' `mean` affinity breaks ties."""
    # Less than any one vote, so that it cannot overturn one.
    tie_break = 0.01 * weights.min() * (mean - mean.min()) / (np.ptp(mean) or 1)
    return np.bincount(choices, weights, len(mean)) + tie_break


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
