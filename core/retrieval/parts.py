"""Retrieval by an emergent map's clusters, which the first paper leaves as an open idea."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from core.cache import Arrays
from core.jobs import Progress
from core.retrieval.method import Allowed, Scoring
from core.retrieval.settings import setting
from core.retrieval.windowed import OnWindows, offsets
from core.vectors import max_by_owner, unit

MAP_SIDE, EPOCHS, MAP_DIMENSIONS = 30, 12, 64
PLACE_WEIGHT = 3
# One part that matches well says more than several that match a little.
SHARPNESS = 3


@dataclass
class Parts(OnWindows):
    name = family = "parts"
    title = "Parts"
    summary = "An ESOM groups windows into parts, and garments are compared part to part."

    parts: int = setting(24, 1, 200)
    pairing: str = setting("best", "best", "same")

    def _learn(self, photos: list[Arrays], progress: Progress) -> Arrays:
        from core.som.clusters import find_parts
        from core.som.estimator import SelfOrganizingMap

        model, windows = self._projected(photos)
        ends = np.cumsum([len(photo["boxes"]) for photo in photos])[:-1]
        features = np.split(windows, ends)
        roles = np.vstack(list(map(_roles, features, (offsets(p["boxes"]) for p in photos))))
        som = SelfOrganizingMap(
            MAP_SIDE, MAP_SIDE, radius=MAP_SIDE / 2, start="pca", training="batch", epochs=EPOCHS
        ).fit(roles)
        found = find_parts(som, roles, self.parts)
        garments = list(map(_Segments.of, features, np.split(found.of_samples, ends)))
        return model | {
            "cells": som.weights_.reshape(MAP_SIDE**2, -1),
            "cell_parts": found.of_cells.ravel(),
            "parts": np.concatenate([garment.parts for garment in garments]),
            "vectors": np.concatenate([garment.vectors for garment in garments]),
            "owners": np.repeat(self.products_.owners, [len(g.parts) for g in garments]),
        }

    def score(self, query: Arrays, allowed: Allowed) -> Scoring:
        model, (heard, features, weights) = self.model_, self._heard(query)
        roles, cells = _roles(features, offsets(query["boxes"])[heard]), model["cells"]
        winners = (roles @ cells.T - (cells**2).sum(axis=1) / 2).argmax(axis=1)
        worn = _Segments.of(features, model["cell_parts"][winners], weights)
        cosines = model["vectors"] @ worn.vectors.T
        if self.pairing == "same":
            cosines *= model["parts"][:, None] == worn.parts
        # By the root of its size, so that a collar is not drowned by the cloth around it.
        says = np.sqrt(worn.sizes)
        return Scoring(max_by_owner(cosines, model["owners"]) ** SHARPNESS @ says / says.sum())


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
