"""How well a model labels the test part."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from core import metrics
from core.catalogue import Listing, Product
from core.catalogue.keys import KeyFinder, keys_of
from core.labelling.agreement import MIN_FOR_CALIBRATION
from core.labelling.heads import Head
from core.labelling.model import TOPS, LabelModel
from core.labelling.split import FIT, TEST, TUNE

RARE = 20
"""A class is rare with fewer photos than this in the whole catalogue."""
COLUMNS = {
    "accuracy": "Accuracy",
    "precision": "Precision",
    "recall": "Recall",
    "specificity": "Specificity",
    "f1": "F1",
    "auc": "AUC",
    "rare_accuracy": "Rare classes",
    "calibration_error": "Calibration error",
} | {f"neighbours{top}": f"Top-{top} agree" for top in TOPS}


@dataclass(frozen=True)
class HeadScores:
    model: LabelModel
    number: int

    @property
    def head(self) -> Head:
        return self.model.heads[self.number]

    @cached_property
    def confusion(self) -> np.ndarray:
        return metrics.confusion_matrix(self._true, self._predicted, len(self.head.classes))

    def in_cell(self, products: Listing, true: int, predicted: int) -> list[tuple[Product, float]]:
        """Those of the products that a cell counts, each with its confidence, the highest first."""
        rows = self._tested[(self._true == true) & (self._predicted == predicted)]
        digests, confidence = self.model.rows.digests, self.model.rows.confidence[:, self.number]
        chances = {digests[row].tobytes().hex(): float(confidence[row]) for row in rows}
        owners = np.unique(products.owners[KeyFinder(products.photo_keys).every(keys_of(chances))])
        listed = (products.products[i] for i in owners.tolist())
        found = [(p, chances[p.photos[0]]) for p in listed if p.photos[0] in chances]
        return sorted(found, key=lambda each: -each[1])

    def confusions(self) -> list[tuple[int, int]]:
        """The cells that hold mistakes, as true and predicted class, the fullest first."""
        wrong = self.confusion * ~np.eye(len(self.confusion), dtype=bool)
        cells = np.argwhere(wrong)[np.argsort(-wrong[wrong > 0], kind="stable")]
        return [(true, predicted) for true, predicted in cells.tolist()]

    def overall(self) -> dict[str, float | None]:
        """Precision, recall, specificity, F1 and AUC are means over the test part's classes."""
        right = self._true == self._predicted
        present = self.confusion.sum(axis=1) > 0
        confidence = self.model.rows.confidence[self._tested, self.number]
        error = metrics.calibration_error(confidence, right) if len(right) else None
        neighbours = zip(TOPS, self.model.agreement[:, self.number], strict=True)
        return (
            {name: _mean(values[present]) for name, values in self._by_class.items()}
            | {"accuracy": _mean(right), "calibration_error": error}
            | {"rare_accuracy": _mean(right[self._counts[self._true] < RARE])}
            | {f"neighbours{top}": _number(share) for top, share in neighbours}
        )

    def by_class(self) -> list[dict[str, Any]]:
        """A class with no test photo has no scores."""
        return [
            {"class": title, "photos": int(self._counts[i]), "tested": tested}
            | {name: _number(each[i]) if tested else None for name, each in self._by_class.items()}
            for i, (title, tested) in enumerate(
                zip(self.head.titles, self.confusion.sum(axis=1).tolist(), strict=True)
            )
        ]

    def notes(self) -> list[str]:
        """What a reader of the scores should know about gaps in the labels."""
        true, parts, name = self._targets, self.model.rows.parts, self.head.name
        unlearned = [self.head.titles[i] for i in np.setdiff1d(self._true, true[parts == FIT])]
        notes = []
        if empty := int((true < 0).sum()):
            notes.append(f"{name}: products with no label, neither learned nor scored: {empty:,}.")
        if unlearned:
            notes.append(
                f"{name}: only the test part has {', '.join(unlearned[:8])}"
                f"{' and others' * (len(unlearned) > 8)}. Such a class is never predicted, and "
                "counts as missed. The split 100:0 learns every class."
            )
        if (true[parts == TUNE] >= 0).sum() < MIN_FOR_CALIBRATION:
            notes.append(f"{name}: too few photos to calibrate the probabilities.")
        return notes

    def as_json(self) -> dict[str, Any]:
        about = {"model": self.model.name, "field": self.head.name, "split": str(self.model.split)}
        epochs = round(float(self.model.curves.epochs[-1]), 2)
        counts = {"epochs": epochs, "tested": len(self._tested)}
        return about | counts | self.overall() | {"classes": self.by_class(), "notes": self.notes()}

    def row(self) -> dict[str, str]:
        overall = self.overall()
        shares = {title: overall[name] for name, title in COLUMNS.items()}
        return {"Field": self.head.name, "Tested": f"{len(self._tested):,}"} | {
            title: "–" if share is None else f"{share:.1%}" for title, share in shares.items()
        }

    @property
    def _targets(self) -> np.ndarray:
        return self.model.rows.targets[:, self.number]

    @cached_property
    def _counts(self) -> np.ndarray:
        return np.bincount(self._targets[self._targets >= 0], minlength=len(self.head.classes))

    @cached_property
    def _tested(self) -> np.ndarray:
        return np.flatnonzero((self.model.rows.parts == TEST) & (self._targets >= 0))

    @property
    def _true(self) -> np.ndarray:
        return self._targets[self._tested]

    @property
    def _predicted(self) -> np.ndarray:
        return self.model.rows.predicted[self._tested, self.number]

    @cached_property
    def _by_class(self) -> dict[str, np.ndarray]:
        scores = vars(metrics.class_scores(self.confusion))
        start = sum(len(head.classes) for head in self.model.heads[: self.number])
        auc = self.model.auc[start : start + len(self.head.classes)]
        return {name: each for name, each in scores.items() if name in COLUMNS} | {"auc": auc}


def _mean(values: np.ndarray) -> float | None:
    return _number(values.mean()) if len(values) else None


def _number(value: float) -> float | None:
    """JSON has no NaN."""
    return float(value) if math.isfinite(value) else None
