"""From the heads' logits to labels that agree with each other, with calibrated probabilities.

Heads are linked where they share a field, or where one all but decides another, as a type decides
its category. Linked heads choose together, among the combinations seen in training, and a head
of more classes has more say.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from core.labelling.heads import Head
from core.vectors import softmax

DECIDES = 0.9
MIN_FOR_CALIBRATION = 30
TEMPERATURES = np.geomspace(0.3, 8, 64)
CHUNK = 1024
TINY = 1e-30


@dataclass(frozen=True)
class Decision:
    """`classes` is (n, heads). `probabilities` has an (n, classes) array for each head."""

    classes: np.ndarray
    probabilities: list[np.ndarray]

    @property
    def confidence(self) -> np.ndarray:
        rows = np.arange(len(self.classes))
        chosen = zip(self.probabilities, self.classes.T, strict=True)
        return np.stack([each[rows, column] for each, column in chosen], axis=1)


@dataclass(frozen=True)
class Decoder:
    """A row of `allowed` is a class for each head of one linked group, and -1 for the others."""

    sizes: tuple[int, ...]
    allowed: np.ndarray
    temperatures: np.ndarray

    @classmethod
    def learned(cls, heads: Sequence[Head], targets: np.ndarray, logits: np.ndarray) -> "Decoder":
        """Takes the training rows. It is not calibrated yet."""
        sizes = tuple(len(head.classes) for head in heads)
        guesses = np.stack([each.argmax(axis=1) for each in _by_head(logits, sizes)], axis=1)
        allowed = []
        for group in linked(heads, targets):
            seen = _seen(targets[:, group], guesses[:, group])
            allowed.append(rows := np.full((len(seen), len(heads)), -1, np.int32))
            rows[:, group] = seen
        ones = np.ones(len(heads), np.float32)
        return cls(sizes, np.concatenate(allowed), ones)

    def calibrated(self, targets: np.ndarray, logits: np.ndarray) -> "Decoder":
        """Takes the tuning rows, and gives each head the temperature that suits them best."""
        temperatures = np.ones(len(self.sizes), np.float32)
        if len(targets):
            for i, probabilities in enumerate(self(logits).probabilities):
                if (known := targets[:, i] >= 0).sum() >= MIN_FOR_CALIBRATION:
                    temperatures[i] = _temperature(probabilities[known], targets[known, i])
        return Decoder(self.sizes, self.allowed, temperatures)

    def __call__(self, logits: np.ndarray) -> Decision:
        chunks = [self._decide(logits[i : i + CHUNK]) for i in range(0, len(logits), CHUNK)]
        by_head = zip(*(chunk.probabilities for chunk in chunks), strict=True)
        classes = np.concatenate([chunk.classes for chunk in chunks])
        return Decision(classes, [np.concatenate(each) for each in by_head])

    @cached_property
    def _groups(self) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """Each group's heads, their weights, and its combinations."""
        members, owners = np.unique(self.allowed >= 0, axis=0, return_inverse=True)
        bits = np.log(self.sizes, dtype=np.float32)
        return [
            (np.flatnonzero(heads), bits / bits[heads].max(), self.allowed[owners == i][:, heads])
            for i, heads in enumerate(members)
        ]

    def _decide(self, logits: np.ndarray) -> Decision:
        by_head = [each.T.copy() for each in _by_head(logits, self.sizes)]
        classes, probabilities = np.zeros((len(logits), len(self.sizes)), np.int32), {}
        for heads, weights, seen in self._groups:
            columns = list(zip(heads, seen.T, strict=True))
            evidence = [weights[head] * by_head[head][column] for head, column in columns]
            joint = softmax(np.sum(evidence, axis=0), axis=0)
            for head, column in columns:
                marginal = np.zeros_like(by_head[head])
                order = np.argsort(column)
                present, starts = np.unique(column[order], return_index=True)
                marginal[present] = np.add.reduceat(joint[order], starts)
                probabilities[head] = softmax(np.log(marginal + TINY) / self.temperatures[head], 0)
            expected_right = sum(probabilities[head][column] for head, column in columns)
            classes[:, heads] = seen[np.argmax(expected_right, axis=0)]
        return Decision(classes, [probabilities[head].T for head in range(len(self.sizes))])


def linked(heads: Sequence[Head], targets: np.ndarray) -> list[list[int]]:
    """The heads' numbers, in groups."""
    groups = np.arange(len(heads))
    for a, b in combinations(range(len(heads)), 2):
        first, second = targets[(targets[:, [a, b]] >= 0).all(axis=1)][:, [a, b]].T
        share_a_field = not set(heads[a].fields).isdisjoint(heads[b].fields)
        if share_a_field or _decides(first, second) or _decides(second, first):
            groups[groups == groups[b]] = groups[a]
    return [np.flatnonzero(groups == group).tolist() for group in np.unique(groups)]


def _decides(first: np.ndarray, second: np.ndarray) -> bool:
    """Goodman and Kruskal's lambda: the share of wrong guesses at `second` that `first` saves."""
    if not len(first):
        return False
    table = np.zeros((first.max() + 1, second.max() + 1), int)
    np.add.at(table, (first, second), 1)
    commonest = table.sum(axis=0).max()
    return bool(table.max(axis=1).sum() - commonest >= DECIDES * max(len(first) - commonest, 1))


def _seen(targets: np.ndarray, guesses: np.ndarray) -> np.ndarray:
    """The distinct combinations. A row with gaps counts only to keep a class on offer."""
    whole = (targets >= 0).all(axis=1)
    needed = [(true >= 0) & ~np.isin(true, true[whole]) for true in targets.T]
    rows = np.where(targets >= 0, targets, guesses)[whole | np.any(needed, axis=0)]
    return np.unique(rows, axis=0)


def _temperature(probabilities: np.ndarray, true: np.ndarray) -> float:
    """The least log-loss. As in Platt's method, n right answers do not prove certainty."""
    logs, doubt = np.log(probabilities + TINY), 1 / (len(true) + 2)
    rows = np.arange(len(true))
    chances = [softmax(logs / np.float32(t))[rows, true] for t in TEMPERATURES]
    losses = [
        -((1 - doubt) * np.log(p + 1e-7) + doubt * np.log(1 - p + 1e-7)).sum() for p in chances
    ]
    return float(TEMPERATURES[np.argmin(losses)])


def _by_head(logits: np.ndarray, sizes: Sequence[int]) -> list[np.ndarray]:
    return np.split(logits, np.cumsum(sizes)[:-1], axis=1)
