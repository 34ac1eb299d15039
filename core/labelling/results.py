"""What labelling and finding similar products give."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from core.labelling.heads import label_of
from core.methods.results import Hit, Ranking


@dataclass(frozen=True)
class Label:
    value: str
    probability: float


class Labels(dict[str, Label]):
    """A photo's labels by field, as the named `model` gave them."""

    def __init__(self, model: str, labels: Mapping[str, Label]) -> None:
        super().__init__(labels)
        self.model = model

    def as_json(self) -> dict[str, Any]:
        return {"model": self.model, "labels": {f: dict(vars(label)) for f, label in self.items()}}

    def as_row(self) -> dict[str, object]:
        row: dict[str, object] = {}
        for field, label in self.items():
            row |= {field: label.value, f"{field} probability": round(label.probability, 4)}
        return row


@dataclass(frozen=True)
class Similar(Ranking):
    """Scores are cosines. `labels` are the query's: a product's own, or a photo's predicted."""

    model: str
    labels: Mapping[tuple[str, ...], tuple[str, ...]]

    @property
    def agreement(self) -> dict[str, float]:
        """For each field, the share of the labelled neighbours that have the query's label."""
        shares = {}
        for fields, own in self.labels.items():
            if own and (theirs := [t for n in self if (t := label_of(n.details, fields))]):
                shares["+".join(fields)] = theirs.count(own) / len(theirs)
        return shares

    def agrees(self, neighbour: Hit) -> bool:
        """Whether it has all the query's labels."""
        known = [(fields, own) for fields, own in self.labels.items() if own]
        return bool(known) and all(label_of(neighbour.details, f) == own for f, own in known)

    def as_json(self) -> dict[str, Any]:
        return {"model": self.model, **super().as_json(), "agreement": self.agreement}
