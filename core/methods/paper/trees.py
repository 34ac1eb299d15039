"""A forest as flat arrays with sparse leaves.

scikit-learn stores nodes × classes for each tree, which is gigabytes for a forest at 500 products.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from core.catalogue.keys import runs

LEAF = -1


@dataclass(frozen=True)
class Forest:
    """The first five arrays have a value a node. Each leaf has a run of `classes` and `shares`."""

    left: np.ndarray
    right: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    class_counts: np.ndarray
    classes: np.ndarray
    shares: np.ndarray
    roots: np.ndarray

    @classmethod
    def of_tree(cls, tree: Any) -> "Forest":
        """Takes a fitted scikit-learn tree classifier."""
        nodes = tree.tree_
        leaves = np.flatnonzero(nodes.children_left == LEAF)
        values = nodes.value[leaves, 0]
        rows, columns = np.nonzero(values)
        return cls(
            left=nodes.children_left.astype(np.int32),
            right=nodes.children_right.astype(np.int32),
            feature=nodes.feature.astype(np.int32),
            threshold=nodes.threshold.copy(),
            class_counts=np.bincount(leaves[rows], minlength=nodes.node_count).astype(np.int32),
            classes=tree.classes_[columns].astype(np.int32),
            shares=values[rows, columns].astype(np.float32),
            roots=np.zeros(1, int),
        )

    @classmethod
    def joined(cls, trees: Sequence["Forest"]) -> "Forest":
        forest = cls(*(np.concatenate([getattr(t, f.name) for t in trees]) for f in fields(cls)))
        sizes = [len(tree.left) for tree in trees]
        forest.roots[:] = np.cumsum([0, *sizes[:-1]])
        offsets, is_split = np.repeat(forest.roots, sizes), forest.left != LEAF
        for side in (forest.left, forest.right):
            side[is_split] += offsets[is_split]
        return forest

    @cached_property
    def _class_starts(self) -> np.ndarray:
        return np.cumsum(self.class_counts) - self.class_counts

    def probabilities(self, features: np.ndarray, n_classes: int) -> np.ndarray:
        """Maps (n, dim) features to (n, n_classes), walking all rows down all trees at once."""
        rows = np.repeat(np.arange(len(features)), len(self.roots))
        nodes = np.tile(self.roots, len(features))
        walking = np.arange(len(nodes))
        while (walking := walking[self.left[nodes[walking]] != LEAF]).size:
            at = nodes[walking]
            goes_left = features[rows[walking], self.feature[at]] <= self.threshold[at]
            nodes[walking] = np.where(goes_left, self.left[at], self.right[at])
        counts = self.class_counts[nodes]
        entries = runs(self._class_starts[nodes], counts)
        cells = np.repeat(rows, counts) * n_classes + self.classes[entries]
        totals = np.bincount(cells, self.shares[entries], len(features) * n_classes)
        return totals.reshape(-1, n_classes) / len(self.roots)
