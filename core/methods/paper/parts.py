"""Retrieval by an emergent map's clusters, which Stérin leaves as an open idea."""

from dataclasses import dataclass
from typing import Annotated, Literal, Self

import numpy as np
from annotated_types import Interval

from core.jobs import Progress
from core.methods.method import Query, Scoring
from core.methods.paper.windowed import CatalogueWindows, OnWindows, offsets
from core.vectors import max_by_owner, unit

MAP_SIDE, EPOCHS, MAP_DIMENSIONS = 30, 12, 64
PLACE_WEIGHT = 3
# One part that matches well counts for more than several that match a little.
SHARPNESS = 3


@dataclass(frozen=True)
class PartMap:
    """The map's `cells` with the part of each, then a row for each part of each photo."""

    cells: np.ndarray
    cell_parts: np.ndarray
    parts: np.ndarray
    vectors: np.ndarray
    owners: np.ndarray


@dataclass
class PartMatching(OnWindows[PartMap]):
    name = family = "parts"
    title = "Parts"
    summary = "An ESOM groups windows into parts, and garments are compared part to part."
    model_type = PartMap

    parts: Annotated[int, Interval(ge=1, le=200)] = 24
    pairing: Literal["best", "same"] = "best"

    def _learn_windows(self, windows: CatalogueWindows, progress: Progress) -> PartMap:
        from core.som.clusters import find_parts
        from core.som.estimator import SelfOrganizingMap

        ends = np.cumsum([*map(len, windows.boxes)])[:-1]
        features = np.split(windows.features, ends)
        roles = np.vstack([*map(_roles, features, map(offsets, windows.boxes))])
        som = SelfOrganizingMap(
            MAP_SIDE, MAP_SIDE, radius=MAP_SIDE / 2, start="pca", training="batch", epochs=EPOCHS
        ).fit(roles)
        found = find_parts(som, roles, self.parts)
        garments = list(map(_Segments.of, features, np.split(found.of_samples, ends)))
        return PartMap(
            cells=som.weights_.reshape(MAP_SIDE**2, -1),
            cell_parts=found.of_cells.ravel(),
            parts=np.concatenate([garment.parts for garment in garments]),
            vectors=np.concatenate([garment.vectors for garment in garments]),
            owners=np.repeat(self.products_.owners, [len(g.parts) for g in garments]),
        )

    def score(self, query: Query) -> Scoring:
        model, windows = self.model_, self._central(query)
        roles = _roles(windows.features, windows.offsets)
        winners = (roles @ model.cells.T - (model.cells**2).sum(axis=1) / 2).argmax(axis=1)
        worn = _Segments.of(windows.features, model.cell_parts[winners], windows.weights)
        cosines = model.vectors @ worn.vectors.T
        if self.pairing == "same":
            cosines *= model.parts[:, None] == worn.parts
        # By the root of its size, so that a collar is not drowned by the cloth around it.
        weights = np.sqrt(worn.sizes)
        return Scoring(max_by_owner(cosines, model.owners) ** SHARPNESS @ weights / weights.sum())


@dataclass(frozen=True)
class _Segments:
    """The (n,) parts that one photo has, their (n, dim) mean features and their (n,) weights."""

    parts: np.ndarray
    vectors: np.ndarray
    sizes: np.ndarray

    @classmethod
    def of(cls, features: np.ndarray, parts: np.ndarray, weights: np.ndarray | int = 1) -> Self:
        present = np.unique(parts)
        members = (parts == present[:, None]) * weights
        return cls(present, unit(members @ features), members.sum(axis=1))


def _roles(features: np.ndarray, places: np.ndarray) -> np.ndarray:
    """What sets each window apart within its garment, and where it lies, left and right alike.

    On the features themselves, the map would sort by cloth and not by collar, sleeve and hem.
    """
    own = unit(features - features.mean(axis=0))[:, -MAP_DIMENSIONS:]
    mirrored = np.column_stack([np.abs(places[:, 0]), places[:, 1]])
    return np.hstack([own, PLACE_WEIGHT * mirrored], dtype=np.float32)
