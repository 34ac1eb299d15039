"""A forest as flat arrays with sparse leaves.

scikit-learn stores nodes × classes for each tree, which is gigabytes for a forest at 500 products.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from core.cache import Arrays

LEAF = -1


def flatten(tree: Any) -> Arrays:
    """Takes a fitted scikit-learn tree classifier."""
    nodes = tree.tree_
    leaves = np.flatnonzero(nodes.children_left == LEAF)
    values = nodes.value[leaves, 0]
    rows, columns = np.nonzero(values)
    return {
        "left": nodes.children_left.astype(np.int32),
        "right": nodes.children_right.astype(np.int32),
        "feature": nodes.feature.astype(np.int32),
        "threshold": nodes.threshold.copy(),
        "class_counts": np.bincount(leaves[rows], minlength=nodes.node_count).astype(np.int32),
        "classes": tree.classes_[columns].astype(np.int32),
        "shares": values[rows, columns].astype(np.float32),
    }


def join(trees: Sequence[Arrays]) -> Arrays:
    forest = {name: np.concatenate([tree[name] for tree in trees]) for name in trees[0]}
    sizes = [len(tree["left"]) for tree in trees]
    forest["roots"] = np.cumsum([0, *sizes[:-1]])
    offsets, is_split = np.repeat(forest["roots"], sizes), forest["left"] != LEAF
    for side in ("left", "right"):
        forest[side][is_split] += offsets[is_split]
    forest["class_starts"] = np.cumsum(forest["class_counts"]) - forest["class_counts"]
    return forest


def probabilities(forest: Arrays, features: np.ndarray, n_classes: int) -> np.ndarray:
    """Maps (n, dim) features to (n, n_classes), walking all rows down all trees at once."""
    n_trees = len(forest["roots"])
    rows, nodes = (
        np.repeat(np.arange(len(features)), n_trees),
        np.tile(forest["roots"], len(features)),
    )
    walking = np.arange(len(nodes))
    while (walking := walking[forest["left"][nodes[walking]] != LEAF]).size:
        at = nodes[walking]
        goes_left = features[rows[walking], forest["feature"][at]] <= forest["threshold"][at]
        nodes[walking] = np.where(goes_left, forest["left"][at], forest["right"][at])
    counts = forest["class_counts"][nodes]
    entries = np.repeat(forest["class_starts"][nodes] - np.cumsum(counts) + counts, counts)
    entries += np.arange(len(entries))
    cells = np.repeat(rows, counts) * n_classes + forest["classes"][entries]
    totals = np.bincount(cells, forest["shares"][entries], len(features) * n_classes)
    return totals.reshape(-1, n_classes) / n_trees
